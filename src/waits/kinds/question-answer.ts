import { runInNewContext } from "node:vm";
import { z } from "zod";
import { TYPED_ANSWER } from "../../channel-api/typed-decision.ts";
import { type Amount, amountOf } from "../../tables/amount.ts";
import { fold } from "../../text/fold.ts";
import { isBareValue, isQuestion } from "../../text/intent.ts";
import { literally } from "../../text/pattern.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Answers, Field, Posed } from "../../tools/question.ts";

// Reads what a person pressed, filled in or typed. A choice is kept as its index, since its stored words are masked.

const LONGEST_TEXT = 2_000;
/** A double holds no more of them exactly. */
const MOST_DIGITS = 15;
/** In a table these are a ledger's minus and a gap between thousands. Typed, they may be a key or two numbers. */
const ONLY_IN_TABLES = /[()]|\d\s+\d|[-−–‐]$/;
/** As people say them. A table's cells have the signs. */
const CURRENCIES = { $: /dollars?$/i, "€": /euros?$/i, "£": /pounds?$/i, "¥": /(?:yuan|块钱?)$/i };
/** Any comma but that of 1,000. */
const SEPARATOR = /\s*(?:[\n;；]|(?<!\p{Nd})[,，]|[,，](?!\p{Nd}{3}(?!\p{Nd})))\s*/u;

/** Typed in place of a value that may be left out. */
const SKIP = "-";
const BETWEEN_PICKS = /[,，、+＋]|(?<=[\d)])\s+(?=[\d(])/;

const NUMBER_BOUNDS = ["min", "exclusiveMinimum", "max", "exclusiveMaximum"] as const;
/** A pattern may be a stranger's, and some take years to turn down an ordinary sentence. */
const PATTERN_MS = 50;

const FORMATS: Record<NonNullable<Field["format"]>, z.ZodType> = {
  email: z.email(),
  uri: z.url(),
  date: z.iso.date(),
  "date-time": z.iso.datetime({ offset: true }),
};

type Problem = { problem: string };

/** `values` are a form's, or hold the typed words under `TYPED_ANSWER`. */
export function readAnswers(
  { fields }: Posed,
  values: Record<string, string>,
  words: Wording,
): { answers: Answers } | Problem {
  const { tooLong } = QUESTION_WORDING[words.language];
  const typed = values[TYPED_ANSWER];
  if (typed && typed.length > LONGEST_TEXT * fields.length) return { problem: tooLong(LONGEST_TEXT) };
  const given = new Map(typed === undefined ? Object.entries(values) : splitAmong(fields, typed.trim()));
  const answers: Answers = {};
  const problems: string[] = [];
  for (const field of fields) {
    const text = given.get(field.name)?.trim() ?? "";
    // A form comes with its default ticked, so there an empty field means that none is wanted.
    const isCleared = field.multiple && field.default && typed === undefined && given.get(field.name) === "";
    if ((text === "" || text === SKIP) && field.optional && !isCleared) continue;
    const value = isCleared ? readPicks(field, "", words) : readValue(field, text, words);
    if (typeof value !== "object") answers[field.name] = value;
    else problems.push(fields.length > 1 ? words.labelled(field.label, value.problem) : value.problem);
  }
  return problems.length > 0 ? { problem: words.join(...problems) } : { answers };
}

/** Whether words that are no answer were still meant as a list of values, as `Opps, 2` or `Ops, zero` are. */
export function isNearMiss({ fields }: Posed, typed: string, words: Wording): boolean {
  if (typed.length > LONGEST_TEXT * fields.length) return false;
  const given = new Map(splitAmong(fields, typed));
  const parts = fields.flatMap((field) => {
    const text = given.get(field.name)?.trim() ?? "";
    const pieces = field.multiple ? text.split(BETWEEN_PICKS) : [text];
    return pieces.filter(Boolean).map((piece) => ({ field: { ...field, multiple: false }, piece }));
  });
  const isList = byName(fields, typed).length > 0 || (parts.length > 1 && /[\n;；,，、+＋]/.test(typed));
  if (!isList || isQuestion(typed)) return false;
  const misfits = parts.filter(({ field, piece }) => typeof readValue(field, piece, words) === "object");
  // Any words fit a text, so that shows nothing.
  const isPartlyRight = parts.some((part) => part.field.type !== "text" && !misfits.includes(part));
  return isPartlyRight || misfits.every(({ piece }) => isBareValue(piece));
}

/** What to type for each choice. Where the choices are numbers themselves, a bare 2 must mean two. */
export function keysOf({ choices }: Field): string[] {
  const numeric = choices.some(({ label }) => amountOf(tidy(label)));
  return choices.map((_, index) => (numeric ? `(${index + 1})` : `${index + 1}`));
}

export function boundsOf(field: Field, { language }: Wording): string[] {
  const { bounds } = QUESTION_WORDING[language];
  const names = field.type === "text" ? (["minLength", "maxLength"] as const) : NUMBER_BOUNDS;
  return names.flatMap((name) => (field[name] === undefined ? [] : bounds[name](field[name])));
}

/** As a table's cell is read, but with nothing guessed, since no column shows what was meant and it may be paid. */
function readNumber(
  text: string,
): { number: number; unit: Amount["unit"] } | "notANumber" | "pointInDoubt" | "tooManyDigits" {
  const typed = Object.entries(CURRENCIES).reduce(
    (rest, [sign, word]) => rest.replace(word, sign),
    tidy(text),
  );
  const { values, unit = "" } = amountOf(typed) ?? {};
  const value = values?.["."];
  if (!value || unit === "%" || ONLY_IN_TABLES.test(typed)) return "notANumber";
  if (values[","] && /\d\.\d/.test(typed)) return "pointInDoubt";
  if (value.toFixed().replace(/\D/g, "").length > MOST_DIGITS) return "tooManyDigits";
  return { number: value.toNumber() + 0, unit };
}

/** 50 is $50, but €50 is not. */
function isSameNumber(text: string, label: string): boolean {
  const [a, b] = [readNumber(text), readNumber(label)];
  if (typeof a === "string" || typeof b === "string") return false;
  return a.number === b.number && (!a.unit || !b.unit || a.unit === b.unit);
}

function tidy(text: string): string {
  return text
    .normalize("NFKC")
    .trim()
    .replace(/[.。]$/, "");
}

function readValue(field: Field, text: string, words: Wording): string | number | Problem {
  const say = QUESTION_WORDING[words.language];
  if (text === "") return { problem: say.missing };
  if (text.length > LONGEST_TEXT) return { problem: say.tooLong(LONGEST_TEXT) };
  if (field.type === "text") return readText(field, text, words);
  if (field.multiple) return readPicks(field, text, words);
  if (field.type === "choice") return readChoice(field, text) ?? notAChoice(field, words);
  const read = readNumber(text);
  if (typeof read === "string") return { problem: say[read] };
  const { number } = read;
  if (field.integer && !Number.isInteger(number)) return { problem: say.mustBe(say.kinds.integer) };
  if (isWithin(field, number)) return number;
  return { problem: say.outOfRange(words.card.allOf(boundsOf(field, words))) };
}

function isWithin(bounds: Pick<Field, (typeof NUMBER_BOUNDS)[number]>, number: number): boolean {
  const {
    min = -Infinity,
    max = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = bounds;
  return number >= min && number <= max && number > exclusiveMinimum && number < exclusiveMaximum;
}

function readText(field: Field, text: string, words: Wording): string | Problem {
  const say = QUESTION_WORDING[words.language];
  const { format, pattern, minLength: min, maxLength: max } = field;
  if (format && !FORMATS[format].safeParse(text).success) return { problem: say.mustBe(say.kinds[format]) };
  if (!isWithin({ min, max }, [...text].length))
    return { problem: say.mustHave(words.card.allOf(boundsOf(field, words))) };
  return pattern && !matches(text, pattern) ? { problem: say.mustMatch(pattern) } : text;
}

/** Only a script can be stopped in the middle of a match. */
function matches(text: string, pattern: string): boolean {
  try {
    return runInNewContext('new RegExp(pattern, "u").test(text)', { pattern, text }, { timeout: PATTERN_MS });
  } catch {
    return false;
  }
}

function readPicks(field: Field, text: string, words: Wording): string | Problem {
  // A label may hold a comma.
  const parts = readChoice(field, text) === undefined ? text.split(BETWEEN_PICKS) : [text];
  const picks = new Set(parts.filter((part) => part.trim()).map((part) => readChoice(field, part)));
  if (picks.has(undefined)) return notAChoice(field, words);
  if (isWithin(field, picks.size)) return [...picks].join();
  return { problem: QUESTION_WORDING[words.language].mustPick(words.card.allOf(boundsOf(field, words))) };
}

function notAChoice(field: Field, { language }: Wording): Problem {
  const keys = keysOf(field);
  return { problem: QUESTION_WORDING[language].notAChoice(keys[0] ?? "", keys.at(-1) ?? "") };
}

/** The first way of reading it that fits exactly one choice. */
function readChoice(field: Field, text: string): number | undefined {
  const keys = keysOf(field);
  const typed = tidy(text);
  const loose = !amountOf(typed) && fold(text);
  const readings: ((choice: Field["choices"][number], index: number) => boolean)[] = [
    (_, index) => typed === keys[index] || typed === `(${index + 1})`,
    ({ label }) => typed === tidy(label),
    ({ value }) => typed === tidy(value),
    ({ label }) => isSameNumber(text, label),
    ({ label, value }) => Boolean(loose) && [fold(label), fold(value)].includes(loose || ""),
  ];
  return readings
    .map((fits) => field.choices.flatMap((choice, index) => (fits(choice, index) ? index : [])))
    .find(({ length }) => length === 1)?.[0];
}

/** Values by name, as in `amount=80 reason=late`, or else in the order of the fields. */
function splitAmong(fields: readonly Field[], typed: string): [name: string, text: string][] {
  const named = byName(fields, typed);
  if (named.length > 0) return named;
  // Where each has a line of its own, a comma is part of a value.
  const separator = typed.includes("\n") ? /\s*\n\s*/ : SEPARATOR;
  let rest = typed;
  return fields.map(({ name, type }, index) => {
    const isLast = index === fields.length - 1;
    const gap = isLast ? null : (separator.exec(rest) ?? (type === "text" ? null : /\s+/.exec(rest)));
    const text = gap ? rest.slice(0, gap.index) : rest;
    rest = gap ? rest.slice(gap.index + gap[0].length) : "";
    return [name, text];
  });
}

function byName(fields: readonly Field[], typed: string): [name: string, text: string][] {
  const titles = fields.flatMap(({ name, label }) =>
    (label ? [name, label] : []).map((title) => ({ name, title })),
  );
  const anyTitle = titles.map(({ title }) => `(${literally(title)})`).join("|");
  const heads = [...typed.matchAll(new RegExp(`(?:^|[\\s,，;；])(?:${anyTitle}) ?[=＝:：]`, "gi"))];
  if (titles.length === 0 || heads[0]?.index !== 0) return [];
  return heads.map((head, at) => {
    const text = typed.slice(head.index + head[0].length, heads[at + 1]?.index).trim();
    return [titles[head.slice(1).findIndex(Boolean)]?.name ?? "", text.replace(/[,，;；]$/, "")];
  });
}
