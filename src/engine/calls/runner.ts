import { copyJson, type JsonObject } from "../../json/json.ts";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { AppError, hasCode, reasonOf } from "../../runtime/errors.ts";
import { usesContent } from "../../store/records/content.ts";
import { type Call, type Failure, failure, type Outcome, planOf, type Run } from "../../store/records/run.ts";
import type { Observer } from "../../telemetry/observer.ts";
import type { Masker } from "../../text/masking.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { askUser } from "../../tools/ask-user.ts";
import { contextOf } from "../../tools/context.ts";
import { type Ask, askWith } from "../../tools/question.ts";
import type { Tool, ToolContext, ToolOutput } from "../../tools/tool.ts";
import { replaying, Unanswered } from "../../waits/kinds/question-replay.ts";
import { readAttached } from "../content/attached.ts";
import { problemNotes, shortenedNotes } from "../content/notes.ts";
import { owe } from "../content/owed.ts";
import { isAnsweredByModel, storeLongResult } from "../content/results.ts";
import type { Shelf } from "../content/shelf.ts";
import type { RunDraft } from "../draft.ts";
import { atExpenseOf } from "../spending.ts";
import type { Job } from "../tasks/job.ts";
import { withJob } from "../tasks/start-job.ts";
import { lastResultOf } from "./last-result.ts";
import { conceal, isToolError, successOf, type Tidying, toolFailureOf } from "./outcomes.ts";
import { questionIn, type ToolQuestion } from "./questions.ts";

/** How long after its time limit a write may still report, and so settle an unknown outcome. */
export const LATE_RESULT_MS = 10 * 60_000;

type Named = Pick<Tool, "name" | "timeoutMs">;

type Sending = Required<Pick<ToolContext, "idempotencyKey" | "beforeSend" | "signal">> &
  Pick<ToolContext, "askMidway" | "progress">;

const NO_MASKING: Masker = { text: (text) => text, data: (value) => value };

// No `ToolError`, since the write may have acted by now.
const askTooLate = askWith(() => {
  throw new Error(
    "A write may ask only before its card. Ask in resolve, and put the answer in the arguments.",
  );
});

/** A look-up for a card runs under the same call with other arguments, and has asked nothing. */
function answersFor(call: Call, args: JsonObject): ToolContext["answered"] {
  const round = args === planOf(call).args ? planOf(call).dialogue?.round : undefined;
  return round && !round.midway ? copyJson({ answers: round.answers, state: round.state }) : undefined;
}

/** Calls into tools for one run, within their limits. No other file runs a write. */
export class ToolRunner {
  constructor(
    private readonly draft: Pick<RunDraft, "run" | "log" | "instruction" | "spend">,
    readonly needs: Tidying &
      Pick<ToolContext, "room"> & {
        observer: Observer;
        shelf: Shelf;
        seesPictures: boolean;
        history(): Promise<Run[]>;
      },
    readonly signal: AbortSignal,
  ) {}

  limitOf(tool: Named): number {
    return tool.timeoutMs ?? this.needs.limits.toolCall;
  }

  /** Stops waiting at the tool's time limit or at `interrupt`, whether or not `act` heeds its signal. */
  within<T>(tool: Named, act: (signal: AbortSignal) => Promise<T>, interrupt = this.signal): Promise<T> {
    const overdue = (): Error => new AppError("tool_timeout", "Timed out.");
    return withDeadline(interrupt, this.limitOf(tool), overdue, (signal) =>
      unlessAborted(signal, () => act(signal)),
    );
  }

  /** As `within`, with the call's context. @throws `Unanswered` when the tool has a new question. */
  ask<T>(tool: Named, call: Call, act: (context: ToolContext) => Promise<T> | T): Promise<T> {
    const hide = (text: string): string => conceal(this.needs, text);
    return this.within(tool, (signal) =>
      replaying(call.waits, { conceal: hide, language: this.needs.words.language }, async (ask) =>
        act(this.#contextFor(call, signal, ask)),
      ),
    );
  }

  /** @throws on `/stop` and at shutdown, which are not the tool's failure. */
  failureOf(tool: Named, err: unknown): Failure {
    const { limit, duration } = this.needs.words;
    if (this.signal.aborted && err === this.signal.reason) throw err;
    if (err instanceof Unanswered) return failure("unanswered", err.message, err.hint ?? "");
    if (hasCode(err, "tool_timeout"))
      return failure("timeout", limit.toolCall(tool.name, duration(this.limitOf(tool))), limit.toolCallHint);
    if (!isToolError(err)) this.draft.log.error({ err, tool: tool.name }, "a tool threw");
    return toolFailureOf(this.needs, err);
  }

  async read(
    call: Call,
    tool: Tool,
    args: JsonObject,
    progress?: ToolContext["progress"],
  ): Promise<Outcome | ToolQuestion> {
    if (tool.effect !== "read") throw new Error("A write was about to run as a read.");
    // What a person answers is theirs, as their message is, and is of no use masked.
    const tidying = tool === askUser ? { ...this.needs, masker: NO_MASKING } : this.needs;
    let question: ToolQuestion | undefined;
    const outcome = await this.#observed(call, tool, args, () =>
      this.ask(tool, call, (context) =>
        tool.run(copyJson(args), { ...context, progress, answered: answersFor(call, args) }),
      )
        .then((output) => this.#successOf(tidying, call, output, args))
        .catch((error: unknown) => {
          question = questionIn(tool, error);
          return this.failureOf(tool, error);
        }),
    );
    return question ?? outcome;
  }

  /**
   * Resolves with null when the result is hidden, and may outlive the step that began it. Only a `ToolError` says that
   * nothing happened: even a refused connection speaks for one request, and not for what the tool did before it.
   */
  write(call: Call, tool: Tool, attempt: number, sending: Sending, job?: Job): Promise<Outcome | null> {
    const { args } = planOf(call);
    const { log } = this.draft;
    return this.#observed(call, tool, args, async () => {
      let output: ToolOutput;
      try {
        await sending.beforeSend();
        output = await tool.run(copyJson(args), {
          ...this.#contextFor(call, sending.signal, askTooLate),
          ...sending,
          answered: answersFor(call, args),
          repeat: attempt > 1,
        });
      } catch (err) {
        // A repeat that fails says nothing about the attempt before it.
        if (isToolError(err) && attempt === 1) return toolFailureOf(this.needs, err);
        log.warn({ err, tool: tool.name }, "a write gave no result");
        call.doubt ??= reasonOf(err);
        return null;
      }
      const outcome = await this.#successOf(this.needs, call, output, args).catch((err: unknown) => {
        log.error({ err, tool: tool.name }, "a write's result could not be read");
        const text = `The tool finished, but its result cannot be shown: ${reasonOf(err)}`;
        return successOf(this.needs, { text }, args);
      });
      return withJob(this.needs, call, job, output, outcome);
    });
  }

  async #successOf(tidying: Tidying, call: Call, given: ToolOutput, args: JsonObject): Promise<Outcome> {
    // It is masked and within the limit already, and masking again could spoil a sum.
    if (usesContent(call)) return { kind: "success", output: { text: given.text } };
    const { run, log } = this.draft;
    // No model reads a look-up for a card, or a program's call.
    if (args !== planOf(call).args || run.workflow?.direct) return successOf(tidying, given, args);

    const { words, limits, shelf } = this.needs;
    const fileWords = FILE_WORDING[words.language];
    // A write's result must be heard, whatever stops.
    const signal = planOf(call).effect === "read" ? this.signal : new AbortController().signal;
    const how = { ...words, ...tidying, signal, spare: JSON.stringify(args) };
    const files = await readAttached({ ...this.needs, how, log }, call, given.attachments).catch(
      (err: unknown) => {
        signal.throwIfAborted();
        log.warn({ err }, "a result's files could not be stored, and are only named");
        return undefined;
      },
    );
    const output = files ? { ...given, parts: [...(given.parts ?? []), ...files.parts] } : given;
    const outcome = { ...successOf(tidying, output, args), ...(files && { attached: files.attached }) };
    for (const note of problemNotes(outcome.output.parts ?? [], fileWords)) owe(run, note);
    if (files && isAnsweredByModel(run, call))
      for (const note of shortenedNotes(files.shortened, fileWords)) owe(run, note);
    if (output.text.length <= limits.toolResultChars) return outcome;
    try {
      outcome.output.text = await storeLongResult({ run, shelf, limits }, call, output, how);
    } catch (err) {
      if (!signal.aborted) log.warn({ err }, "a long result could not be stored, and is cut");
    }
    return outcome;
  }

  async #observed<T extends Outcome | null>(
    call: Call,
    tool: Tool,
    args: JsonObject,
    act: () => Promise<T>,
  ): Promise<T> {
    const began = Date.now();
    const payer = { user: this.draft.run.user, spend: this.draft.spend.bind(this.draft) };
    const outcome = await this.needs.observer.call({ id: call.id, tool, args }, () =>
      atExpenseOf(payer, act),
    );
    // A look-up for a card runs under the call that it is about.
    if (tool.name === planOf(call).tool) call.ms = Date.now() - began;
    return outcome;
  }

  #contextFor(call: Call, signal: AbortSignal, ask: Ask): ToolContext {
    const { user, text: message, skill } = this.draft.run;
    return contextOf(this.needs.words, {
      ...{ user, message, callId: call.id, signal, ask, skill: call.plan?.skill || (skill ?? undefined) },
      room: this.needs.room,
      instruction: (command) => this.draft.instruction(command),
      lastResult: async (tool) => lastResultOf(tool, call, this.draft.run, await this.needs.history()),
    });
  }
}
