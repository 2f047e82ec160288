import { z } from "zod";
import { CARD_ACTIONS } from "../../channel-api/card.ts";
import type { Click, IncomingMessage } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import { isRichText } from "./blocks.ts";
import { type Bot, readMessage, readSlashCommand } from "./composer.ts";
import { listOf } from "./loose.ts";
import { partsBesideText } from "./message-parts.ts";
import { type Address, CHANNEL_NAME, chatOf, isDm, keyOf, type Origin, placeOf, userOf } from "./place.ts";
import type { SlackWording } from "./wording.ts";

const optional = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

/** Written by a person: not an edit, a join notice or another app's post. */
const messageEvent = z.object({
  team_id: optional,
  authorizations: z.array(z.object({ user_id: optional, is_bot: z.boolean().optional() })).optional(),
  event: z.object({
    type: z.enum(["app_mention", "message"]),
    subtype: z.enum(["file_share", "thread_broadcast"]).nullish(),
    bot_id: z.null().optional(),
    user: z.string().refine((id) => id !== "USLACKBOT"),
    user_team: optional,
    team: optional,
    channel: z.string(),
    channel_type: optional,
    ts: z.string(),
    thread_ts: optional,
    text: optional,
    blocks: z.unknown().optional(),
    attachments: z.unknown().optional(),
    files: z.unknown().optional(),
  }),
});

const command = z.object({
  command: z.string(),
  text: optional,
  team_id: optional,
  channel_id: z.string(),
  user_id: z.string(),
  user_name: optional,
  trigger_id: z.string(),
  response_url: optional,
});

const homeVisit = z.object({
  event: z.object({ type: z.literal("app_home_opened"), tab: z.literal("home"), user: z.string() }),
});

export const clicker = z.object({ id: z.string(), name: optional, username: optional });

const click = z.object({
  type: z.literal("block_actions"),
  user: clicker,
  trigger_id: optional,
  view: z.object({ type: z.string() }).nullish(),
  channel: z.object({ id: z.string() }).nullish(),
  message: z.object({ thread_ts: optional }).nullish(),
  response_url: optional,
  actions: z.tuple([z.object({ action_id: z.enum(CARD_ACTIONS), value: z.string() })], z.unknown()),
});

export interface SlackClick extends Click {
  address: Address | undefined;
  responseUrl: string | undefined;
  triggerId: string | undefined;
  fromHome: boolean;
}

export type NameOf = (slackId: string) => string | undefined;

/**
 * The message in an event, if it may be meant for the bot.
 *
 * @throws when neither `bot` nor the event says who the bot is, so that Slack sends it again.
 */
export function parseMessage(body: unknown, bot: Bot, words: SlackWording): IncomingMessage | null {
  const { data } = messageEvent.safeParse(body);
  if (!data) return null;
  const botId = bot.id ?? data.authorizations?.find((entry) => entry.is_bot)?.user_id;
  if (!botId) throw new Error("An event came before Slack had accepted the bot token.");
  const { event } = data;
  if (event.user === botId) return null;

  const raw = event.text ?? "";
  const { text, links, namesBot } = readMessage(
    raw,
    listOf(event.blocks).filter(isRichText),
    botId,
    bot.handle,
  );
  const parts = partsBesideText(event, words);
  const direct = event.channel_type === "im";
  // The mention that Slack reports may be in what was forwarded or pasted.
  const addressed = direct || namesBot || (event.type === "app_mention" && parts.length === 0);
  const forSomeoneElse = /^\s*<[@!]/.test(raw);
  const inThread = event.thread_ts !== undefined && event.thread_ts !== event.ts;
  if (!addressed && (!inThread || forSomeoneElse)) return null;

  const thread = placeOf(event.channel, event.thread_ts ?? event.ts);
  const chat = direct ? chatOf(event.channel, event.user, "message") : undefined;
  return {
    channel: CHANNEL_NAME,
    key: keyOf(event.channel, event.ts),
    // A thread in a DM may be a conversation already, such as a schedule's.
    ...(chat && !inThread ? chat : { ...thread, ...(chat && { otherwise: chat }) }),
    origin: {
      ts: event.ts,
      ...(chat && inThread && { threadTs: event.thread_ts }),
      team: event.user_team ?? event.team ?? data.team_id,
      ...(links.length > 0 && { links }),
    } satisfies Origin,
    user: userOf(event.user),
    text,
    ...(!addressed && { followUp: true }),
    ...(parts.length > 0 && { parts }),
  };
}

export function parseCommand(body: unknown): IncomingMessage | null {
  const { data } = command.safeParse(body);
  if (!data) return null;
  const { text, links } = readSlashCommand(data.command, data.text ?? "");
  const key = keyOf(data.channel_id, `command:${data.trigger_id}`);
  return {
    channel: CHANNEL_NAME,
    key,
    ...(isDm(data.channel_id)
      ? chatOf(data.channel_id, data.user_id, "command")
      : { thread: key, address: { channel: data.channel_id } satisfies Address }),
    origin: {
      team: data.team_id,
      responseUrl: data.response_url,
      ...(links.length > 0 && { links }),
    } satisfies Origin,
    user: userOf(data.user_id, data.user_name),
    text,
  };
}

export function parseClick(body: unknown, nameOf: NameOf): SlackClick | null {
  const { data } = click.safeParse(body);
  if (!data) return null;
  const { user, channel, message, actions } = data;
  return {
    approvalId: actions[0].value,
    action: actions[0].action_id,
    user: clickerOf(user, nameOf),
    address: channel ? { channel: channel.id, threadTs: message?.thread_ts } : undefined,
    responseUrl: data.response_url,
    triggerId: data.trigger_id,
    fromHome: data.view?.type === "home",
  };
}

export function clickerOf({ id, name, username }: z.infer<typeof clicker>, nameOf: NameOf): User {
  return userOf(id, nameOf(id) ?? name ?? username);
}

/** Who opened the Home tab. */
export function parseHomeVisit(body: unknown, nameOf: NameOf): User | null {
  const slackId = homeVisit.safeParse(body).data?.event.user;
  return slackId ? userOf(slackId, nameOf(slackId)) : null;
}
