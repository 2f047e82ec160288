import type { Health } from "../../runtime/health.ts";
import type { SignIn } from "../../tools/sign-in.ts";
import type { ToolSource } from "../../tools/source.ts";
import { Fault } from "./fault.ts";
import { ON_DEMAND } from "./pacing.ts";
import { describeFault } from "./secrets.ts";
import type { Server, SignInParts } from "./server.ts";
import { McpSource } from "./source.ts";

/** Past this many, the session that was used longest ago makes room. */
export const MOST_SESSIONS = 200;

/** A server where each person signs in. Each has a source of their own, for as long as they use it. */
export class PersonalSources implements ToolSource {
  readonly name: string;
  readonly kind = "mcp";
  readonly signIn: SignIn;
  private readonly server: Server;
  private readonly signing: SignInParts;
  private readonly listeners: ((userId?: string) => void)[] = [];
  /** In the order of their last use. */
  private readonly open = new Map<string, { source: McpSource; idle: NodeJS.Timeout }>();
  private readonly closing = new Set<Promise<void>>();
  private readonly closed = new AbortController();
  private down: Fault | undefined = new Fault("is not connected yet");
  private timer: NodeJS.Timeout | undefined;

  constructor(server: Server, signing: SignInParts) {
    this.name = server.name;
    this.signIn = signing.signIn;
    this.server = server;
    this.signing = signing;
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

  health(): Health {
    const { down, name, server } = this;
    if (!down) return { ready: true };
    return {
      ready: false,
      detail: `${describeFault(name, down, server.config)} ${down.facts.remedy ?? ""}`.trim(),
    };
  }

  viewFor(userId: string): ToolSource {
    const own = (): McpSource | undefined => this.open.get(userId)?.source;
    return {
      name: this.name,
      kind: this.kind,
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
    for (const userId of this.open.keys()) this.release(userId);
    await Promise.all(this.closing);
  }

  private use(userId: string): McpSource {
    const entry = this.open.get(userId) ?? this.create(userId);
    entry.idle.refresh();
    this.open.delete(userId);
    for (const [other, { source }] of this.open) {
      if (this.open.size < MOST_SESSIONS) break;
      if (!source.busy) this.release(other);
    }
    this.open.set(userId, entry);
    if (this.closed.signal.aborted) this.release(userId);
    return entry.source;
  }

  private create(userId: string): { source: McpSource; idle: NodeJS.Timeout } {
    const { server, signing } = this;
    const person = { userId, connection: () => this.use(userId) };
    const source = new McpSource(
      { ...server, log: server.log.child({ user: userId }) },
      ON_DEMAND,
      signing,
      person,
    );
    source.onChange(() => {
      for (const listener of this.listeners) listener(userId);
    });
    const idle: NodeJS.Timeout = setTimeout(
      () => (source.busy ? idle.refresh() : this.release(userId)),
      server.timings.idleMs,
    ).unref();
    return { source, idle };
  }

  private release(userId: string): void {
    const entry = this.open.get(userId);
    if (!entry) return;
    this.open.delete(userId);
    clearTimeout(entry.idle);
    const closed = entry.source.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }
}
