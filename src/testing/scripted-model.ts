import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { insistence, withoutNotices } from "./insisting.ts";
import { fails, type Turn } from "./turns.ts";

const MODEL = "stand-in";
const API_KEY = "sk-stand-in-0123456789abcdef";

/** The body of a Chat Completions request. */
export interface ChatRequest {
  model: string;
  messages: { role: string; content: string | object[] | null; [field: string]: unknown }[];
  tools?: { type: string; function: { name: string; description: string; parameters: object } }[];
  [field: string]: unknown;
}

/** The turns in order, or a function that chooses each. */
export type Script = readonly Turn[] | ((request: ChatRequest) => Turn | Promise<Turn>);

export interface ScriptedModel {
  url: string;
  /** The variables that point a bot at this model. */
  env: { OPENAI_BASE_URL: string; OPENAI_API_KEY: string; OPENAI_MODEL: string };
  requests: ChatRequest[];
  /** Queues more turns. They come before those of a script that is a function. */
  push(...turns: Turn[]): void;
  /** Throws if the bot asked for a turn that the script lacks, or left one unused. */
  stop(): Promise<void>;
}

export interface ScriptOptions {
  /**
   * By default, a write that the bot turns back for values that nobody gave is sent again, and neither the script nor
   * `requests` shows that. With false, the script answers the notice itself.
   */
  insists?: boolean;
}

/** A model on loopback that follows a script, so that the bot's real client is what talks to it. */
export async function scriptedModel(
  script: Script = [],
  { insists }: ScriptOptions = {},
): Promise<ScriptedModel> {
  const { url, env, requests, push, close, violations } = await serveScript(script, { insists });
  async function stop(): Promise<void> {
    await close();
    assert.ok(violations.length === 0, `The bot did not follow the script:\n${violations.join("\n")}`);
  }
  return { url, env, requests, push, stop };
}

interface ServerOptions extends ScriptOptions {
  /** With null it stands for a local server, and expects no key. */
  apiKey?: string | null;
  /** What a provider would refuse in this request. */
  faultsOf?(request: ChatRequest): Iterable<string>;
  /** Answers a request for embeddings, or says what is wrong with it. */
  embeddings?(request: unknown): Turn | string;
}

interface ScriptServer extends Omit<ScriptedModel, "stop"> {
  /** At the same index as each request. */
  headers: IncomingHttpHeaders[];
  /** Complete after `close`, which adds the turns that nobody asked for. */
  violations: string[];
  close(): Promise<void>;
}

export async function serveScript(script: Script, options: ServerOptions = {}): Promise<ScriptServer> {
  const { apiKey = API_KEY, faultsOf, embeddings, insists = true } = options;
  const turns = typeof script === "function" ? [] : [...script];
  const requests: ChatRequest[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const violations: string[] = [];

  function refuse(message: string, status = 400): Turn {
    violations.push(message);
    return fails(status, { error: { type: "invalid_request_error", message } });
  }

  async function chat(whole: ChatRequest, sent: IncomingHttpHeaders): Promise<Turn | string> {
    const [fault] = faultsOf?.(whole) ?? [];
    const again = insists && !fault && insistence(whole);
    if (again) return again;
    const request = insists ? withoutNotices(whole) : whole;
    requests.push(request);
    headers.push(sent);
    if (fault) return fault;
    const turn = turns.shift() ?? (typeof script === "function" ? await script(request) : undefined);
    return turn ?? `Extra turn, after ${JSON.stringify(request.messages.at(-1)).slice(0, 300)}`;
  }

  async function answer({ method, url, headers: sent }: IncomingMessage, body: string): Promise<Turn> {
    const route = `${method} ${url?.split("?")[0]}`;
    const handle = { "POST /v1/chat/completions": chat, "POST /v1/embeddings": embeddings }[route];
    if (!handle) return refuse(`Unknown route: ${route}`, 404);
    if (sent.authorization !== (apiKey ? `Bearer ${apiKey}` : undefined)) return refuse("Wrong API key", 401);
    const turn = await handle(JSON.parse(body), sent);
    return typeof turn === "string" ? refuse(turn) : turn;
  }

  const server = createServer(async (request, response) => {
    // A client that is killed while sending has asked nothing.
    const body = await readText(request).catch(() => null);
    if (body === null) return;
    const turn = await answer(request, body).catch((error) =>
      refuse(`The request or the script failed: ${error}`),
    );
    await turn.send(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  return {
    url,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: apiKey ?? "", OPENAI_MODEL: MODEL },
    requests,
    headers,
    violations,
    push: (...more) => void turns.push(...more),
    async close() {
      violations.push(...turns.splice(0).map((turn) => `Unused turn: ${turn.label}`));
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
