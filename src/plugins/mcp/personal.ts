import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { SignIn } from "../../tools/sign-in.ts";
import type { SourceHealth, ToolSource } from "../../tools/source.ts";
import { Fault } from "./fault.ts";
import { notReady } from "./health.ts";
import { ON_DEMAND } from "./pacing.ts";
import { describeFault } from "./secrets.ts";
import type { Server, SignInParts } from "./server.ts";
import { McpSource } from "./source.ts";

/** Past this many, the session that was used longest ago makes room. */
const MOST_SESSIONS = 200;

/** A server where each person signs in. Each has a source of their own, for as long as they use it. */
export class PersonalSources implements ToolSource {
  readonly name: string;
  readonly signIn: SignIn;
  private readonly server: Server;
  private readonly signing: SignInParts;
  private readonly listeners: ((userId?: string) => void)[] = [];
  private readonly open: LRUCache<string, McpSource>;
  private readonly closing = new Set<Promise<void>>();
  private readonly closed = new AbortController();
  private down: Fault | undefined = new Fault("is not connected yet");
  private timer: NodeJS.Timeout | undefined;

  constructor(server: Server, signing: SignInParts, mostSessions: number = MOST_SESSIONS) {
    this.name = server.name;
    this.signIn = signing.signIn;
    this.server = server;
    this.signing = signing;
    this.open = new LRUCache({
      max: mostSessions,
      ttl: server.timings.idleMs,
      ttlAutopurge: true,
      dispose: (source) => {
        const closed = this.closeWhenFree(source).finally(() => this.closing.delete(closed));
        this.closing.add(closed);
      },
    });
  }

  tools(): null {
    return null;
  }

  onChange(listener: (userId?: string) => void): void {
    this.listeners.push(listener);
  }

  /** Only watches whether the server is up. */
  async connect(): Promise<void> {
    const before = this.down;
    this.down = await this.signing.presence.check(this.closed.signal);
    if (this.closed.signal.aborted) return;
    if (this.down && this.down.message !== before?.message)
      this.server.log.warn({}, this.health().detail ?? "");
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.connect(), this.server.timings.pollMs).unref();
  }

  health(): SourceHealth {
    const { down, name, server } = this;
    return down ? notReady(name, down, describeFault(name, down, server.config)) : { ready: true };
  }

  viewFor(userId: string): ToolSource {
    const own = (): McpSource | undefined => this.open.peek(userId);
    return {
      name: this.name,
      signIn: this.signIn,
      tools: () => own()?.tools() ?? null,
      unusable: () => own()?.unusable() ?? [],
      signInNeeded: () => own()?.signInNeeded(),
      health: () => (own() ?? this).health(),
      connect: () => this.use(userId).connect(),
      onChange: (listener) => this.onChange((whose) => whose === userId && listener(userId)),
      close: async () => {},
    };
  }

  async close(): Promise<void> {
    this.closed.abort();
    clearTimeout(this.timer);
    this.open.clear();
    await Promise.all(this.closing);
  }

  private use(userId: string): McpSource {
    const source = this.open.get(userId) ?? this.create(userId);
    this.open.set(userId, source);
    if (this.closed.signal.aborted) this.open.clear();
    return source;
  }

  private create(userId: string): McpSource {
    const server = { ...this.server, log: this.server.log.child({ user: userId }) };
    const person = { userId, connection: () => this.use(userId) };
    const source = new McpSource(server, ON_DEMAND, this.signing, person);
    source.onChange(() => {
      for (const listener of this.listeners) listener(userId);
    });
    return source;
  }

  /** Its calls go on to their end, unless the bot stops. */
  private async closeWhenFree(source: McpSource): Promise<void> {
    const { signal } = this.closed;
    while (source.busy && !signal.aborted)
      await sleep(this.server.timings.graceMs, undefined, { signal }).catch(() => {});
    await source.close();
  }
}
