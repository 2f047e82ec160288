import type { Card, CardAction, CardButton, CardLine } from "../../channel-api/card.ts";
import { splitText } from "../../channel-api/split.ts";
import { fenced, plain } from "../../text/markdown.ts";
import type { Params } from "./card-calls.ts";
import { PUBLIC_APPROVAL_TEMPLATE } from "./config.ts";
import type { Context } from "./context.ts";
import { defuse } from "./defuse.ts";
import { linkTarget } from "./fit.ts";
import { bytesOf, type Message, PARAM_LIMIT, sizeOf, textMessages } from "./markup.ts";
import type { Words } from "./wording.ts";

/** The request leaves room for the status, so that a redraw never has to move it off the card. */
const REQUEST_ROOM = 640;
const SUMMARY_ROOM = 400;
/** What a button takes besides its label. */
const BUTTON_BYTES = 70;

/** These need words of the decider's own, which a button cannot take. */
const WORDY: CardAction[] = ["edit", "denyWithReason", "leaveOut", "answer"];

export interface Drawing {
  params: Params;
  /** The summary and the arguments as text, if the card cannot hold them. On a list, they change. */
  request: string[];
  /** The facts and the status that the card cannot hold, as text. */
  overflow: string[];
}

/** `above` is false for a card that was posted with its whole request on it, and so has nothing above it. */
export function drawCard(
  card: Card,
  { config, words }: Pick<Context, "config" | "words">,
  above = true,
): Drawing {
  const whole = paragraphs([literal(card.summary), ...card.args.map((line) => literalLine(line, words))]);
  const summary = paragraphs([literal(card.summary)]);
  const requestFits = bytesOf(whole) <= REQUEST_ROOM;
  const request = requestFits
    ? [whole]
    : [bytesOf(summary) <= SUMMARY_ROOM ? summary : "", above ? pointUp(card, words) : words.moreApart];

  const hints = commands(card, words, words.typeOne);
  // Only the public template is known to show `tips`.
  const foot = config.approvalTemplate === PUBLIC_APPROVAL_TEMPLATE ? [] : hints;
  const details = [
    ...(card.link ? [{ markdown: linkTo(card.link), text: linkLine(card, words) }] : []),
    ...card.facts.map((line) => ({ markdown: literalLine(line, words), text: textLine(line, words) })),
    { markdown: literal(card.status), text: card.status },
  ];
  const body = (shown: typeof details): string => {
    const note = requestFits && shown.length < details.length ? words.moreApart : "";
    return paragraphs([...request, note, ...shown.map(({ markdown }) => markdown), ...foot]);
  };
  const shown = mostOf(details, (some) => bytesOf(body(some)) <= PARAM_LIMIT);
  const title = defuse(card.title);
  return {
    params: {
      title: bytesOf(title) <= PARAM_LIMIT ? title : card.code,
      markdown: body(shown),
      tips: hints.join("\n"),
      ...buttonParams(card.buttons),
    },
    request: requestFits ? [] : requestLines(card, words),
    overflow: details.filter((detail) => !shown.includes(detail)).map(({ text }) => text),
  };
}

/** Prefers the last, since the votes and the status change, and what stays the same need be posted only once. */
function mostOf<T>(items: T[], fits: (some: T[]) => boolean): T[] {
  if (fits(items)) return items;
  const kept: T[] = [];
  for (const item of items.toReversed()) if (fits([item, ...kept])) kept.unshift(item);
  return kept;
}

function buttonParams(buttons: CardButton[]): Params {
  const shown = buttons.filter(({ action }) => action !== "denyWithReason");
  const room = PARAM_LIMIT / shown.length - BUTTON_BYTES;
  const msgButtons = shown.map(({ action, label }) => ({
    text: labelWithin(room, defuse(label)),
    color: action === "approve" ? "blue" : "gray",
    id: action,
    request: true,
  }));
  // An operator's template shows Approve and Deny while `pending`, and neither answers a question or an inquiry.
  const open = buttons.some(({ action }) => action === "approve") ? "pending" : "inquiry";
  return { status: buttons.length > 0 ? open : "closed", sys_full_json_obj: JSON.stringify({ msgButtons }) };
}

/** All buttons share one parameter, and a model writes a question's. Its choices are among the lines, in full. */
function labelWithin(bytes: number, label: string): string {
  return sizeOf(label) <= bytes ? label : `${splitText(label, bytes - sizeOf("…"), sizeOf)[0]}…`;
}

/** Lines that are not on the card, under a heading that says whose they are. */
export function besideCard(card: Card, words: Words, texts: string[]): Message[] {
  return texts.length > 0 ? lines([headingOf(card, words), ...texts]) : [];
}

/** The card where there are no cards. `above` says that its request has been posted already. */
export function cardAsText(card: Card, words: Words, above: boolean): Message[] {
  const request = above ? [pointUp(card, words)] : requestLines(card, words);
  return lines([
    card.title,
    ...request,
    ...card.facts.map((line) => textLine(line, words)),
    linkLine(card, words),
    card.status,
    ...commands(card, words, words.replyWith),
  ]);
}

/** Text cannot be edited, so this follows it, with the lines that have changed. */
export function statusMessages(card: Card, words: Words, changed: string[]): Message[] {
  return lines([headingOf(card, words) + words.colon + card.status, ...changed]);
}

export function requestLines({ summary, args }: Card, words: Words): string[] {
  return [summary, ...args.map((line) => textLine(line, words))];
}

function pointUp({ buttons }: Card, words: Words): string {
  return buttons.length > 0 ? words.readFirst : words.detailsAbove;
}

function linkLine({ link }: Card, words: Words): string {
  return link ? textLine({ label: link.label, value: link.url }, words) : "";
}

function linkTo({ label, url }: NonNullable<Card["link"]>): string {
  return `[${plain(label)}](${linkTarget(url)})`;
}

function headingOf({ title, code }: Card, { aside }: Words): string {
  return title + aside(code);
}

function commands({ buttons }: Card, words: Words, say: (commands: string[]) => string): string[] {
  const line = (wordy: boolean, phrase: typeof say): string[] => {
    const typed = buttons
      .filter(({ action }) => WORDY.includes(action) === wordy)
      .map(({ command }) => command);
    return typed.length > 0 ? [phrase(typed)] : [];
  };
  return [...line(false, say), ...line(true, words.orSend)];
}

function paragraphs(texts: string[]): string {
  return defuse(texts.filter(Boolean).join("\n\n"));
}

function lines(texts: string[]): Message[] {
  return textMessages(texts.filter(Boolean).join("\n"));
}

/** Whatever Markdown could change goes in a code block, which needs no escapes. */
function literal(text: string): string {
  return isInert(text) ? text : fenced(text);
}

function literalLine({ label, value }: CardLine, { colon }: Words): string {
  const line = label + colon + value;
  return isInert(line) ? line : `${literal(label + colon.trim())}\n\n${fenced(value)}`;
}

function isInert(text: string): boolean {
  return plain(text) === text && !/^(?:[#>+=-]|\d+[.)])/.test(text);
}

/** A value of several lines is fenced, so that they cannot pass for further arguments. */
function textLine({ label, value }: CardLine, { colon }: Words): string {
  return /[\n\r\u2028\u2029]/.test(value)
    ? `${label}${colon.trim()}\n${fenced(value)}`
    : label + colon + value;
}
