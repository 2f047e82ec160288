import { isDeepStrictEqual } from "node:util";
import { type ElicitResult, INTERNAL_ERROR, ProtocolError } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { unlessAborted } from "../../runtime/abort.ts";
import { DURING } from "./incoming.ts";
import type { Method } from "./pages.ts";

// Only Streamable HTTP can say which request an older server's question is for. Elsewhere it is for the one request that
// could have caused it, or for none, since a guess could put it to the wrong person.

/** Where a request's `_meta` names the person. */
export const USER_KEY = "deskhand.app/user";
const RELATED_TASK = "io.modelcontextprotocol/related-task";
const ABANDONED_MS = 10 * 60_000;
const WHOSE_QUESTION =
  "Deskhand cannot tell whom this question is for. Try again later, or set elicitation: false for this server.";

export interface QuestionListeners {
  /** Answers a question that a server from before 2026 asks while the request is open. */
  onElicit?(params: JsonObject, withdrawn: AbortSignal): Promise<ElicitResult>;
  /** Hears of a question that was refused, and may have been this request's. */
  onRefused?(question: Json): void;
  /** What that heard in the call's attempt before. */
  refusedBefore?: readonly Json[];
}

export type OpenRequest = { method: Method; params: JsonObject; listeners: QuestionListeners };

/** How a call shares its session. */
export type Turn = "read" | "write" | "alone";

/** Finds the request that each of one session's questions is for, and keeps calls apart where that takes it. */
export class Attribution {
  /** When each person's last call was given up on. The server may still be at work on it, and ask. */
  private readonly abandoned = new Map<Json | undefined, number>();
  /** Those that were given a question only because they were alone. */
  private readonly asking = new WeakSet<OpenRequest>();
  private readonly calls = new Set<{ turn: Turn; ended: Promise<void> }>();

  constructor(private readonly requests: ReadonlyMap<unknown, OpenRequest>) {}

  abandon(request: OpenRequest): void {
    if (mayAsk(request)) this.abandoned.set(userOf(request), performance.now());
  }

  async answer({ [DURING]: during, ...params }: JsonObject, withdrawn: AbortSignal): Promise<ElicitResult> {
    const request = during === undefined ? this.requestBehind(params) : this.requests.get(during);
    if (request?.listeners.onElicit) return request.listeners.onElicit(params, withdrawn);
    // Servers pass this on as the call's error, and a code for a bad request would then say that nothing was done.
    throw new ProtocolError(INTERNAL_ERROR, WHOSE_QUESTION);
  }

  /** Waits until the call may set out, and returns what to call once it has ended. */
  async takeTurn(turn: Turn, giveUp: AbortSignal): Promise<() => void> {
    while (this.mustWait(turn))
      await unlessAborted(giveUp, () => Promise.race([...this.calls].map(({ ended }) => ended)));
    let end = (): void => {};
    const call = { turn, ended: new Promise<void>((resolve) => (end = resolve)) };
    this.calls.add(call);
    return () => {
      this.calls.delete(call);
      end();
    };
  }

  private mustWait(turn: Turn): boolean {
    if ([...this.calls].some((other) => turn === "alone" || other.turn === "alone")) return true;
    // Its own question would be refused, and a write cannot be run again.
    return turn === "write" && [...this.requests.values()].some((each) => this.asking.has(each));
  }

  private requestBehind({ _meta, message, requestedSchema }: JsonObject): OpenRequest | undefined {
    const open = [...this.requests.values()].filter(mayAsk);
    const task = isJsonObject(_meta) ? _meta[RELATED_TASK] : undefined;
    // A task runs on with no request open, so its question belongs only to a request for its result.
    if (isJsonObject(task))
      return open.find(({ method, params }) => method === "tasks/result" && params.taskId === task.taskId);

    const question = { message, requestedSchema };
    const [only, ...more] = open;
    if (only && more.length === 0 && (!this.mayBeAbandoned(only) || isAskedAgain(only, question))) {
      this.asking.add(only);
      return only;
    }
    for (const { listeners } of open) listeners.onRefused?.(question);
    return undefined;
  }

  /** Whether a question might as well be for a call that someone else has given up on. */
  private mayBeAbandoned(request: OpenRequest): boolean {
    const since = performance.now() - ABANDONED_MS;
    return [...this.abandoned].some(([user, at]) => user !== userOf(request) && at > since);
  }
}

/** A question that comes each time that a call is run is that call's. */
function isAskedAgain({ listeners: { refusedBefore = [] } }: OpenRequest, question: Json): boolean {
  return refusedBefore.some((earlier) => isDeepStrictEqual(earlier, question));
}

function mayAsk({ method }: OpenRequest): boolean {
  return !method.endsWith("/list") && method !== "tasks/get";
}

function userOf({ params: { _meta } }: OpenRequest): Json | undefined {
  return isJsonObject(_meta) ? _meta[USER_KEY] : undefined;
}
