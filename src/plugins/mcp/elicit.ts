import { isDeepStrictEqual } from "node:util";
import { type ElicitResult, INVALID_PARAMS, type Result } from "@modelcontextprotocol/client";
import { copyJson, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { pause } from "../../runtime/abort.ts";
import { backoff } from "../../runtime/backoff.ts";
import { messageOf } from "../../runtime/errors.ts";
import { AnswersNeeded } from "../../tools/answers-needed.ts";
import { type Effect, type ToolContext, ToolError } from "../../tools/tool.ts";
import { type ElicitForm, formOf } from "./elicit-form.ts";
import { faultOf } from "./fault.ts";

/** How a 2026 server that is not ready is called again, until the call's signal fires. */
const POLLING = { firstMs: 250, longestMs: 5_000 };
const ELICIT = "elicitation/create";
const CANCEL = { action: "cancel" } as const;

/** What a server asked at once, and what it was told, by its own keys. */
type Exchange = { requests: JsonObject; responses: JsonObject };

/** Kept while the call waits. `resume` is there if the server can go on from where it asked. */
type State = { earlier: Exchange[]; requests: JsonObject; resume?: { requestState?: string } };

/**
 * One call's questions. A 2026 server ends the call with them, and is called again with the answers. An older one
 * asks on the open request: a read is then cancelled and replayed, and a write, which is never sent twice, waits.
 */
export class Elicitation {
  /** A write has asked on its open request, or has said that it is still at work. */
  hasBegun = false;
  /** It was given an answer after that. */
  wentOnWithAnswer = false;
  /** Why a question was not answered. */
  #obstacle: ToolError | undefined;
  /** What the server has been told since the call last began from its start. */
  #sinceStart: Exchange[] = [];
  /** Answers from before that, which serve again if the very same is asked in the same order. */
  #reusable: Exchange[] = [];

  constructor(
    private readonly effect: Effect,
    private readonly context: ToolContext,
    private readonly hideSecrets: (text: string) => string,
  ) {}

  /** For the result of a write that had to go on without its answer. */
  get note(): string {
    return this.#obstacle ? `[${this.#obstacle.message} It was cancelled.]\n` : "";
  }

  /** `send` makes the call, with more parameters. @throws `AnswersNeeded`, `ToolError` or `Fault`. */
  async call(modern: boolean, send: (more: JsonObject) => Promise<Result>): Promise<Result> {
    const { exchanges, resume } = this.#answered();
    if (!modern || !resume) return this.#afresh(modern, send, exchanges);
    this.#sinceStart = [...exchanges];
    this.#reusable = [];
    let first: Result;
    try {
      first = await send({ ...resume, inputResponses: exchanges.at(-1)?.responses });
    } catch (error) {
      const { code, unseen } = faultOf(error).facts;
      // That is how a server refuses a state that has expired.
      if (code === INVALID_PARAMS && unseen && resume.requestState !== undefined)
        return this.#afresh(modern, send, exchanges);
      throw error;
    }
    return this.#follow(first, send);
  }

  /** Answers a question on the open request. */
  async onElicit(params: JsonObject, withdrawn: AbortSignal): Promise<ElicitResult> {
    this.hasBegun = this.effect === "write";
    return (await this.#respondNow({ method: ELICIT, params }, withdrawn)) as ElicitResult;
  }

  async #respondNow(request: Json | undefined, withdrawn: AbortSignal): Promise<Json | undefined> {
    if (this.#obstacle) throw new Error("Nobody can be asked during this call.");
    try {
      return this.effect === "read"
        ? this.#responsesTo(this.#comparable({ only: request })).only
        : await this.#askMidway(this.#formFor(request), withdrawn);
    } catch (error) {
      this.#obstacle = error instanceof ToolError ? error : new ToolError(messageOf(error));
      return CANCEL;
    }
  }

  async #afresh(
    modern: boolean,
    send: (more: JsonObject) => Promise<Result>,
    reusable: Exchange[],
  ): Promise<Result> {
    this.#sinceStart = [];
    this.#reusable = [...reusable];
    this.#obstacle = undefined;
    if (modern) return this.#follow(await send({}), send);
    // A read is left to end by itself, so that nothing it asks later can be taken for another call's.
    return send({}).finally(() => {
      if (this.#obstacle && this.effect === "read") throw this.#obstacle;
    });
  }

  async #follow(first: Result, send: (more: JsonObject) => Promise<Result>): Promise<Result> {
    const { signal } = this.context;
    let result = first;
    for (let polls = 0; result.resultType === "input_required"; ) {
      const { inputRequests, requestState } = result as JsonObject;
      const requests = this.#comparable(isJsonObject(inputRequests) ? inputRequests : {});
      const resume = typeof requestState === "string" ? { requestState } : {};
      const asks = Object.keys(requests).length > 0;
      if (!asks) this.hasBegun = this.effect === "write";
      // A write that has begun cannot stop short, since that would say that it did nothing.
      const inputResponses =
        asks && (this.hasBegun ? await this.#respondToEach(requests) : this.#responsesTo(requests, resume));
      if (!asks || this.hasBegun) await pause(backoff(polls++, POLLING), signal);
      result = await send({ ...resume, ...(inputResponses && { inputResponses }) });
    }
    return result;
  }

  async #respondToEach(requests: JsonObject): Promise<JsonObject> {
    const responses = new Map<string, Json | undefined>();
    for (const [key, request] of Object.entries(requests))
      responses.set(key, await this.#respondNow(request, this.context.signal));
    return Object.fromEntries(responses);
  }

  /** @throws `AnswersNeeded` unless they are known. */
  #responsesTo(requests: JsonObject, resume?: State["resume"]): JsonObject {
    const known = this.#reusable.shift();
    if (known && isDeepStrictEqual(known.requests, requests)) {
      this.#sinceStart.push(known);
      return known.responses;
    }
    const questions = Object.values(requests).map((request, index) => [
      index,
      this.#formFor(request).question,
    ]);
    const state: State = { earlier: this.#sinceStart, requests, resume };
    throw new AnswersNeeded(Object.fromEntries(questions), state);
  }

  async #askMidway({ question, contentOf }: ElicitForm, withdrawn: AbortSignal): Promise<JsonObject> {
    const { askMidway } = this.context;
    if (!askMidway) throw new AnswersNeeded({ question });
    const values = await askMidway(question, withdrawn);
    if (values) this.wentOnWithAnswer = true;
    return values ? { action: "accept", content: contentOf(values) } : CANCEL;
  }

  /** Every exchange of the call so far, of which the last has just been answered. */
  #answered(): Pick<State, "resume"> & { exchanges: Exchange[] } {
    const { answered } = this.context;
    if (!answered) return { exchanges: [] };
    const { earlier, requests, resume } = answered.state as State;
    const responses = Object.entries(requests).map(([key, request], index) => [
      key,
      { action: "accept", content: this.#formFor(request).contentOf(answered.answers[index] ?? {}) },
    ]);
    return { exchanges: [...earlier, { requests, responses: Object.fromEntries(responses) }], resume };
  }

  #formFor(request: Json | undefined): ElicitForm {
    const { method, params } = isJsonObject(request) ? request : ({} as JsonObject);
    if (method === ELICIT) return formOf(params, this.hideSecrets);
    const why = `The server asked for ${this.hideSecrets(`${JSON.stringify(method)}`)}, which Deskhand does not offer.`;
    throw new ToolError(why, "Tell whoever runs this bot.");
  }

  /** Without what differs each time, so that a question can be known again. */
  #comparable(requests: JsonObject): JsonObject {
    const entries = Object.entries(requests).map(([key, request]) => {
      const { method, params } = isJsonObject(request) ? request : ({} as JsonObject);
      const { mode, message, requestedSchema } = isJsonObject(params) ? params : ({} as JsonObject);
      const shown = typeof message === "string" ? this.hideSecrets(message) : undefined;
      return [key, { method, params: { mode, message: shown, requestedSchema } }];
    });
    return copyJson(Object.fromEntries(entries));
  }
}
