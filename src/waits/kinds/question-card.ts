import { type Card, type CardButton, type CardLine, CHOICES, type Form } from "../../channel-api/card.ts";
import { isMidway, type Wait } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { oneLine } from "../../text/visible.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Answers, type Field, filledIn, type Posed, pickedIn } from "../../tools/question.ts";
import { underWayNote } from "../under-way.ts";
import { boundsOf, keysOf } from "./question-answer.ts";

// A model may have written every word of a question. So the title, the status and each line's label are ours,
// and each button begins with its number: no question can be dressed up as an approval.

const BUTTON_WIDTH = 36;

export function posedIn({ args }: Pick<Wait, "args">): Posed {
  return args as Posed;
}

/** The field that a question consists of, if it is one choice. */
export function soleChoice({ fields: [first, ...more] }: Posed): Field | undefined {
  return first?.type === "choice" && !first.multiple && more.length === 0 ? first : undefined;
}

export function questionCard(wait: Wait, words: Wording): Card {
  const { card, time } = words;
  const { code, verdict, expiresAt } = wait;
  const posed = posedIn(wait);
  const expiry = !verdict && expiresAt ? [{ label: card.expires, value: time(expiresAt) }] : [];
  const facts = wait.facts.map(({ label, value }) => ({ label, value: oneLine(value) }));
  const titled = verdict === "recalled" ? "voided" : (verdict ?? "question");
  return {
    kind: "question",
    approvalId: wait.id,
    code,
    title: card.title[titled as keyof typeof card.title],
    summary: oneLine(posed.question),
    args: verdict === "answered" ? [] : linesOf(posed, words),
    facts: [...facts, ...expiry, { label: QUESTION_WORDING[words.language].code, value: code }],
    status: oneLine(words.join(questionStatus(wait, words), underWayNote(wait, words))),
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
      label: oneLine(formLabel(field, words)),
      // A text's default may be masked here, so it is only named.
      value: field.type === "choice" ? defaultKeys(field).join() : "",
      optional: field.optional,
      ...(field.type === "choice" && {
        options: choiceLines(field).map(({ label: key, value: label }) => ({ value: key, label })),
        ...(field.multiple && { multiple: true }),
      }),
    })),
  };
}

/** A line for each field that has an answer or a default. */
export function inWords(posed: Posed, answers: Answers, words: Wording): string[] {
  return filledIn(posed, answers).map(([field, value]) =>
    field.label ? words.labelled(field.label, shown(field, value, words)) : shown(field, value, words),
  );
}

function shown(field: Field, stored: Answers[string], { card, language }: Wording): string {
  const text =
    field.type === "choice" ? card.allOf(pickedIn(field, stored).map(({ label }) => label)) : stored;
  return `${text}` || QUESTION_WORDING[language].nothing;
}

function defaultKeys(field: Field): string[] {
  const picked = pickedIn(field, field.default ?? "");
  return keysOf(field).filter((_, index) => picked.some((choice) => choice === field.choices[index]));
}

/** The form itself shows the choices, and which fields are optional. */
function formLabel(field: Field, words: Wording): string {
  if (field.type === "number") return described(field, words);
  return withNotes(field, notesOn(field, words), words) || QUESTION_WORDING[words.language].yourAnswer;
}

function questionStatus(wait: Wait, { language, time, card, join }: Wording): string {
  const say = QUESTION_WORDING[language];
  const { verdict, requester, decidedAt, expiresAt } = wait;
  const reason = wait.reason ?? "";
  const at = time((verdict === "expired" ? expiresAt : decidedAt) ?? new Date());
  if (verdict === "answered") return say.answered(requester.name, at, reason);
  if (verdict === "passed") return say.passed(requester.name, at);
  if (verdict === "recalled") return say.cancelled(requester.name, at);
  if (verdict === "expired") return join(say.expired(at), isMidway(wait) ? "" : say.askAgain);
  if (verdict) return card.voided(reason);
  const posed = posedIn(wait);
  const how = soleChoice(posed) ? "pick" : posed.fields.length > 1 ? "list" : "type";
  const maySkip = how !== "pick" && posed.fields.some((field) => field.default !== undefined);
  return say.waiting(requester.name, join(say.how[how], maySkip ? say.howToSkip : ""));
}

function linesOf(posed: Posed, words: Wording): CardLine[] {
  const choice = soleChoice(posed);
  if (choice) {
    const about = withNotes(choice, notesOn(choice, words), words);
    const heading = about ? [{ label: QUESTION_WORDING[words.language].about, value: oneLine(about) }] : [];
    return [...heading, ...choiceLines(choice)];
  }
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
      : [say.kinds[field.format ?? (field.integer ? "integer" : field.type)]];
  const several = field.multiple ? [say.several] : [];
  const optional = field.optional && field.default === undefined ? [say.optional] : [];
  return withNotes(field, [...takes, ...several, ...notesOn(field, words), ...optional], words);
}

function notesOn(field: Field, words: Wording): string[] {
  const { byDefault } = QUESTION_WORDING[words.language];
  const fallback = field.default === undefined ? [] : [byDefault(shown(field, field.default, words))];
  return [...boundsOf(field, words), ...fallback];
}

function withNotes({ label, description }: Field, notes: string[], words: Wording): string {
  const title = description ? words.labelled(label, description) : label;
  return notes.length > 0 ? QUESTION_WORDING[words.language].field(title, notes) : title;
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
  // Its second choice cancels.
  if (posed.confirms) return picks;
  return [
    ...(picks.length > 0 ? picks : [form]),
    { action: "deny", label: say.cancel, command: say.cancelCommand(code) },
  ];
}
