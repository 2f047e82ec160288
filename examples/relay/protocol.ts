/**
 * Relay is a small chat protocol over HTTP. Each side sends JSON, with one shared token as a bearer token.
 *
 * The chat server posts an `Event` to the bot at /relay/events, and posts it again until it gets a 200.
 * The bot calls the chat server:
 *
 *   GET  /health         answers 200
 *   GET  /files/ID       gives the bytes of a file that someone sent
 *   POST /messages/ID    shows a `Post`, unless one with this id exists
 *   PUT  /messages/ID    replaces that post
 *
 * A post notifies nobody, and the server loads no link or picture in it.
 */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { CARD_ACTIONS, z } from "deskhand";

const id = z.string().regex(/^[\w.-]{1,64}$/);
const user = z.object({ id, name: z.string() });
const files = z.array(z.object({ id, name: z.string(), size: z.number().min(0) })).default([]);
const values = z.record(z.string(), z.string()).optional();

export const eventSchema = z.discriminatedUnion("type", [
  // Without a room it is a direct message.
  z.object({ type: z.literal("message"), id, user, room: id.optional(), text: z.string(), files }),
  // The answer may be { notice } or { form }, which the server shows to the clicker alone.
  // A submitted form is a click with the form's action, and with values.
  z.object({ type: z.literal("click"), user, card: z.string(), action: z.enum(CARD_ACTIONS), values }),
]);

export type Event = z.infer<typeof eventSchema>;

export type Post = {
  to: { room: string } | { user: string };
  text: string;
  /** Otherwise the text is shown character for character. */
  markdown?: boolean;
  buttons?: { label: string; card: string; action: string }[];
  file?: { name: string; base64: string };
};

export function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(headers.authorization ?? ""), digest(`Bearer ${token}`));
}
