import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { type Dispatcher, fetch as undiciFetch } from "undici";
import { openAgent } from "../../runtime/agent.ts";
import { shortened, withBody } from "../../runtime/body.ts";
import type { RemoteServerConfig } from "./config.ts";
import { Fault, faultOf, httpFault } from "./fault.ts";
import { screened, tooLarge, tooLargeAnswer } from "./incoming.ts";
import { challengeIn } from "./oauth/challenge.ts";
import type { Credentials } from "./oauth/credentials.ts";

const GOODBYE_MS = 1_000;
/** These run nothing on the server, so a 401 to one is about the token even without a challenge. */
const OPENING = [undefined, "server/discover", "initialize", "tools/list"];
const ADD_SIGN_IN =
  "If people sign in to it through a browser, add signIn: each (or shared), and otherwise check the token in its headers.";

/** How requests reach one server. */
interface Route {
  agent: Dispatcher;
  credentials: Credentials | undefined;
}

/** A request that waits for its answer. */
interface Exchange {
  id: RequestId;
  /** The number that `Session` gave the call. */
  during: RequestId | undefined;
  abort: AbortController;
  settle(fault?: Fault): void;
  /** Set while the server has promised that its answer's stream can be resumed. */
  lastEventId?: string;
}

/** Streamable HTTP. The SDK leaves a request waiting when its answer's stream dies; this fails it at once. */
export class HttpTransport extends StreamableHTTPClientTransport {
  private readonly route: Route;
  private readonly exchanges = new Map<string, Exchange>();
  private readonly onDeaf: () => void;

  /** @param onDeaf called when the stream of notifications ends, so that one may have been missed. */
  constructor(config: RemoteServerConfig, credentials: Credentials | undefined, onDeaf: () => void) {
    super(new URL(config.url), {
      requestInit: { headers: config.headers },
      fetch: (url, init) => this.watchedFetch(url, init ?? {}),
    });
    this.route = { agent: openAgent(), credentials };
    this.onDeaf = onDeaf;
    // The client chains its own handler after this one.
    this.onmessage = (message) => {
      if (!("method" in message)) this.exchanges.get(`${message.id}`)?.settle();
    };
  }

  /** Stays pending until a request is answered, since a rejection here is what fails that request. */
  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!isJSONRPCRequest(message)) {
      if ("method" in message && message.method === "notifications/cancelled") {
        this.exchanges.get(`${message.params?.requestId}`)?.abort.abort();
      }
      return super.send(message);
    }
    const abort = new AbortController();
    // Since 2026, closing a request is what cancels it.
    options?.requestSignal?.addEventListener("abort", () => abort.abort());
    await new Promise<void>((resolve, reject) => {
      const exchange: Exchange = {
        id: message.id,
        during: options?.relatedRequestId,
        abort,
        settle: (fault) => (fault ? reject(fault) : resolve()),
      };
      this.exchanges.set(`${message.id}`, exchange);
      abort.signal.addEventListener("abort", () => resolve());
      const onresumptiontoken = (id: string): void => {
        exchange.lastEventId = id;
      };
      super.send(message, { onresumptiontoken, headers: options?.headers }).catch(reject);
    }).finally(() => this.exchanges.delete(`${message.id}`));
  }

  /** Lets the server free the session, without waiting long for one that hangs. */
  async sayGoodbye(): Promise<void> {
    const timer = setTimeout(() => void this.close(), GOODBYE_MS);
    await this.terminateSession().catch(() => {});
    clearTimeout(timer);
  }

  override async close(): Promise<void> {
    await super.close();
    await this.route.agent.destroy();
  }

  private async watchedFetch(url: string | URL, init: RequestInit): Promise<Response> {
    const inSession = this.sessionId !== undefined;
    const exchange = this.exchangeOf(init);
    if (!exchange) {
      const response = await request(this.route, url, { ...init, signal: null }, inSession);
      if (init.method !== "GET" || !response.ok) return response;
      return onBodyEnd(await screened(response, () => undefined), this.onDeaf);
    }
    exchange.lastEventId = undefined;
    try {
      const response = await request(this.route, url, { ...init, signal: exchange.abort.signal }, inSession);
      if (response.status >= 300 && response.status < 400) return response;
      if (!response.ok || !response.body) throw new Fault(`answered HTTP ${response.status} with no result`);
      return onBodyEnd(await screened(response, () => tooLargeAnswer(exchange.id), exchange.during), () => {
        if (!exchange.lastEventId) exchange.settle(new Fault("closed the connection before it answered"));
      });
    } catch (error) {
      // A refused resumption says nothing about the request itself, which the server did receive.
      if (init.method === "GET") exchange.settle(new Fault("closed the connection before it answered"));
      throw error;
    }
  }

  private exchangeOf(init: RequestInit): Exchange | undefined {
    if (typeof init.body === "string") {
      const message: unknown = JSON.parse(init.body);
      return isJSONRPCRequest(message) ? this.exchanges.get(`${message.id}`) : undefined;
    }
    const resumed = new Headers(init.headers).get("last-event-id");
    return [...this.exchanges.values()].find((exchange) => exchange.lastEventId === resumed);
  }
}

/** The older HTTP+SSE transport, whose session lasts as long as its one stream. */
export function createSseTransport(
  config: RemoteServerConfig,
  credentials: Credentials | undefined,
): Transport & { fault?: Fault } {
  const route = { agent: openAgent(), credentials };
  const transport: Transport & { fault?: Fault } = new SSEClientTransport(new URL(config.url), {
    requestInit: { headers: config.headers },
    fetch: async (url, init = {}) => {
      if (init.method === "POST") return request(route, url, init, true);
      try {
        const response = await request(route, url, init, false);
        if (response.status >= 400) throw await refusalOf(route, init, response, { inSession: false });
        // All answers share this stream, so the session ends with it.
        return await screened(response, () => {
          transport.fault = tooLarge({ sessionIntact: false });
          return undefined;
        });
      } catch (error) {
        transport.fault = faultOf(error);
        throw error;
      }
    },
  });
  transport.onclose = () => void route.agent.destroy();
  transport.onerror = (error) => {
    // Left alone it would reconnect, to a session that nobody has initialised. Its timer is set after this event.
    if (error instanceof SseError) queueMicrotask(() => void transport.close());
  };
  return transport;
}

/** @throws `Fault` for a POST that is refused. */
async function request(
  route: Route,
  url: string | URL,
  init: RequestInit,
  inSession: boolean,
): Promise<Response> {
  const { credentials } = route;
  // A call never waits for a token here, nor goes out twice: only `callTool` knows whether it still may.
  const isCall = credentials && methodOf(init) === "tools/call";
  if (credentials && !isCall) await credentials.renewIfDue();
  let response = await sendOnce(route, url, init);
  if (credentials && !isCall && response.status === 401) {
    await response.body?.cancel();
    await credentials.renewIfDue();
    response = await sendOnce(route, url, init);
  }
  if (init.method !== "POST" || response.status < 400) return response;
  throw await refusalOf(route, init, response, { inSession, isCall });
}

async function refusalOf(
  { credentials }: Route,
  init: RequestInit,
  response: Response,
  { inSession, isCall }: { inSession: boolean; isCall?: boolean },
): Promise<Fault> {
  const { status } = response;
  const headers = new Headers(init.headers);
  const modern = headers.has("mcp-method");
  const fault = httpFault(status, await response.text().catch(() => ""), { inSession, modern });
  const challenge = challengeIn(response);
  if (!credentials) {
    const maySignIn = status === 401 && (challenge?.resourceMetadataUrl || !headers.has("authorization"));
    return maySignIn ? new Fault(fault.message, { ...fault.facts, remedy: ADD_SIGN_IN }) : fault;
  }
  if (!challenge || !fault.facts.unseen) return fault;
  const { message, facts } = credentials.explain(fault, challenge);
  const expired = isCall && !challenge.lacksScope;
  return new Fault(message, { ...facts, status, expired, sessionIntact: isCall || challenge.lacksScope });
}

async function sendOnce(
  { agent, credentials }: Route,
  url: string | URL,
  init: RequestInit,
): Promise<Response> {
  const headers = new Headers(init.headers);
  const token = credentials?.token;
  if (token) headers.set("authorization", `Bearer ${token}`);
  const options = { ...init, headers: [...headers], dispatcher: agent };
  // undici's types are a later version of Node's own.
  const response = (await undiciFetch(url, options as never)) as unknown as Response;
  if (response.status === 401) {
    const challenge = challengeIn(response);
    credentials?.refused(token, !!challenge || OPENING.includes(methodOf(init)), challenge);
  }
  return response.ok ? response : shortened(response);
}

function methodOf({ body }: RequestInit): string | undefined {
  return typeof body === "string" ? JSON.parse(body).method : undefined;
}

/** Calls `ended` once the body has ended or broken and its reader has handled all of it. */
function onBodyEnd(response: Response, ended: () => void): Response {
  if (!response.body) return response;
  const { readable, writable } = new TransformStream();
  void response.body
    .pipeTo(writable)
    .catch(() => {})
    .finally(() => setImmediate(ended));
  return withBody(response, readable);
}
