import { type AnswersNeeded, isAnswersNeeded } from "./answers-needed.ts";
import { isSignInNeeded, type SignInNeeded } from "./sign-in.ts";

/** What a tool that did nothing must have before it is run again. */
export type Prerequisite =
  | ({ kind: "signIn" } & Pick<SignInNeeded, "service" | "reason" | "wanted">)
  | ({ kind: "answers" } & Pick<AnswersNeeded, "questions" | "state">);

export function prerequisiteIn(error: unknown): Prerequisite | undefined {
  if (isAnswersNeeded(error)) return { kind: "answers", questions: error.questions, state: error.state };
  if (!isSignInNeeded(error)) return undefined;
  const { service, reason, wanted } = error;
  return { kind: "signIn", service, reason, wanted };
}
