import { isDeepStrictEqual } from "node:util";
import { type ElicitResult, INVALID_PARAMS, type Result } from "@modelcontextprotocol/client";
import { copyJson, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { pause } from "../../runtime/abort.ts";
import { messageOf } from "../../runtime/errors.ts";
import { mapStrings } from "../../text/secrets.ts";
import { AnswersNeeded } from "../../tools/answers-needed.ts";
import { type Effect, type ToolContext, ToolError } from "../../tools/tool.ts";
import { type ElicitForm, formOf } from "./elicit-form.ts";
import { faultOf } from "./fault.ts";

/** How often one run of a tool goes back to a 2026 server with no person in between. */
const MOST_ROUNDS = 20;
const NOT_READY_MS = 250;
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
  /** A write has asked on its open request, so it has certainly begun. */
  hasAskedMidway = false;
  /** Why a question was not answered. */
  #obstacle: ToolError | undefined;
  /** What the server has been told since the call last began from its start. */
  #told: Exchange[] = [];
  /** Answers from before that, which serve again if the very same is asked in the same order. */
  #spare: Exchange[] = [];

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
    this.#told = [...exchanges];
    this.#spare = [];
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
    if (this.#obstacle) throw new Error("Nobody can be asked during this call.");
    const requests = this.#cleaned({ only: { method: ELICIT, params } });
    try {
      const response = await (this.effect === "read"
        ? this.#responsesTo(requests).only
        : this.#askMidway(this.#formFor(requests.only), withdrawn));
      return response as ElicitResult;
    } catch (error) {
      this.#obstacle = error instanceof ToolError ? error : new ToolError(messageOf(error));
      return CANCEL;
    }
  }

  async #afresh(
    modern: boolean,
    send: (more: JsonObject) => Promise<Result>,
    spare: Exchange[],
  ): Promise<Result> {
    this.#told = [];
    this.#spare = [...spare];
    this.#obstacle = undefined;
    if (modern) return this.#follow(await send({}), send);
    // A read is left to end by itself, so that nothing it asks later can be taken for another call's.
    return send({}).finally(() => {
      if (this.#obstacle && this.effect === "read") throw this.#obstacle;
    });
  }

  async #follow(first: Result, send: (more: JsonObject) => Promise<Result>): Promise<Result> {
    let result = first;
    for (let round = 0; result.resultType === "input_required"; round++) {
      if (round === MOST_ROUNDS)
        throw new ToolError(`The server asked to be called again ${MOST_ROUNDS} times, and gave no result.`);
      const { inputRequests, requestState } = result as JsonObject;
      const requests = this.#cleaned(isJsonObject(inputRequests) ? inputRequests : {});
      const resume = typeof requestState === "string" ? { requestState } : {};
      const asks = Object.keys(requests).length > 0;
      if (!asks) await pause(NOT_READY_MS, this.context.signal);
      result = await send({
        ...resume,
        ...(asks && { inputResponses: this.#responsesTo(requests, resume) }),
      });
    }
    return result;
  }

  /** @throws `AnswersNeeded` unless they are known. */
  #responsesTo(requests: JsonObject, resume?: State["resume"]): JsonObject {
    const spare = this.#spare.shift();
    if (spare && isDeepStrictEqual(spare.requests, requests)) {
      this.#told.push(spare);
      return spare.responses;
    }
    const questions = Object.values(requests).map((request, index) => [
      index,
      this.#formFor(request).question,
    ]);
    const state: State = { earlier: this.#told, requests, resume };
    throw new AnswersNeeded(Object.fromEntries(questions), state);
  }

  async #askMidway({ question, contentOf }: ElicitForm, withdrawn: AbortSignal): Promise<JsonObject> {
    const { askMidway } = this.context;
    if (!askMidway) throw new AnswersNeeded({ question });
    this.hasAskedMidway = true;
    const values = await askMidway(question, withdrawn);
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
    if (method === ELICIT) return formOf(params, this.context.language);
    const why = `The server asked for ${JSON.stringify(method)}, which Deskhand does not offer.`;
    throw new ToolError(why, "Tell whoever runs this bot.");
  }

  /** Without what differs each time, so that a question can be known again. */
  #cleaned(requests: JsonObject): JsonObject {
    const entries = Object.entries(requests).map(([key, request]) => {
      const { method, params } = isJsonObject(request) ? request : ({} as JsonObject);
      const { mode, message, requestedSchema } = isJsonObject(params) ? params : ({} as JsonObject);
      return [
        key,
        { method, params: mapStrings(copyJson({ mode, message, requestedSchema }), this.hideSecrets) },
      ];
    });
    return copyJson(Object.fromEntries(entries));
  }
}
