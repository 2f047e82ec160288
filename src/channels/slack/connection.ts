import { setTimeout as sleep } from "node:timers/promises";
import type { Health } from "../../core/health.ts";
import type { Log } from "../../core/log.ts";
import type { SlackApi } from "./api.ts";
import { explain } from "./errors.ts";
import type { Sockets } from "./socket.ts";

const MAX_PAUSE_FACTOR = 30;

export interface Connection {
  /** The bot's user id, once Slack has accepted the token. */
  botId(): string | undefined;
  health(): Health;
  /** Opens no more sockets. */
  end(): void;
}

/** Checks the bot token and, in Socket Mode, keeps a socket open. It tries until it is ended. */
export function connect(api: SlackApi, sockets: Sockets | null, retryMs: number, log: Log): Connection {
  const ending = new AbortController();
  const { signal } = ending;
  const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
  let botId: string | undefined;
  let problem: string | undefined;

  async function holdSocket(sockets: Sockets): Promise<void> {
    const { ended } = await sockets.open();
    problem = undefined;
    log.info({}, "Connected to Slack in Socket Mode");
    // The pause keeps a socket that closes at once from being reopened in a tight loop.
    await Promise.all([ended, pause(retryMs)]);
  }

  async function run(): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        botId = (await api.identify()).userId;
        if (!sockets || signal.aborted) return;
        await holdSocket(sockets);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        const { message, retryAfterMs = 0 } = explain(error);
        if (message !== problem) log.error({}, message);
        problem = message;
        await pause(Math.max(retryAfterMs, retryMs * Math.min(2 ** failures++, MAX_PAUSE_FACTOR)));
      }
    }
  }

  void run();
  return {
    botId: () => botId,
    health() {
      if (botId !== undefined && (!sockets || sockets.isOpen())) return { ready: true };
      return { ready: false, detail: problem ?? "Connecting to Slack." };
    },
    end: () => ending.abort(),
  };
}
