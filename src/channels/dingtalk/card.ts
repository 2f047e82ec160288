import type { Card, CardLine } from "../../core/card.ts";
import { fenced, plain } from "../../core/markdown.ts";
import type { Params } from "./card-calls.ts";
import { PUBLIC_APPROVAL_TEMPLATE } from "./config.ts";
import type { Context } from "./context.ts";
import { defuse } from "./defuse.ts";
import { bytesOf, type Message, PARAM_LIMIT, textMessages } from "./markup.ts";
import type { Words } from "./wording.ts";

/** The request leaves room for the status, so that a redraw never has to move it off the card. */
const REQUEST_ROOM = 640;
const SUMMARY_ROOM = 400;

export interface Drawing {
  params: Params;
  /** The summary and the arguments, if the card cannot hold them. They never change. */
  request: Message[];
  /** The facts and the status, if the card cannot hold them. */
  status: Message[];
}

export function drawCard(card: Card, { config, words }: Pick<Context, "config" | "words">): Drawing {
  const heading = headingOf(card, words);
  const whole = paragraphs([literal(card.summary), ...card.args.map((line) => literalLine(line, words))]);
  const summary = paragraphs([literal(card.summary)]);
  const requestFits = bytesOf(whole) <= REQUEST_ROOM;
  const request = requestFits
    ? [whole]
    : [bytesOf(summary) <= SUMMARY_ROOM ? summary : "", words.detailsAbove];

  const tips = commands(card, words, words.typeOne);
  // Only the public template is known to show `tips`.
  const foot = config.approvalTemplate === PUBLIC_APPROVAL_TEMPLATE ? "" : tips;
  const full = paragraphs([
    ...request,
    ...card.facts.map((line) => literalLine(line, words)),
    literal(card.status),
    foot,
  ]);
  const title = defuse(card.title);
  const statusFits = bytesOf(full) <= PARAM_LIMIT && bytesOf(title) <= PARAM_LIMIT;

  const msgButtons = card.buttons.map(({ action, label }) => ({
    text: label,
    color: action === "approve" ? "blue" : "gray",
    id: action,
    request: true,
  }));
  return {
    params: {
      title: bytesOf(title) <= PARAM_LIMIT ? title : card.code,
      markdown: statusFits ? full : paragraphs([...request, foot]),
      tips,
      status: card.buttons.length > 0 ? "pending" : "closed",
      sys_full_json_obj: JSON.stringify({ msgButtons }),
    },
    request: requestFits
      ? []
      : lines([heading, card.summary, ...card.args.map((line) => textLine(line, words))]),
    status: statusFits
      ? []
      : lines([heading, ...card.facts.map((line) => textLine(line, words)), card.status]),
  };
}

/** The card where there are no cards. `above` says that its request has been posted already. */
export function cardAsText(card: Card, words: Words, above: boolean): Message[] {
  const request = above
    ? [words.detailsAbove]
    : [card.summary, ...card.args.map((line) => textLine(line, words))];
  return lines([
    card.title,
    ...request,
    ...card.facts.map((line) => textLine(line, words)),
    card.status,
    commands(card, words, words.replyWith),
  ]);
}

/** Text cannot be edited, so this follows it. */
export function statusLine(card: Card, words: Words): string {
  return headingOf(card, words) + words.colon + card.status;
}

function headingOf({ title, code }: Card, { aside }: Words): string {
  return title + aside(code);
}

function commands({ buttons, code }: Card, words: Words, say: (commands: string[]) => string): string {
  const typed = buttons.map(({ action }) => `${words.command[action]} ${code}`);
  return typed.length > 0 ? say(typed) : "";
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
