import { z } from "zod";
import { plainText } from "../../parts/for-model.ts";
import type { Log } from "../../runtime/log.ts";
import type { Events } from "../events.ts";
import { type Identity, isOwn, type SlackApi, type SlackMessage } from "./api.ts";
import { explain } from "./errors.ts";
import { fieldsOf, listOf, stringOf } from "./loose.ts";
import { authorOf, messageParts } from "./message-parts.ts";
import { isMarked } from "./messages.ts";
import { CHANNEL_NAME, type Origin, placeOf } from "./place.ts";
import type { SlackWording } from "./wording.ts";

type Needs = { events: Events; api: SlackApi; words: SlackWording; log: Log };

const PERMALINK = /\.slack\.com\/archives\/(\w+)\/p(\d+)(\d{6})(?:\?thread_ts=(\d+\.\d+))?/g;
const MOST_LINKS = 5;

/** An app's new post at the top of a channel. Two bots that took each other's replies would never stop. */
const appPost = z.object({
  team_id: z.string().nullish(),
  api_app_id: z.string().nullish(),
  event: z
    .looseObject({
      type: z.enum(["message", "app_mention"]),
      subtype: z.enum(["bot_message", "file_share"]).nullish(),
      edited: z.null().optional(),
      bot_id: z.string(),
      channel: z.string(),
      ts: z.string(),
    })
    .refine(({ ts, thread_ts }) => (thread_ts ?? ts) === ts),
});

type Post = z.infer<typeof appPost>["event"];

/**
 * Starts the triggers that watch a channel, if this is another app's post there.
 *
 * @throws while Slack has not said who the bot is, so that it sends the event again.
 */
export async function emitAppPost(body: unknown, needs: Needs): Promise<void> {
  const { events, api, words, log } = needs;
  const { data } = appPost.safeParse(body);
  if (!data) return;
  const { event: post } = data;
  const { channel, ts } = post;
  const source = `${CHANNEL_NAME}:${channel}`;
  if (!events.isWatched(source)) return;

  const bot = await api.identify();
  const appId = stringOf(post.app_id) || stringOf(fieldsOf(post.bot_profile).app_id);
  if (isDeskhands(post as SlackMessage, bot) || appId === data.api_app_id) return;
  if (await passesOnOurs(post, bot, needs))
    return log.info({ source, ts }, "An app's post shares one of the bot's own, so it starts no trigger");

  const [app, parts] = [authorOf(post), messageParts(post, words)];
  await events.emit({
    source,
    id: ts,
    // Nothing here tells one post from the next, so equal texts from one app are repeats.
    body: { app, appId, botId: post.bot_id, text: plainText(parts) },
    parts: [{ kind: "quotation", author: app, parts }],
    post: {
      channel: CHANNEL_NAME,
      ...placeOf(channel, ts),
      origin: { ts, team: data.team_id ?? bot.teamId } satisfies Origin,
    },
  });
}

/** This Deskhand's, or another's. */
function isDeskhands(message: SlackMessage, bot: Identity): boolean {
  return isOwn(message, bot) || isMarked(message);
}

/** Whether it forwards or links to something that the bot said, as an app that relays a thread does. */
async function passesOnOurs(post: Post, bot: Identity, { api, log }: Needs): Promise<boolean> {
  if (listOf(post.attachments).some((each) => fieldsOf(each).author_id === bot.userId)) return true;
  const links = new Map([...JSON.stringify(post).matchAll(PERMALINK)].map((link) => [link[0], link]));
  const verdicts = [...links.values()].slice(0, MOST_LINKS).map(async (link) => {
    const [, channel = "", seconds, fraction, root] = link;
    const ts = `${seconds}.${fraction}`;
    const range = { oldest: ts, latest: ts, inclusive: true };
    // A link that cannot be followed must not cost an alert. The trigger's ceiling still ends a loop.
    const found = await api.messagesIn({ channel, threadTs: root ?? ts }, range).catch((error) => {
      log.debug({ err: explain(error) }, "Could not follow a link in an app's post");
      return [];
    });
    return found.some((message) => message.ts === ts && isDeskhands(message, bot));
  });
  return (await Promise.all(verdicts)).includes(true);
}
