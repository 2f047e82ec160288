import { type ConversationsRepliesResponse, WebClient, type WebClientOptions } from "@slack/web-api";
import type { Log } from "../../runtime/log.ts";
import { sdkLogger } from "./logger.ts";
import type { Address } from "./place.ts";

const MAX_PAGES = 10;
const PAGE_SIZE = 999;

export type Identity = { userId: string; botId: string; teamId: string; enterpriseId: string | undefined };

export type SlackMessage = NonNullable<ConversationsRepliesResponse["messages"]>[number];

/** `oldest` and `latest` are exclusive, unless `inclusive`. */
export type Range = { oldest?: string; latest?: string; inclusive?: boolean; limit?: number };

export interface SlackApi {
  client: WebClient;
  /** Who the bot is. Asks Slack until it has answered once. */
  identify(): Promise<Identity>;
  /** A thread's messages with its root, or a channel's newest roots, oldest first. */
  messagesIn(address: Address, range: Range): Promise<SlackMessage[]>;
  /** The same as Slack gives it: a channel's newest come first, and each page of a thread may repeat its root. */
  pagesOf(address: Address, range: Range): AsyncIterable<{ messages: SlackMessage[]; more: boolean }>;
  /** Answers a command or a click privately. Resolves to whether Slack took it. */
  respond(responseUrl: string, message: object): Promise<boolean>;
}

/** The SDK would repeat a post whose answer was lost, so it retries nothing: the outbox does. */
export function clientOptions(apiUrl: string | undefined, timeoutMs: number, log: Log): WebClientOptions {
  return {
    slackApiUrl: apiUrl || undefined,
    logger: sdkLogger(log),
    timeout: timeoutMs,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  };
}

export function isOwn(message: SlackMessage, bot: Identity): boolean {
  return message.bot_id === bot.botId || message.user === bot.userId;
}

export function createApi(botToken: string, options: WebClientOptions): SlackApi {
  const client = new WebClient(botToken, options);
  let identity: Promise<Identity> | undefined;

  const pagesOf: SlackApi["pagesOf"] = async function* ({ channel, threadTs }, range) {
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page++) {
      const query = { channel, limit: PAGE_SIZE, ...range, cursor, include_all_metadata: true };
      const result = await (threadTs
        ? client.conversations.replies({ ...query, ts: threadTs })
        : client.conversations.history(query));
      cursor = result.response_metadata?.next_cursor;
      yield { messages: (result.messages ?? []) as SlackMessage[], more: Boolean(cursor) };
      if (!cursor) return;
    }
  };

  return {
    client,
    pagesOf,

    identify() {
      identity ??= client.auth.test().then(
        ({ user_id = "", bot_id = "", team_id = "", enterprise_id }) => ({
          userId: user_id,
          botId: bot_id,
          teamId: team_id,
          enterpriseId: enterprise_id,
        }),
        (error) => {
          identity = undefined;
          throw error;
        },
      );
      return identity;
    },

    async messagesIn(address, range) {
      const distinct = new Map<string | undefined, SlackMessage>();
      for await (const { messages } of pagesOf(address, range))
        for (const message of messages) distinct.set(message.ts, message);
      return address.threadTs ? [...distinct.values()] : [...distinct.values()].reverse();
    },

    async respond(responseUrl, message) {
      const privately = { response_type: "ephemeral", replace_original: false };
      const response = await fetch(responseUrl, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ...message, ...privately, unfurl_links: false, unfurl_media: false }),
        redirect: "error",
        signal: options.timeout ? AbortSignal.timeout(options.timeout) : undefined,
      });
      await response.body?.cancel();
      return response.ok;
    },
  };
}
