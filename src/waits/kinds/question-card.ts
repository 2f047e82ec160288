import { type Card, type CardButton, type CardLine, CHOICES, type Form } from "../../channel-api/card.ts";
import type { Wait } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { oneLine } from "../../text/visible.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Field, Posed } from "../../tools/question.ts";
import { boundsOf, keysOf } from "./question-answer.ts";

// A model may have written every word of a question. So the title, the status and each line's label are ours,
// and each button begins with its number: no question can be dressed up as an approval.

const BUTTON_WIDTH = 36;

export function posedIn({ args }: Pick<Wait, "args">): Posed {
  return args as Posed;
}

/** The field that a question consists of, if it is one choice. */
export function soleChoice({ fields: [first, ...more] }: Posed): Field | undefined {
  return first?.type === "choice" && more.length === 0 ? first : undefined;
}

export function questionCard(wait: Wait, words: Wording): Card {
  const { card, time } = words;
  const { code, verdict, expiresAt } = wait;
  const posed = posedIn(wait);
  const expiry = !verdict && expiresAt ? [{ label: card.expires, value: time(expiresAt) }] : [];
  const titled = verdict === "recalled" ? "voided" : (verdict ?? "question");
  return {
    kind: "question",
    approvalId: wait.id,
    code,
    title: card.title[titled as keyof typeof card.title],
    summary: oneLine(posed.question),
    args: verdict === "answered" ? [] : linesOf(posed, words),
    facts: [...expiry, { label: QUESTION_WORDING[words.language].code, value: code }],
    status: oneLine(questionStatus(wait, words)),
    buttons: verdict ? [] : buttonsOf(posed, code, words),
  };
}

export function questionForm(wait: Wait, words: Wording): Form {
  const say = QUESTION_WORDING[words.language];
  const { question, fields } = posedIn(wait);
  return {
    ...{ approvalId: wait.id, action: "answer", title: words.card.title.question, intro: oneLine(question) },
    ...{ submit: say.send, cancel: words.form.cancel },
    fields: fields.map((field) => ({
      name: field.name,
      label: oneLine(field.type === "number" ? described(field, words) : field.label || say.yourAnswer),
      value: "",
      optional: field.optional,
      ...(field.type === "choice" && {
        options: choiceLines(field).map(({ label: key, value: label }) => ({ value: key, label })),
      }),
    })),
  };
}

function questionStatus(wait: Wait, { language, time, card }: Wording): string {
  const say = QUESTION_WORDING[language];
  const { verdict, requester, decidedAt, expiresAt } = wait;
  const reason = wait.reason ?? "";
  const at = time((verdict === "expired" ? expiresAt : decidedAt) ?? new Date());
  if (verdict === "answered") return say.answered(requester.name, at, reason);
  if (verdict === "passed") return say.passed(requester.name, at);
  if (verdict === "recalled") return say.cancelled(requester.name, at);
  if (verdict) return verdict === "expired" ? say.expired(at) : card.voided(reason);
  const posed = posedIn(wait);
  const how = soleChoice(posed) ? "pick" : posed.fields.length > 1 ? "list" : "type";
  return say.waiting(requester.name, say.how[how]);
}

function linesOf(posed: Posed, words: Wording): CardLine[] {
  const choice = soleChoice(posed);
  if (choice) return choiceLines(choice);
  return posed.fields
    .filter(({ label }) => label)
    .map((field, index) => ({ label: `${index + 1}`, value: oneLine(described(field, words)) }));
}

function choiceLines(field: Field): CardLine[] {
  const keys = keysOf(field);
  return field.choices.map(({ label }, index) => ({ label: keys[index] ?? "", value: oneLine(label) }));
}

function described(field: Field, words: Wording): string {
  const say = QUESTION_WORDING[words.language];
  const takes =
    field.type === "choice"
      ? choiceLines(field).map(({ label, value }) => `${label} ${value}`)
      : [say.kinds[field.type], ...boundsOf(field, words)];
  return say.field(field.label, field.optional ? [...takes, say.optional] : takes);
}

function buttonsOf(posed: Posed, code: string, { card, language }: Wording): CardButton[] {
  const say = QUESTION_WORDING[language];
  const choice = soleChoice(posed);
  const lines = choice && choice.choices.length <= CHOICES.length ? choiceLines(choice) : [];
  const picks = lines.map(({ label: key, value }, index): CardButton => {
    const action = CHOICES[index] ?? "answer";
    const label = clip(`${key}${key.endsWith(")") ? "" : "."} ${value}`, BUTTON_WIDTH);
    return { action, label, command: card.command.answer(code, key) };
  });
  const form: CardButton = {
    action: "answer",
    label: card.button.answer,
    command: card.command.answer(code),
  };
  return [
    ...(picks.length > 0 ? picks : [form]),
    { action: "deny", label: say.cancel, command: say.cancelCommand(code) },
  ];
}
