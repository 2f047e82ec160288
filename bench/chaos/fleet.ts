import { once } from "node:events";
import { type Bot, startDeskhand } from "../rig/bot.ts";
import type { Ledger } from "./ledger.ts";

export const REPLICAS = ["r1", "r2", "r3"];
/** The others hear from Slack in Socket Mode. */
export const OVER_HTTP = "r1";
/** Short, since a replica that holds a stalled run uses all of it. */
const SHUTDOWN = "4s";

export type Signal = "SIGKILL" | "SIGTERM";

/** The replicas. Each gives its name to the model and the shop, so that they know who is calling. */
export class Fleet {
  /** The last words of each replica that ended unasked, or with an error after SIGTERM. */
  readonly deaths: string[] = [];
  readonly #replicas = new Map<string, Bot & { closed: Promise<unknown>; signal?: Signal }>();

  constructor(
    private readonly env: Record<string, string>,
    private readonly ledger: Ledger,
    private readonly root: string,
    private readonly triggers: object,
  ) {}

  get(name: string): Bot {
    return this.#replicas.get(name)!;
  }

  /** None once it has ended, since its port may be someone else's by then. */
  urlOf(name: string): string | undefined {
    const { child, url } = this.get(name);
    return child.exitCode === null && child.signalCode === null ? url : undefined;
  }

  async launch(name: string): Promise<void> {
    const unused = name === OVER_HTTP ? "SLACK_APP_TOKEN" : "SLACK_SIGNING_SECRET";
    const { [unused]: _, ...env } = this.env;
    const config = {
      mcpServers: { shop: { url: this.ledger.urlFor(name), idempotent: ["credit"] } },
      limits: { shutdown: SHUTDOWN },
      triggers: this.triggers,
    };
    const tools = ["get_order", "refund", "credit", "set_reminder", "schedule_request"];
    const bot = await startDeskhand({ ...env, OPENAI_MODEL: name }, config, { root: this.root, tools });
    const closed = once(bot.child, "close").then(([code, signal]) => {
      const asked = this.#replicas.get(name)!.signal;
      if (!asked || (asked === "SIGTERM" && code !== 0))
        this.deaths.push(`${name}, by ${signal ?? code}: ${bot.log.slice(-5).join("\n")}`);
    });
    this.#replicas.set(name, { ...bot, closed });
  }

  /** Resolves when it has ended. The signal is sent once, since a second SIGTERM means "now". */
  stop(name: string, signal: Signal): Promise<unknown> {
    const replica = this.#replicas.get(name)!;
    if (replica.signal !== signal) replica.child.kill(signal);
    replica.signal = signal;
    return replica.closed;
  }

  async ready(): Promise<string[]> {
    const isReady = (name: string): Promise<boolean> =>
      fetch(`${this.get(name).url}/readyz`, { signal: AbortSignal.timeout(30_000) }).then(
        ({ ok }) => ok,
        () => false,
      );
    const answers = await Promise.all(REPLICAS.map(isReady));
    return REPLICAS.filter((_, index) => answers[index]);
  }
}
