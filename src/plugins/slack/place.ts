import type { Place, Target } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import type { Link } from "./seen.ts";

export const CHANNEL_NAME = "slack";
const USER_PREFIX = `${CHANNEL_NAME}:`;

/** A `Place.address`. A command in a channel has no thread until its first answer is posted. */
export type Address = {
  channel: string;
  threadTs?: string;
  /** Set when the conversation is a whole DM, to what began it. Only a message proves that the DM is with the bot. */
  chat?: "message" | "command";
};

/** The `Place.address` of a DM that the bot begins, until its first post. */
export type Unopened = { user: string };

/** An `IncomingMessage.origin`. A message has a `ts`; a command has a `responseUrl`. `threadTs` is for a thread in a DM. */
export type Origin = { ts?: string; threadTs?: string; team?: string; responseUrl?: string; links?: Link[] };

export function keyOf(channel: string, ts: string): string {
  return `${channel}:${ts}`;
}

export function placeOf(channel: string, threadTs: string): Place {
  return { thread: keyOf(channel, threadTs), address: { channel, threadTs } satisfies Address };
}

/** Two people may each run commands in their DM with one another, and must not share a conversation there. */
export function chatOf(channel: string, slackId: string, chat: Address["chat"]): Place {
  return { thread: keyOf(channel, `chat:${slackId}`), address: { channel, chat } satisfies Address };
}

export function isDm(channel: string): boolean {
  return channel.startsWith("D");
}

/** A DM is one conversation, in which each message is answered where it was written. */
export function whereAsked<T extends Target>(target: T): T {
  const { threadTs } = target.origin as Origin;
  return threadTs && target.address.chat ? { ...target, address: { ...target.address, threadTs } } : target;
}

export function userOf(slackId: string, name?: string): User {
  return { id: USER_PREFIX + slackId, name: name || slackId };
}

export function slackIdOf(user: User): string | undefined {
  return user.id.startsWith(USER_PREFIX) ? user.id.slice(USER_PREFIX.length) : undefined;
}
