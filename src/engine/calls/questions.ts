import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import { type Call, type Failure, failure, type Outcome, type Plan } from "../../store/records/run.ts";
import { nobodyToAsk, type Posed } from "../../tools/question.ts";
import type { Unanswered } from "../../waits/kinds/question-replay.ts";
import { newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";

/** Ends a tool that words its question anew each time, or is never content. */
const MOST_QUESTIONS = 10;

/** The question behind a failure. It is kept beside it, so that it is never stored with it. */
const asked = new WeakMap<Outcome, { tool: string; posed: Posed }>();

/** A failure that a step which may still ask turns into the question. */
export function failureAsking(tool: string, { posed, message, hint = "" }: Unanswered): Failure {
  const failed = failure("unanswered", message, hint);
  asked.set(failed, { tool, posed });
  return failed;
}

export function settleOrAsk(draft: RunDraft, call: Call, outcome: Outcome, lifeMs: number): void {
  const { tool, posed } = asked.get(outcome) ?? {};
  const giveUp = (why: string, hint: string): void => draft.settle(call, failure("unanswered", why, hint));
  if (!tool || !posed) draft.settle(call, outcome);
  else if (draft.run.workflow?.direct) giveUp(...nobodyToAsk(posed));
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
