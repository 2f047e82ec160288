import type { AuthTestResponse } from "@slack/web-api";
import type { Connection as Sockets } from "../../channel-api/keep-connected.ts";
import { pause } from "../../runtime/abort.ts";
import { hasCode, messageOf } from "../../runtime/errors.ts";
import type { Health } from "../../runtime/health.ts";
import { keepTrying } from "../../runtime/keep-trying.ts";
import type { Log } from "../../runtime/log.ts";
import type { Bot } from "./composer.ts";
import { explain } from "./errors.ts";
import { missingScopes, REINSTALL } from "./scopes.ts";

interface ConnectionOptions {
  /** Calls `auth.test`. */
  probe(): Promise<AuthTestResponse>;
  /** Called once Slack has said who the bot is. Null over HTTP. */
  openSockets(): Sockets | null;
  reconnectMs: number;
  probeEveryMs: number;
  log: Log;
}

export interface Connection {
  /** The bot's user id and handle, once Slack has accepted the token. */
  bot(): Bot;
  /** What another call has shown about the Web API. It stands until the next probe. */
  report(problem: string | undefined): void;
  health(): Health;
  /** Makes no more calls, and closes the sockets after `drained`. */
  end(drained: Promise<unknown>): Promise<void>;
}

/** Watches the Web API, of which neither an open socket nor a quiet hour says anything. */
export function connect(options: ConnectionOptions): Connection {
  const { probe, openSockets, reconnectMs, probeEveryMs, log } = options;
  const ending = new AbortController();
  const { signal } = ending;
  let problem: string | undefined;
  let bot: AuthTestResponse | undefined;
  let sockets: Sockets | null = null;

  let lacking = "";

  /** Once, and again when a reinstall has changed them. */
  function noteScopes(granted: string[] | undefined): void {
    const missing = granted ? missingScopes(granted) : [];
    const now = missing.map(({ message }) => message).join(" ");
    if (now && now !== lacking) log.warn({}, `${now} ${REINSTALL}`);
    lacking = now;
  }

  async function watchApi(): Promise<void> {
    let pauseMs = probeEveryMs;
    try {
      // One lost call is no outage.
      bot = await probe().catch((error) =>
        hasCode(explain(error), "slack_unreachable") && !signal.aborted ? probe() : Promise.reject(error),
      );
      noteScopes(bot?.response_metadata?.scopes);
      if (!signal.aborted) sockets ??= openSockets();
    } catch (error) {
      // Whoever asks for a pause is there.
      const { retryAfterMs } = explain(error);
      if (!bot || retryAfterMs === undefined) throw explain(error);
      pauseMs = Math.max(pauseMs, retryAfterMs);
    }
    if (problem) log.info({}, "Slack answers again");
    problem = undefined;
    await pause(pauseMs, signal);
  }

  void keepTrying(signal, { firstMs: reconnectMs, longestMs: probeEveryMs }, watchApi, (error) => {
    if (messageOf(error) !== problem) log.error({}, messageOf(error));
    problem = messageOf(error);
  });
  return {
    bot: () => ({ id: bot?.user_id, handle: bot?.user }),
    report(reported) {
      problem = reported;
    },
    health() {
      const detail = problem ?? (bot ? sockets?.problem() : "Connecting to Slack.");
      return detail ? { ready: false, detail } : { ready: true };
    },
    async end(drained) {
      ending.abort();
      await (sockets?.end(drained) ?? drained);
    },
  };
}
