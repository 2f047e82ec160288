import { z } from "zod";
import { CARD_ACTIONS, type CardAction } from "../../channel-api/card.ts";
import type { IncomingMessage } from "../../channel-api/channel.ts";
import { parseDecision } from "../../channel-api/typed-decision.ts";
import type { Part } from "../../parts/part.ts";
import { notRead } from "../../parts/part.ts";
import { parseCommand } from "../../text/command.ts";
import { ContentReader, embedded, fieldsOf } from "./content.ts";
import { nested, text, trimmed } from "./fields.ts";
import { type Address, CHANNEL_NAME, guest, member, type Origin, ROBOT_NAME, readTrackId } from "./place.ts";
import type { Words } from "./wording.ts";

const SURELY_A_NAME = /^[\w.-]+$|^\p{L}{0,6}(?:机器人|助手|助理)$/u;
/** A command or a typed decision, which works only at the start of a message. */
const COMMAND = /^\s*(?:[/／]|\S{2,12}\s*[a-z]\d[a-z]{2}\d[a-z]\b)/i;

const id = text.refine((value) => value !== "");

const robotMessage = z.object({
  msgId: id,
  conversationId: id,
  senderId: id,
  conversationType: z.coerce.string(),
  msgtype: text,
  senderStaffId: text,
  senderNick: text,
  senderCorpId: text,
  chatbotCorpId: text,
  chatbotUserId: text,
  isInAtList: z.boolean().catch(true),
  atUsers: z.array(z.object({ dingtalkId: text })).catch([]),
  sessionWebhook: text,
  sessionWebhookExpiredTime: z.coerce.number().catch(0),
  errorMessage: text,
  originalProcessQueryKey: text,
  text: nested(z.object({ content: text, isReplyMsg: z.boolean().catch(false), repliedMsg: embedded })),
  content: z.unknown().optional(),
});
type RobotMessage = z.output<typeof robotMessage>;

const cardCallback = z.object({
  outTrackId: id,
  userId: id,
  corpId: text,
  content: nested(
    z.object({
      cardPrivateData: nested(
        z.object({
          actionIds: z.array(text).catch([]),
          params: nested(z.object({ id: text, action: text })),
        }),
      ),
    }),
  ),
});

export interface ParseOptions {
  robotCode: string;
  ownsWebhook(url: string): boolean;
  words: Words;
}

/** Null for what is no message to the robot. */
export function parseMessage(data: unknown, options: ParseOptions): IncomingMessage | null {
  const message = robotMessage.safeParse(data).data;
  if (!message || message.senderId === message.chatbotUserId) return null;
  const { conversationId, senderId, senderNick, chatbotCorpId: corpId, sessionWebhook: url } = message;
  const group = message.conversationType !== "1";
  // A staff id is unique only within its organisation.
  const staffId = (message.senderCorpId || corpId) === corpId ? message.senderStaffId : "";
  const { words } = options;
  const reader = new ContentReader(words);
  const body = bodyOf(message, group, reader, words);
  const blanked = message.errorMessage !== "" && body.text === "";
  const parts = blanked
    ? [notRead("message", words.blanked)]
    : [...quoteOf(message, reader, words), ...body.parts];
  const address: Address = { conversationId, group, corpId, ...(staffId && { staffId }) };
  const origin: Origin = {
    ...(options.ownsWebhook(url) && { webhook: { url, expiresAt: message.sessionWebhookExpiredTime } }),
    ...(blanked && { blanked }),
    ...(message.originalProcessQueryKey && { quoted: message.originalProcessQueryKey }),
  };
  return {
    channel: CHANNEL_NAME,
    key: keyOf(options.robotCode, message.msgId),
    thread: `${conversationId} ${senderId}`,
    address,
    origin,
    user: staffId ? member(staffId, senderNick) : guest(senderId, senderNick),
    text: body.text,
    ...(parts.length > 0 && { parts }),
    ...(group && !message.isInAtList && { followUp: true }),
  };
}

/** Two robots that are mentioned together get the same `msgId`. */
function keyOf(robotCode: string, msgId: string): string {
  return `${robotCode}:${msgId}`;
}

type Body = { text: string; parts: Part[] };

/** Only the sender's own words become `text`. */
function bodyOf(message: RobotMessage, group: boolean, reader: ContentReader, words: Words): Body {
  const { msgtype, content } = message;
  if (msgtype === "text") return { text: trimmed(message.text.content), parts: [] };
  if (msgtype === "audio") return spoken(fieldsOf(content).recognition.trim(), words);
  if (msgtype !== "richText") return { text: "", parts: reader.of(msgtype, content) };
  const items = fieldsOf(content).richText;
  const texts = items.map((item) => item.text);
  return {
    text: trimmed((group ? withoutMention(texts, message) : texts).join("")),
    parts: items.flatMap((item) => reader.attachedTo(item)),
  };
}

/** A transcript may be wrong, so it can ask for anything but decide and command nothing. */
function spoken(transcript: string, { unread: why }: Words): Body {
  const mustBeTyped = parseDecision(transcript) ?? parseCommand(transcript, []);
  if (transcript && !mustBeTyped) return { text: transcript, parts: [] };
  return { text: "", parts: [notRead("audio", mustBeTyped ? why.notTyped : why.unheard)] };
}

/**
 * Rich text may keep the mention, and nothing gives the robot's name: it is found by its place.
 * Chinese runs on from a name with no space, so what may hold words is left in.
 */
function withoutMention(texts: string[], { atUsers, chatbotUserId }: RobotMessage): string[] {
  const mentions = texts.flatMap((item, index) => (/^@\S+$/.test(item.trim()) ? [index] : []));
  // With fewer mentions than people, DingTalk has taken the robot's out, or left it inside other text.
  const apart = mentions.length > 0 && mentions.length >= atUsers.length;
  if (!apart && atUsers.length > 1) return texts;
  const place = atUsers.findIndex(({ dingtalkId }) => dingtalkId === chatbotUserId);
  const at = apart ? mentions[Math.max(place, 0)] : texts.findIndex((item) => item.trim() !== "");
  return texts.map((item, index) => {
    if (index !== at) return item;
    const next = texts[index + 1] ?? "";
    // Only a mention ends its item in the middle of a line. A name with spaces is followed by one more.
    if (apart ? /^[^\n]/.test(next) : /^\s*@[\w .-]{1,32}$/.test(item) && next.startsWith(" ")) return "";
    const [mention = "", name = ""] = /^\s*@(\S+)\s?/.exec(item) ?? [];
    const rest = item.slice(mention.length);
    return SURELY_A_NAME.test(name) || COMMAND.test(rest + texts.slice(index + 1).join("")) ? rest : item;
  });
}

/** The first part of a message that quotes another. */
function quoteOf(message: RobotMessage, reader: ContentReader, words: Words): Part[] {
  const { isReplyMsg, repliedMsg: quoted } = message.text;
  if (!isReplyMsg && !quoted.msgType && !quoted.content && !message.originalProcessQueryKey) return [];
  const known = new Map([
    [message.chatbotUserId, ROBOT_NAME],
    [message.senderId, message.senderNick],
  ]);
  const author = quoted.senderNick || (quoted.senderId && known.get(quoted.senderId)) || words.someone;
  return [{ kind: "quotation", author, parts: reader.ofEmbedded(quoted) }];
}

export interface Press {
  approvalId: string;
  action: CardAction;
  userId: string;
  /** Whether `userId` is a staff id of the robot's own organisation. */
  sameCorp: boolean;
  /** Set where `sameCorp` is false only until this has been checked. */
  uncheckedCorpId?: string;
}

/** Null for a click that decides nothing. */
export function parseClick(data: unknown, ownCorpId: string | undefined): Press | null {
  const click = cardCallback.safeParse(data).data;
  if (!click) return null;
  const card = readTrackId(click, ownCorpId);
  const { params, actionIds } = click.content.cardPrivateData;
  // The public template puts its own node's name in `actionIds`, and our button's id in `params.id`.
  const [action] = [params.id, params.action, actionIds[0]].flatMap((value) =>
    CARD_ACTIONS.filter((known) => known === value),
  );
  return card && action ? { ...card, action, userId: click.userId } : null;
}
