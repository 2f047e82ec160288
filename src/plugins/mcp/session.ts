import {
  type CallToolRequestParams,
  Client,
  METHOD_NOT_FOUND,
  type Progress,
  ProtocolError,
  type RequestOptions,
  type Result,
  type Tool,
} from "@modelcontextprotocol/client";
import { ResultSchema } from "@modelcontextprotocol/core";
import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { Attribution, type OpenRequest, type QuestionListeners } from "./attribution.ts";
import { ChildTransport } from "./child-transport.ts";
import type { McpServerConfig } from "./config.ts";
import { Fault, faultOf } from "./fault.ts";
import { type HandshakeOptions, type Link, NEVER_MS, shakeHands } from "./handshake.ts";
import { HttpTransport } from "./http-transport.ts";
import { resultOf } from "./incoming.ts";
import { type Ask, everyPage, type Method } from "./pages.ts";
import { subscribe } from "./subscription.ts";

interface SessionOptions extends HandshakeOptions {
  onLost(fault: Fault): void;
}

/** What a request may hear before its result. */
export interface Listeners extends QuestionListeners {
  onProgress?(progress: Progress): void;
  /** Hands back a 2026 server's `input_required` result, which is otherwise a fault. */
  allowInputRequired?: boolean;
}

/** One connection to a server, from its handshake until it ends. It is never reopened. */
export class Session {
  private readonly options: SessionOptions;
  private readonly requests = new Map<unknown, OpenRequest & { answer: Promise<unknown> }>();
  readonly attribution = new Attribution(this.requests);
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
    await shakeHands(config, this.options, async (link, probeMs) => {
      await this.transport?.close();
      if (this.ended) throw this.ended;
      this.transport = link();
      this.client = this.createClient(config, probeMs);
      return { client: this.client, transport: this.transport };
    });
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
    const request = { method, params, listeners, answer };
    this.requests.set(number, request);
    try {
      return this.finished(resultOf(await answer, this.options.credentials?.secrets()), listeners);
    } catch (error) {
      if (signal.aborted) this.attribution.abandon(request);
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

  private createClient({ elicitation }: McpServerConfig, probeMs: number | undefined): Client {
    const { onStale } = this.options;
    const client = new Client(
      { name: "deskhand", version: "1" },
      {
        capabilities: elicitation ? { elicitation: { form: {} } } : {},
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
      if (!elicitation || method !== "elicitation/create")
        throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
      return this.attribution.answer(params as JsonObject, mcpReq.signal);
    };
    return client;
  }
}
