import { backoff } from "../../runtime/backoff.ts";
import { type Ceiling, createCeiling } from "../../runtime/concurrency.ts";
import type { Health } from "../../runtime/health.ts";
import type { Log } from "../../runtime/log.ts";
import type { Prompt } from "../../skills/skill.ts";
import type { ToolSource } from "../../tools/source.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { type Connection, TRY_LATER } from "./call.ts";
import type { McpServerConfig } from "./config.ts";
import { Overdue, within } from "./deadline.ts";
import type { Definition } from "./definitions.ts";
import { withEnvFile } from "./env-file.ts";
import { Fault, faultOf } from "./fault.ts";
import { Negotiator } from "./negotiate.ts";
import { Credentials } from "./oauth.ts";
import { PromptList } from "./prompts.ts";
import { hideSecrets } from "./secrets.ts";
import { Session } from "./session.ts";
import { ToolList } from "./tool-list.ts";

const TIMINGS = {
  /** For connecting, and for listing tools. */
  connectMs: 20_000,
  /** How long a server may be silent on whether it speaks the 2026 revision. */
  probeMs: 2_000,
  /** Short, because connecting waits for it. */
  listPromptsMs: 5_000,
  firstRetryMs: 500,
  lastRetryMs: 30_000,
  /** Listing again finds a server that hangs, and changes that it did not announce. */
  pollMs: 30_000,
  /** How long a child gets after the end of its input, and again after SIGTERM. */
  graceMs: 1_000,
  /** How long a child gets to end a line that has passed the limit. */
  skipMs: 3_000,
};
const NOTIFICATION_BURST_MS = 50;
const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_FAULT_CHARACTERS = 500;

interface McpSourceOptions {
  /** The config file's folder. */
  baseDir: string;
  log: Log;
  timings?: Partial<typeof TIMINGS>;
}

/** One MCP server's tools and prompts. Nothing connects until `connect`; from then on it reconnects by itself. */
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

  private readonly ceiling: Ceiling;
  private readonly credentials: Credentials | undefined;
  private readonly negotiator: Negotiator;
  private readonly toolList: ToolList;
  private readonly promptList: PromptList | undefined;

  /** The entry with what its `envFile` held at the last start. */
  private started: McpServerConfig;
  private session: Session | undefined;
  private connectedAt = 0;
  private connecting: Promise<void> | undefined;
  private firstPrompts: Promise<void> | undefined;
  private refreshing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private failures = 0;
  private down = { fault: new Fault("is not connected yet"), lastWords: "" };
  private stale = false;

  constructor(name: string, config: McpServerConfig, { baseDir, log, timings }: McpSourceOptions) {
    this.name = name;
    this.config = config;
    this.baseDir = baseDir;
    this.log = log.child({ mcpServer: name });
    this.timings = { ...TIMINGS, ...timings };
    this.started = config;
    this.negotiator = new Negotiator(this.timings.probeMs);
    this.ceiling = createCeiling(config.concurrency);
    const closed = this.closed.signal;
    if (config.type !== "stdio" && config.oauth)
      this.credentials = new Credentials(config.url, config.oauth, closed);
    const onChange = (): void => this.announce();
    this.toolList = new ToolList({ server: name, config, connection: this, log: this.log, onChange });
    if (config.prompts) {
      this.promptList = new PromptList({
        server: name,
        connection: this,
        log: this.log,
        listMs: this.timings.listPromptsMs,
        renderMs: config.timeout ?? DEFAULT_TIMEOUT_MS,
        closed,
        onChange,
      });
    }
    for (const warning of config.warnings) this.log.warn({}, `MCP server "${name}": ${warning}`);
  }

  prompts(): readonly Prompt[] {
    return this.promptList?.current ?? [];
  }

  tools(): readonly Tool[] | null {
    return this.toolList.current;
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
    await this.ensureSession();
    await this.firstPrompts;
  }

  private async ensureSession(): Promise<void> {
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

  async inTurn<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    const waiting = new AbortController();
    const giveUp = (): void =>
      waiting.abort(new ToolError(`The MCP server "${this.name}" is busy with other calls.`, TRY_LATER));
    const timer = setTimeout(giveUp, this.setOutMs);
    signal.addEventListener("abort", giveUp);
    try {
      return await this.ceiling(waiting.signal, task);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Shorter than the call's deadline, so that a write never sets out after people were told it is overdue. */
  private get setOutMs(): number {
    return Math.min(this.timings.connectMs, Math.floor((this.config.timeout ?? Infinity) * 0.9));
  }

  async sessionFor(tool: Definition | undefined, signal: AbortSignal, askedAt: number): Promise<Session> {
    // In whole tenths of a second, since an error quotes it.
    const limit = this.setOutMs - Math.floor((Date.now() - askedAt) / 100) * 100;
    await within(limit, signal, async () => {
      // Listing first finds a dead session or a changed tool while it is still certain that nothing was sent.
      await this.refreshing;
      if (tool?.effect === "write" || this.stale) await this.refresh();
      await this.ensureSession();
      if (this.session) await this.credentials?.renewIfDue();
    });
    if (!this.session) throw this.down.fault;
    if (tool) this.toolList.assertUnchanged(tool);
    return this.session;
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
    return hideSecrets(text, this.started, this.credentials?.secrets());
  }

  private async open(): Promise<void> {
    clearTimeout(this.timer);
    const session: Session = new Session({
      credentials: this.credentials,
      negotiator: this.negotiator,
      baseDir: this.baseDir,
      graceMs: this.timings.graceMs,
      skipMs: this.timings.skipMs,
      log: this.log,
      onStale: () => this.markStale(),
      onLost: (fault) => this.drop(session, fault),
    });
    try {
      const listed = await within(this.timings.connectMs, this.closed.signal, async (signal) => {
        this.started = withEnvFile(this.config, this.baseDir);
        await session.open(this.started);
        this.stale = false;
        return session.listTools(signal);
      });
      this.session = session;
      this.connectedAt = performance.now();
      this.log.info({ tools: listed.length }, "Connected to an MCP server");
      this.toolList.adopt(listed, session);
      this.pollLater();
      this.firstPrompts = this.promptList?.refresh(session);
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
      if (session !== this.session) return;
      this.toolList.adopt(listed, session);
      // Not awaited, since a write may be waiting for the list of tools.
      void this.promptList?.refresh(session);
    } catch (error) {
      // A server that does one thing at a time is not dead while it works on a call.
      if (!(error instanceof Overdue && wasBusy)) this.drop(session, faultOf(error));
    }
    if (session === this.session) this.pollLater();
  }

  private announce(): void {
    for (const listener of this.listeners) {
      try {
        listener();
      } catch (err) {
        this.log.error({ err }, "Could not apply an MCP server's new tools or prompts");
      }
    }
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
    const { firstRetryMs: firstMs, lastRetryMs: longestMs } = this.timings;
    const retryMs = backoff(this.failures++, { firstMs, longestMs });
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
