import { DateTime } from "luxon";
import { z } from "zod";
import { plainText } from "../../../parts/for-model.ts";
import { notRead } from "../../../parts/part.ts";
import { mapWords } from "../../../parts/words.ts";
import type { Log } from "../../../runtime/log.ts";
import type { Span } from "../../../text/calendar.ts";
import { spanOf } from "../../../text/period.ts";
import { defineTool } from "../../../tools/define-tool.ts";
import { type Tool, ToolError } from "../../../tools/tool.ts";
import type { SlackApi, SlackMessage } from "../api.ts";
import { explain, forPeople, isRefusal } from "../errors.ts";
import { authorOf, messageParts } from "../message-parts.ts";
import { namerFor } from "../names.ts";
import type { Profiles } from "../profiles.ts";
import { ROOM_SCOPES } from "../scopes.ts";
import { type SlackWording, WORDING } from "../wording.ts";
import { readableRoom } from "./access.ts";
import { historyOf } from "./posts.ts";

const TIMEOUT_MS = 90_000;
const STAMP = "ccc yyyy-MM-dd HH:mm";

const words = z.string().trim().max(200).optional();

export function readChannelTool({
  api,
  profiles,
  log,
}: {
  api: SlackApi;
  profiles: Profiles;
  log: Log;
}): Tool {
  return defineTool({
    name: "read_slack_channel",
    description:
      "The posts of a Slack channel that the asker is in, with their threads' replies, for a period. " +
      "Pass the asker's own words for the period, and do not work out dates.",
    input: z.strictObject({
      channel: words.describe(
        'Its name, id or link, such as "#incidents". Default: the channel that you are asked in.',
      ),
      since: words.describe(
        'Such as "Monday", "yesterday 3pm", "last 3 days", "上周" or 2025-06-16. Default: 24 hours.',
      ),
      until: words.describe(
        'The last day or time to read, such as "yesterday" or 2025-06-16. For just one day or week, repeat `since`. Default: now.',
      ),
    }),
    effect: "read",
    timeoutMs: TIMEOUT_MS,
    async run({ channel, since, until }, context) {
      const wording = WORDING[context.language];
      const zone = context.user.timezone ?? context.timezone;
      const span = periodOf(since || "24 hours", until, DateTime.now().setZone(zone), wording);
      const whyNot = (error: unknown, scopes?: string): string => {
        log.warn({ err: explain(error) }, "Could not read a channel");
        return forPeople(error, wording, scopes);
      };
      const room = await readableRoom(api, channel, context, wording).catch((error) => {
        throw error instanceof ToolError ? error : new ToolError(whyNot(error, ROOM_SCOPES.join(", ")));
      });
      const { threads, cut, failure } = await historyOf(api, room.id, span, context.signal).catch((error) => {
        const isOutside = isRefusal(error, "not_in_channel", "channel_not_found");
        throw new ToolError(isOutside ? wording.history.invite(room.name) : whyNot(error));
      });

      const stamp = (moment: DateTime): string => moment.setZone(zone).toFormat(STAMP, { locale: "en" });
      const said = (message: SlackMessage) => ({
        at: stamp(DateTime.fromSeconds(Number(message.ts))),
        author: authorOf(message),
        parts: messageParts(message, wording),
      });
      const all = threads.map(({ root, replies }) => ({ root: said(root), replies: replies.map(said) }));
      const named = await namerFor(all, profiles);
      const shown = ({ at, author, parts }: ReturnType<typeof said>) => ({
        at,
        author: named(author),
        text: plainText(mapWords(parts, named)),
      });
      const unread = threads.filter(({ whole }) => !whole).length;
      const gaps = [
        cut && wording.history.postsCut(threads.length, all[0]?.root.at ?? ""),
        unread > 0 && wording.history.threadsCut(unread),
        failure !== undefined && whyNot(failure),
      ].filter(Boolean);
      return {
        channel: `#${room.name}`,
        from: stamp(span.start),
        to: stamp(span.end),
        timezone: zone,
        postCount: all.length,
        replyCount: all.reduce((sum, { replies }) => sum + replies.length, 0),
        ...(gaps.length > 0 && { notRead: gaps.join(" ") }),
        posts: all.map(({ root, replies }) => ({
          ...shown(root),
          ...(replies.length > 0 && { replies: replies.map(shown) }),
        })),
      };
    },
    parts: (result) => (result.notRead ? [notRead("posts", result.notRead)] : []),
  });
}

function periodOf(since: string, until: string | undefined, now: DateTime, { history }: SlackWording): Span {
  const read = (text: string): Span => {
    const span = spanOf(text, now);
    if (!span) throw new ToolError(history.unreadableDate(text), history.dateHint);
    return span;
  };
  const { start } = read(since);
  // Slack's clock may be a little ahead of ours.
  const present = now.plus({ seconds: 5 });
  const last = until ? read(until).end : now;
  const end = last < now.startOf("minute") ? last : present;
  if (start >= end) throw new ToolError(history.backwards, history.dateHint);
  return { start, end };
}
