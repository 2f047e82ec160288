import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import { type Call, type Failure, failure, type Outcome, type Run } from "../../store/records/run.ts";
import type { NewWait } from "../../store/waits.ts";
import { ASK_USER } from "../../tools/own-names.ts";
import { nobodyToAsk, type Posed } from "../../tools/question.ts";
import { Unanswered } from "../../waits/kinds/question-replay.ts";
import { newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";

/** Ends a tool that words its question anew each time, or is never content. */
const MOST_QUESTIONS = 10;

type Asked = { tool: string; posed: Posed };

/** An attempt that ended at a question. `why` is for a step that may no longer ask it. */
export type ToolQuestion = Asked & { kind: "question"; why: string };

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
  // A write that was under way has gone on without the answer.
  return call.waits.at(-1)?.verdict === "passed" && !call.write && !isAskedByModel(run, call);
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
  const ending = result.kind === "question" ? obstacleToAsking(draft.run, call, result) : result;
  if (ending) draft.settle(call, ending);
  else if (result.kind === "question") openQuestion(draft, call, result, { lifeMs });
}

/** Why the call may not ask so many more questions, of which this is the first. */
export function obstacleToAsking(
  run: Run,
  call: Call,
  { tool, posed }: Asked,
  count = 1,
): Failure | undefined {
  if (run.workflow?.direct) return failure("unanswered", ...nobodyToAsk(posed));
  if (call.waits.filter(({ kind }) => kind === "question").length + count <= MOST_QUESTIONS) return undefined;
  const why = `The tool ${tool} may ask ${MOST_QUESTIONS} questions, and no more.`;
  return failure("unanswered", why, "Tell the operator.");
}

/** Returns the wait's id. */
export function openQuestion(
  draft: RunDraft,
  call: Call,
  { tool, posed }: Asked,
  own: Partial<Pick<NewWait, "lifeMs" | "facts">>,
): string {
  // The wait shows the question and not the call, which may have no plan yet.
  const subject = { tool, args: posed, summary: posed.question };
  const wait = newWait(draft.run, call, { kind: "question", terms: ASK_REQUESTER, ...own }, subject);
  draft.wait(call, wait);
  return wait.id;
}
