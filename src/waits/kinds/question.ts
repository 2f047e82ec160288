import { CHOICES } from "../../channel-api/card.ts";
import { TYPED_ANSWER } from "../../channel-api/typed-decision.ts";
import { type FailureCode, failure } from "../../store/records/run.ts";
import type { Verdict } from "../../store/records/wait.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import type { WaitCard, WaitKind } from "../kind.ts";
import { readAnswers } from "./question-answer.ts";
import { inWords, posedIn, questionCard, questionForm, soleChoice } from "./question-card.ts";

const UNANSWERED: Partial<Record<Verdict, [code: FailureCode, why: string, hint: string]>> = {
  passed: [
    "unanswered",
    "The person wrote their next message instead of answering on the card.",
    "If that message answers the question, go on from it. If not, see to what it asks.",
  ],
  recalled: ["unanswered", "The person cancelled the question.", "Do not go on with this request."],
  expired: ["expired", "Nobody answered in time.", "Do not go on unless the person asks again."],
};

const intent: WaitCard["intent"] = ({ words, conceal }, wait, { action, values }) => {
  if (action === "deny") return { kind: "settle", verdict: "recalled" };
  const posed = posedIn(wait);
  const pressed = soleChoice(posed) ? (CHOICES as readonly string[]).indexOf(action) + 1 : 0;
  const given = pressed > 0 ? { [TYPED_ANSWER]: `(${pressed})` } : action === "answer" && values;
  if (!given) return { kind: "form", form: questionForm(wait, words) };
  const read = readAnswers(posed, given, words);
  if ("problem" in read)
    return { kind: "refuse", why: words.join(read.problem, QUESTION_WORDING[words.language].stillOpen) };
  if (posed.confirms && read.answers.answer !== 0) return { kind: "settle", verdict: "recalled" };
  // The card and the audit record get the masked words. Only the call gets the answer itself.
  const { yes, nothing } = QUESTION_WORDING[words.language];
  const reason = conceal(inWords(posed, read.answers, words).join(" · ")) || (posed.confirms ? yes : nothing);
  return { kind: "settle", verdict: "answered", answer: read.answers, reason };
};

/** Something that only the asker can say. Their answer, their next message or its deadline ends it. */
export const question: WaitKind = {
  card: {
    actions: ["answer", "deny", ...CHOICES],
    reserved: [],
    auditedAs: "question",
    draw: questionCard,
    intent,
  },
  describe: (summary) => `This waits for the person's answer to a question on a card: ${summary}`,
  resume({ verdict, reason }) {
    if (verdict === "answered") return { kind: "replay" };
    const ending = verdict && UNANSWERED[verdict];
    const outcome = ending
      ? failure(...ending)
      : failure("voided", reason ?? "", "Ask in plain words instead.");
    return { kind: "settle", outcome };
  },
};
