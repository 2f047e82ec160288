import type { Health } from "../../core/health.ts";
import type { Log } from "../../core/log.ts";
import { type Tool, ToolError } from "../../core/tool.ts";
import type { ToolSource } from "../source.ts";
import { type Connection, callTool } from "./call.ts";
import type { McpServerConfig } from "./config.ts";
import { Overdue, within } from "./deadline.ts";
import { type Definition, digest, readDefinitions } from "./definitions.ts";
import { Fault, faultOf } from "./fault.ts";
import { hideSecrets } from "./secrets.ts";
import { Session } from "./session.ts";

const TIMINGS = {
  /** For connecting, and for listing tools. */
  connectMs: 20_000,
  firstRetryMs: 500,
  lastRetryMs: 30_000,
  /** Listing again finds a server that hangs, and changes that it did not announce. */
  pollMs: 30_000,
  /** How long a child gets after the end of its input, and again after SIGTERM. */
  graceMs: 1_000,
};
const NOTIFICATION_BURST_MS = 50;
const MAX_FAULT_CHARACTERS = 500;

interface McpSourceOptions {
  /** The config file's folder. */
  baseDir: string;
  log: Log;
  timings?: Partial<typeof TIMINGS>;
}

/** One MCP server's tools. Nothing connects until `connect`; from then on it reconnects by itself. */
export function createMcpSource(
  name: string,
  config: McpServerConfig,
  options: McpSourceOptions,
): ToolSource {
  return new McpSource(name, config, options);
}

class McpSource implements ToolSource, Connection {
  readonly name: string;
  private readonly config: McpServerConfig;
  private readonly baseDir: string;
  private readonly log: Log;
  private readonly timings: typeof TIMINGS;
  private readonly listeners: (() => void)[] = [];
  private readonly closed = new AbortController();
  /** Sessions that are no longer used and not yet closed. */
  private readonly retiring = new Set<Session>();

  private session: Session | undefined;
  private connectedAt = 0;
  private connecting: Promise<void> | undefined;
  private refreshing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private failures = 0;
  private down = { fault: new Fault("is not connected yet"), lastWords: "" };

  private list: readonly Tool[] | null = null;
  private listDigest = "";
  private stale = false;

  constructor(name: string, config: McpServerConfig, { baseDir, log, timings }: McpSourceOptions) {
    this.name = name;
    this.config = config;
    this.baseDir = baseDir;
    this.log = log.child({ mcpServer: name });
    this.timings = { ...TIMINGS, ...timings };
  }

  tools(): readonly Tool[] | null {
    return this.list;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  health(): Health {
    if (this.session) return { ready: true };
    const { fault, lastWords } = this.down;
    const remedy = fault.facts.remedy ?? (this.failures > 0 && "If this lasts, see its own log.");
    const parts = [this.describe(fault), remedy, lastWords && `Its last output: ${lastWords}`];
    return { ready: false, detail: parts.filter(Boolean).join(" ") };
  }

  async connect(): Promise<void> {
    if (this.session || this.closed.signal.aborted) return;
    this.connecting ??= this.open().finally(() => {
      this.connecting = undefined;
    });
    await this.connecting;
  }

  async close(): Promise<void> {
    this.closed.abort();
    clearTimeout(this.timer);
    await this.connecting;
    const { session } = this;
    if (session) this.retiring.add(session);
    this.session = undefined;
    this.failures = 0;
    this.down = { fault: new Fault("was disconnected for shutdown"), lastWords: "" };
    await Promise.all([...this.retiring].map((each) => each.close({ goodbye: each === session })));
  }

  async sessionFor(tool: Definition, signal: AbortSignal): Promise<Session> {
    // Shorter than the call's deadline, so that a write never sets out after people were told it is overdue.
    const limit = Math.min(this.timings.connectMs, Math.floor((this.config.timeout ?? Infinity) * 0.9));
    await within(limit, signal, async () => {
      // Listing first finds a dead session or a changed tool while it is still certain that nothing was sent.
      await this.refreshing;
      if (tool.effect === "write" || this.stale) await this.refresh();
      await this.connect();
    });
    if (!this.session) throw this.down.fault;

    const current = this.list?.find(({ name }) => name === tool.name);
    if (current?.version === tool.version) return this.session;
    throw new ToolError(
      `The MCP server "${this.name}" ${current ? "has changed" : "no longer offers"} ${tool.remoteName}.`,
      current ? "Ask again, so that the call is checked against the new definition." : "Use another tool.",
    );
  }

  report(session: Session, fault: Fault): void {
    if (fault.facts.sessionIntact) this.markStale();
    else this.drop(session, fault);
  }

  describe(fault: Fault): string {
    const cause = this.hideSecrets(fault.message).slice(0, MAX_FAULT_CHARACTERS).replace(/\.$/, "");
    return `The MCP server "${this.name}" ${cause}.`;
  }

  hideSecrets(text: string): string {
    return hideSecrets(text, this.config);
  }

  private async open(): Promise<void> {
    clearTimeout(this.timer);
    const session: Session = new Session(this.config, {
      baseDir: this.baseDir,
      graceMs: this.timings.graceMs,
      log: this.log,
      onStale: () => this.markStale(),
      onLost: (fault) => this.drop(session, fault),
    });
    try {
      const listed = await within(this.timings.connectMs, this.closed.signal, async (signal) => {
        await session.open();
        this.stale = false;
        return session.listTools(signal);
      });
      this.session = session;
      this.connectedAt = performance.now();
      this.log.info({ tools: listed.length }, "Connected to an MCP server");
      this.adopt(listed);
      this.pollLater();
    } catch (error) {
      this.giveUp(session, faultOf(error));
    }
  }

  private refresh(): Promise<void> {
    this.refreshing ??= this.listAgain().finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  private async listAgain(): Promise<void> {
    const { session } = this;
    if (!session) return;
    const wasBusy = session.busy;
    this.stale = false;
    try {
      const listed = await within(this.timings.connectMs, this.closed.signal, (s) => session.listTools(s));
      if (session === this.session) this.adopt(listed);
    } catch (error) {
      // A server that does one thing at a time is not dead while it works on a call.
      if (!(error instanceof Overdue && wasBusy)) this.drop(session, faultOf(error));
    }
    if (session === this.session) this.pollLater();
  }

  private adopt(listed: readonly unknown[]): void {
    const listDigest = digest(listed);
    if (listDigest === this.listDigest) return;
    this.listDigest = listDigest;
    const { definitions, problems } = readDefinitions(this.name, this.config, listed);
    for (const problem of problems) this.log.warn({}, `MCP server "${this.name}": ${problem}`);

    const versions = (tools: readonly { name: string; version: string }[]): string =>
      tools.map(({ name, version }) => `${name} ${version}`).join();
    if (this.list && versions(this.list) === versions(definitions)) return;
    this.list = definitions.map((definition) => this.toTool(definition));
    for (const listener of this.listeners) {
      try {
        listener();
      } catch (err) {
        this.log.error({ err }, "Could not apply an MCP server's new list of tools");
      }
    }
  }

  private toTool(definition: Definition): Tool {
    const { remoteName: _, checkArguments, ...described } = definition;
    return {
      ...described,
      final: false,
      timeoutMs: this.config.timeout,
      check: async (args) => {
        checkArguments(args);
        return args;
      },
      run: (args, context) => callTool(this, definition, args, context),
    };
  }

  private markStale(): void {
    if (this.stale) return;
    this.stale = true;
    if (this.session) this.pollLater();
  }

  private drop(session: Session, fault: Fault): void {
    if (session !== this.session) return;
    this.session = undefined;
    // A server that dies soon after each start keeps its growing delay.
    if (performance.now() - this.connectedAt > this.timings.lastRetryMs) this.failures = 0;
    this.giveUp(session, fault);
  }

  private giveUp(session: Session, fault: Fault): void {
    this.retiring.add(session);
    void session.retire().finally(() => this.retiring.delete(session));
    if (this.closed.signal.aborted) return;

    const repeated = this.failures > 0 && fault.message === this.down.fault.message;
    const retryMs = Math.min(this.timings.firstRetryMs * 2 ** this.failures++, this.timings.lastRetryMs);
    this.down = { fault, lastWords: session.lastWords() };
    this.log[repeated ? "debug" : "warn"]({ retryMs }, this.health().detail ?? "");
    this.later(retryMs, () => this.connect());
  }

  private pollLater(): void {
    this.later(this.stale ? NOTIFICATION_BURST_MS : this.timings.pollMs, () => this.refresh());
  }

  private later(ms: number, work: () => Promise<void>): void {
    clearTimeout(this.timer);
    if (!this.closed.signal.aborted) this.timer = setTimeout(work, ms).unref();
  }
}
