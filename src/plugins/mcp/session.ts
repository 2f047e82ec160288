import {
  type CallToolRequestParams,
  Client,
  type ElicitResult,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  type Progress,
  ProtocolError,
  type RequestOptions,
  type Result,
  SdkErrorCode,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { ResultSchema } from "@modelcontextprotocol/core";
import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { type ChildOptions, ChildTransport } from "./child-transport.ts";
import type { McpServerConfig } from "./config.ts";
import { Fault, faultOf } from "./fault.ts";
import { createSseTransport, HttpTransport } from "./http-transport.ts";
import { DURING, resultOf } from "./incoming.ts";
import { type Greeting, LateAnswer, type Negotiator, Stuck } from "./negotiate.ts";
import type { Credentials } from "./oauth/credentials.ts";
import { type Ask, everyPage, type Method } from "./pages.ts";
import { subscribe } from "./subscription.ts";

// The SDK's timeout cannot be turned off; this is the longest that a timer takes.
const NEVER_MS = 2 ** 31 - 1;
const RELATED_TASK = "io.modelcontextprotocol/related-task";
const ABANDONED_MS = 10 * 60_000;
/** An HTTP server seldom ignores the probe, but may have to wake up, or want a token first. */
const HTTP_PATIENCE = 4;
const SSE_FALLBACK_STATUSES = new Set([400, 404, 405]);

/** Where a request's `_meta` names the person. */
export const USER_KEY = "deskhand.app/user";

interface SessionOptions extends ChildOptions {
  credentials: Credentials | undefined;
  /** One for each server, since it remembers across sessions. */
  negotiator: Negotiator;
  stuckMs: number;
  /** The list of tools or prompts may have changed. */
  onStale(): void;
  onLost(fault: Fault): void;
}

/** What a request may hear before its result. */
export interface Listeners {
  onProgress?(progress: Progress): void;
  /** Answers a question that a server from before 2026 asks while the request is open. */
  onElicit?(params: JsonObject, withdrawn: AbortSignal): Promise<ElicitResult>;
  /** Hands back a 2026 server's `input_required` result, which is otherwise a fault. */
  allowInputRequired?: boolean;
}

interface OpenRequest {
  method: Method;
  /** In whose name it was sent. */
  user: unknown;
  listeners: Listeners;
  answer: Promise<unknown>;
}

type Link = Transport & { fault?: Fault };

/** One connection to a server, from its handshake until it ends. It is never reopened. */
export class Session {
  private readonly options: SessionOptions;
  private readonly requests = new Map<unknown, OpenRequest>();
  /** When each person's last call was given up on. The server may still be at work on it, and ask. */
  private readonly abandoned = new Map<unknown, number>();
  private requestCount = 0;
  private listed: unknown[] = [];
  private client: Client | undefined;
  private transport: Link | undefined;
  private ended: Fault | undefined;

  constructor(options: SessionOptions) {
    this.options = options;
  }

  get busy(): boolean {
    return this.requests.size > 0;
  }

  /** Whether the revision that was agreed is 2026-07-28 or later. */
  get modern(): boolean {
    return this.client?.getProtocolEra() === "modern";
  }

  /** Has no deadline of its own: `close` makes it give up. */
  async open(config: McpServerConfig): Promise<void> {
    await this.connect(config);
    const { client, transport, options } = this;
    if (!client?.transport) throw transport?.fault ?? new Fault("closed the connection");
    client.onclose = () => {
      if (this.ended) return;
      this.ended = transport?.fault ?? new Fault("closed the connection");
      options.onLost(this.ended);
    };
    if (this.modern) await subscribe(client, options.onStale);
  }

  offers(capability: "tools" | "resources" | "prompts"): boolean {
    return Boolean(this.client?.getServerCapabilities()?.[capability]);
  }

  async listTools(signal: AbortSignal): Promise<unknown[]> {
    if (this.offers("tools")) this.listed = await everyPage(this.asker(signal), "tools/list", "tools");
    return this.listed;
  }

  asker(signal: AbortSignal, _meta?: JsonObject, listeners: Listeners = {}): Ask {
    return (method, params) =>
      this.request(method, { ...params, ...(_meta && { _meta }) }, signal, listeners);
  }

  private async request(
    method: Method,
    params: JsonObject,
    signal: AbortSignal,
    listeners: Listeners,
  ): Promise<Result> {
    const cancelled = (unseen: boolean): Fault =>
      new Fault("had not answered when the call was stopped", { unseen, sessionIntact: true });
    if (signal.aborted) throw cancelled(true);
    const { client } = this;
    if (this.ended || !client) throw new Fault("is not connected", { unseen: true });

    // The SDK would tell the server the reason for which `signal` fired.
    const own = new AbortController();
    const abort = (): void => own.abort("The call was stopped.");
    signal.addEventListener("abort", abort);
    const number = ++this.requestCount;
    const options: RequestOptions = {
      signal: own.signal,
      timeout: NEVER_MS,
      relatedRequestId: number,
      onprogress: listeners.onProgress,
    };
    const answer =
      method === "tools/call"
        ? client.callTool(params as CallToolRequestParams, {
            ...options,
            toolDefinition: this.inputOf(params),
          })
        : client.request({ method, params }, ResultSchema, options);
    const user = isJsonObject(params._meta) ? params._meta[USER_KEY] : undefined;
    this.requests.set(number, { method, user, listeners, answer });
    try {
      return this.finished(resultOf(await answer, this.options.credentials?.secrets()), listeners);
    } catch (error) {
      if (signal.aborted && user) this.abandoned.set(user, performance.now());
      throw signal.aborted ? cancelled(false) : (this.ended ?? faultOf(error));
    } finally {
      this.requests.delete(number);
      signal.removeEventListener("abort", abort);
    }
  }

  /** Given a definition, the SDK copies its `x-mcp-header` arguments into headers, and never sends a call again. */
  private inputOf({ name }: JsonObject): Tool {
    const tool = this.listed.filter(isJsonObject).find((each) => each.name === name);
    return { name, inputSchema: tool?.inputSchema } as Tool;
  }

  private finished(result: Result, { allowInputRequired }: Listeners): Result {
    const { resultType = "complete" } = result;
    if (!this.modern || resultType === "complete") return result;
    if (resultType === "input_required" && allowInputRequired) return result;
    const what = resultType === "input_required" ? "a question" : JSON.stringify(resultType);
    throw new Fault(`answered with ${what} in place of a result`, { sessionIntact: true });
  }

  lastWords(): string {
    return this.transport instanceof ChildTransport ? this.transport.lastWords() : "";
  }

  /** Closes after the requests under way, each of which may still get its own answer or refusal. */
  async retire(): Promise<void> {
    await Promise.allSettled([...this.requests.values()].map(({ answer }) => answer));
    await this.close();
  }

  async close({ goodbye = false } = {}): Promise<void> {
    const idle = !this.ended && !this.busy;
    this.ended ??= new Fault("was disconnected before it answered");
    if (goodbye && idle && this.transport instanceof HttpTransport) await this.transport.sayGoodbye();
    await this.transport?.close();
  }

  private async connect(config: McpServerConfig): Promise<unknown> {
    const { options } = this;
    const negotiate = (link: () => Link, patience = 1): Promise<void> =>
      options.negotiator.connect((probeMs) => this.greet(link, probeMs && probeMs * patience));
    if (config.type === "stdio") return negotiate(() => new ChildTransport(config, options));
    // The 2026 revision does not have this transport.
    const overSse = (): Promise<Greeting> =>
      this.greet(() => createSseTransport(config, options.credentials));
    if (config.type === "sse") return overSse();
    try {
      return await negotiate(
        () => new HttpTransport(config, options.credentials, options.onStale),
        HTTP_PATIENCE,
      );
    } catch (error) {
      if (!SSE_FALLBACK_STATUSES.has(faultOf(error).facts.status ?? 0)) throw error;
      return overSse().catch(() => Promise.reject(error));
    }
  }

  private async greet(link: () => Link, probeMs?: number): Promise<Greeting> {
    await this.transport?.close();
    if (this.ended) throw this.ended;
    const transport = link();
    const client = this.createClient(probeMs);
    this.transport = transport;
    this.client = client;

    // The SDK keeps this handler from the probe's answer only while it still waits for that.
    let late: "result" | "error" | undefined;
    const { onmessage } = transport;
    transport.onmessage = (message) => {
      if (!("method" in message) && typeof message.id === "string")
        late ??= "result" in message ? "result" : "error";
      onmessage?.(message);
    };
    const began = performance.now();
    const isHurried = probeMs !== undefined && probeMs < Infinity;
    const mayStick = isHurried && transport instanceof ChildTransport;
    const failure = await client
      .connect(transport, { timeout: mayStick ? this.options.stuckMs : NEVER_MS })
      .then(
        () => undefined,
        (error) =>
          mayStick && error?.code === SdkErrorCode.RequestTimeout
            ? new Stuck("did not answer")
            : (transport.fault ?? faultOf(error)),
      );
    if (late === "result" && isHurried) throw new LateAnswer();
    if (failure) throw failure;
    const answeredProbe = this.modern || late !== undefined || performance.now() - began < (probeMs ?? 0);
    return { identity: JSON.stringify(client.getServerVersion()), answeredProbe };
  }

  private createClient(probeMs: number | undefined): Client {
    const { onStale } = this.options;
    const client = new Client(
      { name: "deskhand", version: "1" },
      {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation:
          probeMs === undefined
            ? undefined
            : { mode: "auto", probe: { timeoutMs: Math.min(probeMs, NEVER_MS) } },
      },
    );
    client.setNotificationHandler("notifications/tools/list_changed", onStale);
    client.setNotificationHandler("notifications/prompts/list_changed", onStale);
    // With a handler of its own, the SDK would refuse the forms that schema generators write, such as "text or null".
    client.fallbackRequestHandler = async ({ method, params = {} }, { mcpReq }) => {
      if (method !== "elicitation/create") throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
      const { [DURING]: during, ...question } = params;
      const onElicit = this.requestBehind(during, question)?.listeners.onElicit;
      if (onElicit) return onElicit(question as JsonObject, mcpReq.signal);
      throw new ProtocolError(INVALID_REQUEST, "Deskhand cannot tell whom this question is for.");
    };
    return client;
  }

  /** Only Streamable HTTP says which request a question belongs to. A guess could put it to the wrong person. */
  private requestBehind(during: unknown, { _meta }: Record<string, unknown>): OpenRequest | undefined {
    if (during !== undefined) return this.requests.get(during);
    const open = [...this.requests.values()].filter(({ method }) => !method.endsWith("/list"));
    const [only, ...more] = open;
    // A task runs on with no request open, so its question belongs only to a request for its result.
    if (isJsonObject(_meta) && RELATED_TASK in _meta && only?.method !== "tasks/result") return undefined;
    const isTheirs = ([user, at]: [unknown, number]): boolean =>
      user === only?.user || performance.now() - at > ABANDONED_MS;
    return more.length === 0 && [...this.abandoned].every(isTheirs) ? only : undefined;
  }
}
