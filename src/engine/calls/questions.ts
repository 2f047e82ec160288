import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import { type Call, failure, type Outcome, type Plan, type Run } from "../../store/records/run.ts";
import { ASK_USER } from "../../tools/own-names.ts";
import { nobodyToAsk, type Posed } from "../../tools/question.ts";
import { Unanswered } from "../../waits/kinds/question-replay.ts";
import { newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";

/** Ends a tool that words its question anew each time, or is never content. */
const MOST_QUESTIONS = 10;

/** An attempt that ended at a question. `why` is for a step that may no longer ask it. */
export type ToolQuestion = { kind: "question"; tool: string; posed: Posed; why: string };

/** What people bring needs no skill, and may raise a question. A model that asks unbidden is let through too. */
export function mayAskWithoutSkill(run: Run, history: readonly Run[]): boolean {
  const holdsParts = run.holdsContent || [...history, run].some(({ parts }) => parts.length > 0);
  return holdsParts || run.calls.some(({ request }) => request.name === ASK_USER);
}

/** A model can make sense of any reply to its own question. A workflow or a tool cannot. */
export function isAskedByModel({ turns }: Run, { request, turn }: Call): boolean {
  return request.name === ASK_USER && turns[turn]?.author === "model";
}

/** Whether the person went on to something else, and left a workflow's or a tool's question unanswered. */
export function isPassedOver(run: Run, call: Call): boolean {
  return call.waits.at(-1)?.verdict === "passed" && !isAskedByModel(run, call);
}

export function questionIn(tool: { name: string }, error: unknown): ToolQuestion | undefined {
  if (!(error instanceof Unanswered)) return undefined;
  return { kind: "question", tool: tool.name, posed: error.posed, why: error.message };
}

export function settleOrAsk(
  draft: RunDraft,
  call: Call,
  result: Outcome | ToolQuestion,
  lifeMs: number,
): void {
  if (result.kind === "question") ask(draft, call, result, lifeMs);
  else draft.settle(call, result);
}

function ask(draft: RunDraft, call: Call, { tool, posed }: ToolQuestion, lifeMs: number): void {
  const giveUp = (why: string, hint: string): void => draft.settle(call, failure("unanswered", why, hint));
  if (draft.run.workflow?.direct) giveUp(...nobodyToAsk(posed));
  else if (call.waits.filter(({ kind }) => kind === "question").length >= MOST_QUESTIONS)
    giveUp(
      `The tool ${tool} has asked ${MOST_QUESTIONS} questions, and may ask no more.`,
      "Tell the operator.",
    );
  else {
    // The wait shows the question and not the call, which may have no plan yet.
    const plan: Plan = {
      ...{ skill: "", tool, toolVersion: "", effect: "read", repeatable: true, final: false },
      ...{ args: posed, summary: posed.question },
    };
    const wait = newWait(draft.run, { ...call, plan }, { kind: "question", terms: ASK_REQUESTER, lifeMs });
    draft.wait(call, wait);
  }
}
