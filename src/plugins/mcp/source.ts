import { backoff } from "../../runtime/backoff.ts";
import type { Log } from "../../runtime/log.ts";
import type { Prompt } from "../../skills/skill.ts";
import { TRY_LATER } from "../../tools/remote/hints.ts";
import type { SignIn, SignInNeeded } from "../../tools/sign-in.ts";
import type { SourceHealth, ToolSource, UnusableTool } from "../../tools/source.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import type { Connection } from "./call.ts";
import type { McpServerConfig } from "./config.ts";
import { Overdue, within } from "./deadline.ts";
import type { Definition } from "./definitions.ts";
import { withEnvFile } from "./env-file.ts";
import { Fault, faultOf } from "./fault.ts";
import { notReady } from "./health.ts";
import { ClientCredentials } from "./oauth/client-credentials.ts";
import type { Credentials } from "./oauth/credentials.ts";
import { GrantReader } from "./oauth/grant-reader.ts";
import type { Pacing } from "./pacing.ts";
import type { Presence } from "./presence.ts";
import { PromptList } from "./prompts.ts";
import { describeFault, hideSecrets } from "./secrets.ts";
import type { Server, SignInParts } from "./server.ts";
import { Session } from "./session.ts";
import type { Timings } from "./timings.ts";
import { ToolList } from "./tool-list.ts";

const NOTIFICATION_BURST_MS = 50;
const DEFAULT_TIMEOUT_MS = 60_000;
const NOT_CONNECTED = { fault: new Fault("is not connected yet"), lastWords: "" };

interface Person {
  userId: string;
  /** This person's source as of now. */
  connection(): Connection;
}

/** A server as one account sees it. */
export class McpSource implements ToolSource, Connection {
  readonly name: string;
  readonly signIn: SignIn | undefined;
  private readonly config: McpServerConfig;
  private readonly server: Server;
  private readonly log: Log;
  private readonly timings: Timings;
  private readonly pacing: Pacing;
  private readonly listeners: (() => void)[] = [];
  private readonly closed = new AbortController();
  /** Sessions that are no longer used and not yet closed. */
  private readonly retiring = new Set<Session>();

  private readonly grants: GrantReader | undefined;
  private readonly presence: Presence | undefined;
  private readonly toolList: ToolList;
  private readonly promptList: PromptList | undefined;

  /** Those of the session and the lists. */
  private credentials: Credentials | undefined;
  /** The entry with what its `envFile` held at the last start. */
  private started: McpServerConfig;
  private session: Session | undefined;
  private connectedAt = 0;
  private listedAt = 0;
  private connecting: Promise<void> | undefined;
  private firstPrompts: Promise<void> | undefined;
  private refreshing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private failures = 0;
  private calls = 0;
  private down = NOT_CONNECTED;
  private stale = false;

  constructor(server: Server, pacing: Pacing, signing?: SignInParts, person?: Person) {
    const { name, config, log, timings } = server;
    this.name = name;
    this.config = config;
    this.server = server;
    this.log = log;
    this.timings = timings;
    this.started = config;
    this.pacing = pacing;
    this.signIn = signing?.signIn;
    this.presence = signing?.presence;
    const closed = this.closed.signal;
    if (signing) this.grants = new GrantReader(signing.service, person?.userId ?? null);
    else if (config.type !== "stdio" && config.oauth) {
      this.credentials = new ClientCredentials(config.url, config.oauth, closed);
    }
    const onChange = (): void => this.announce();
    const connection = person?.connection ?? (() => this);
    this.toolList = new ToolList({ server: name, config, connection, log, onChange });
    // A prompt is a command, and commands are the same for everyone.
    if (config.prompts && !person) {
      this.promptList = new PromptList({
        server: name,
        connection: this,
        log,
        listMs: timings.listPromptsMs,
        renderMs: config.timeout ?? DEFAULT_TIMEOUT_MS,
        closed,
        onChange,
      });
    }
  }

  get busy(): boolean {
    return this.calls > 0 || this.connecting !== undefined;
  }

  prompts(): readonly Prompt[] {
    return this.promptList?.current ?? [];
  }

  tools(): readonly Tool[] | null {
    return this.toolList.current;
  }

  unusable(): readonly UnusableTool[] {
    return this.toolList.unusable;
  }

  /** What is amiss in its lists as last read. */
  problems(): string[] {
    return [...this.toolList.problems, ...(this.promptList?.problems ?? [])];
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  health(): SourceHealth {
    if (this.session) return { ready: true };
    const { fault, lastWords } = this.down;
    return notReady(this.name, fault, this.describe(fault), lastWords);
  }

  signInNeeded(): SignInNeeded | undefined {
    return this.session ? undefined : this.down.fault.facts.signIn;
  }

  async connect(): Promise<void> {
    try {
      await this.followGrant();
    } catch (error) {
      if (!this.session) this.goDown(faultOf(error));
      return;
    }
    const isOld = this.stale || performance.now() - this.listedAt > this.timings.pollMs;
    if (this.pacing.listsOnUse && isOld) await this.refresh();
    await this.ensureSession();
    await this.firstPrompts;
  }

  /** Reads the grant afresh. No session or list outlasts the sign-in that it was made with. @throws `Fault` */
  private async followGrant(): Promise<void> {
    const { grants } = this;
    if (!grants) return;
    await grants.read();
    const isOther = grants.current !== this.credentials;
    if (this.session && (isOther || grants.current.lack)) {
      this.retire(this.session);
      this.session = undefined;
    }
    if (!isOther) return;
    this.credentials = grants.current;
    this.down = NOT_CONNECTED;
    this.failures = 0;
    this.toolList.clear();
    this.promptList?.clear();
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
    await this.credentials?.settled();
  }

  async inTurn<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    const waiting = new AbortController();
    const giveUp = (): void =>
      waiting.abort(new ToolError(`The MCP server "${this.name}" is busy with other calls.`, TRY_LATER));
    const timer = setTimeout(giveUp, this.setOutMs);
    signal.addEventListener("abort", giveUp);
    this.calls++;
    try {
      return await this.server.ceiling(waiting.signal, task);
    } finally {
      this.calls--;
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Shorter than the call's deadline, so that a write never sets out after people were told it is overdue. */
  get setOutMs(): number {
    return Math.min(this.timings.connectMs, Math.floor((this.config.timeout ?? Infinity) * 0.9));
  }

  async sessionFor(tool: Definition | undefined, signal: AbortSignal, askedAt: number): Promise<Session> {
    // In whole tenths of a second, since an error quotes it.
    const limit = this.setOutMs - Math.floor((Date.now() - askedAt) / 100) * 100;
    await within(limit, signal, async () => {
      await this.followGrant();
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
    return describeFault(this.name, fault, this.started, this.credentials?.secrets());
  }

  hideSecrets(text: string): string {
    return hideSecrets(text, this.started, this.credentials?.secrets());
  }

  private async open(): Promise<void> {
    clearTimeout(this.timer);
    const { credentials, server } = this;
    const session: Session = new Session({
      credentials,
      negotiator: server.negotiator,
      baseDir: server.baseDir,
      graceMs: this.timings.graceMs,
      skipMs: this.timings.skipMs,
      stuckMs: this.timings.stuckMs,
      log: this.log,
      onStale: () => this.markStale(),
      onLost: (fault) => this.drop(session, fault),
    });
    try {
      const listed = await within(this.timings.connectMs, this.closed.signal, async (signal) => {
        const lack = this.grants?.current.lack;
        if (lack) throw (await this.presence?.check(signal)) ?? lack;
        await credentials?.renewIfDue();
        this.started = withEnvFile(this.config, server.baseDir);
        await session.open(this.started);
        this.stale = false;
        return session.listTools(signal);
      });
      if (credentials !== this.credentials) throw NOT_CONNECTED.fault;
      this.session = session;
      this.connectedAt = performance.now();
      this.log[this.pacing.connectedLevel]({ tools: listed.length }, "Connected to an MCP server");
      this.listedAt = performance.now();
      this.toolList.adopt(listed, session);
      this.pollLater();
      this.firstPrompts = this.promptList?.refresh(session);
    } catch (error) {
      this.retire(session);
      // The account has changed meanwhile, and whoever waits wants the new one.
      if (credentials !== this.credentials) await this.open();
      else this.goDown(faultOf(error), session.lastWords());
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
      this.listedAt = performance.now();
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
    this.retire(session);
    this.goDown(fault, session.lastWords());
  }

  private retire(session: Session): void {
    this.retiring.add(session);
    void session.retire().finally(() => this.retiring.delete(session));
  }

  private goDown(fault: Fault, lastWords = ""): void {
    if (this.closed.signal.aborted) return;
    const repeated = this.failures > 0 && fault.message === this.down.fault.message;
    const { firstRetryMs: firstMs, lastRetryMs: longestMs } = this.timings;
    const retryMs = backoff(this.failures++, { firstMs, longestMs });
    this.down = { fault, lastWords };
    const expected = repeated || this.pacing.isRoutine(fault);
    this.log[expected ? "debug" : "warn"]({ retryMs }, this.health().detail ?? "");
    this.later(retryMs, () => this.connect());
  }

  private pollLater(): void {
    this.later(this.stale ? NOTIFICATION_BURST_MS : this.timings.pollMs, async () => {
      await this.followGrant().catch(() => {});
      await (this.session ? this.refresh() : this.connect());
    });
  }

  private later(ms: number, work: () => Promise<void>): void {
    clearTimeout(this.timer);
    if (!this.closed.signal.aborted) this.timer = this.pacing.later(ms, work);
  }
}
