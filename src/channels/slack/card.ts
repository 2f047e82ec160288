import type { KnownBlock, PlainTextElement } from "@slack/web-api";
import type { Card, CardLine } from "../../core/card.ts";
import { splitText } from "../split.ts";
import { notification, sizeOf } from "./markup.ts";

const SECTION_LIMIT = 2900;
const HEADER_LIMIT = 150;
const SHORT_VALUE = 200;
/** The body leaves room on its last message, so that the status can change without moving anything. */
const BODY_ROOM = { size: 9000, blocks: 44 };
const WHOLE_ROOM = { size: 12_000, blocks: 50 };

export type CardMessage = { text: string; blocks: KnownBlock[] };

/** A card as messages, of which the last has the buttons. All of it is plain text, and none is cut. */
export function cardMessages(card: Card): CardMessage[] {
  const body = [...heading(card.title), ...plainSections(card.summary), ...card.args.flatMap(argument)];
  const facts = card.facts.map(({ label, value }) => `${label}: ${value}`).join("\n");
  const foot = [...smallPrint(facts), ...plainSections(card.status), ...buttons(card)];
  const pages: KnownBlock[][] = [];
  for (const block of body) place(block, pages, BODY_ROOM);
  for (const block of foot) place(block, pages, WHOLE_ROOM);
  const text = notification(`${card.title}\n${card.summary}`.trim());
  return pages.map((blocks) => ({ text, blocks }));
}

export function plainSections(text: string): KnownBlock[] {
  return splitText(text, SECTION_LIMIT, sizeOf).map((piece) => ({ type: "section", text: plain(piece) }));
}

function plain(text: string): PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}

function smallPrint(text: string): KnownBlock[] {
  return splitText(text, SECTION_LIMIT, sizeOf).map((piece) => ({
    type: "context",
    elements: [plain(piece)],
  }));
}

function heading(title: string): KnownBlock[] {
  const fits = title.length > 0 && title.length <= HEADER_LIMIT;
  return fits ? [{ type: "header", text: plain(title) }] : plainSections(title);
}

/** A long value stands between rules, so that its lines cannot pass for further arguments. */
function argument({ label, value }: CardLine): KnownBlock[] {
  if (value.length <= SHORT_VALUE && !/[\n\r\u2028\u2029]/.test(value)) {
    return plainSections(`${label}: ${value}`);
  }
  return [{ type: "divider" }, ...smallPrint(`${label}:`), ...plainSections(value), { type: "divider" }];
}

function buttons({ buttons, approvalId }: Card): KnownBlock[] {
  if (buttons.length === 0) return [];
  const elements = buttons.map(({ action, label }) => ({
    type: "button" as const,
    action_id: action,
    text: plain(label),
    value: approvalId,
    style: action === "approve" ? ("primary" as const) : undefined,
  }));
  return [{ type: "actions", elements }];
}

function place(block: KnownBlock, pages: KnownBlock[][], room: typeof BODY_ROOM): void {
  const page = pages.at(-1);
  if (block.type === "divider" && page?.at(-1)?.type === "divider") return;
  const size = [...(page ?? []), block].reduce((sum, each) => sum + sizeOf(textOf(each)), 0);
  if (page && page.length < room.blocks && size <= room.size) page.push(block);
  else pages.push([block]);
}

function textOf(block: KnownBlock): string {
  if (block.type === "context")
    return block.elements.map((each) => ("text" in each ? each.text : "")).join("");
  return block.type === "section" || block.type === "header" ? (block.text?.text ?? "") : "";
}
