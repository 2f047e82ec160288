import type { KnownBlock, PlainTextElement, SectionBlock } from "@slack/web-api";
import type { Card, CardLine } from "../../channel-api/card.ts";
import { splitText } from "../../channel-api/split.ts";
import { notification, shortened, sizeOf } from "./markup.ts";

const SECTION_LIMIT = 2900;
const HEADER_LIMIT = 150;
const SHORT_VALUE = 200;
/** More arguments than these are a list, which shares its blocks. */
const FEW_ARGS = 8;
const LISTED_VALUE = 1000;
/** A longer line wraps. */
const UNWRAPPED = 80;
const BUTTON_LIMIT = 75;
const URL_LIMIT = 3000;
const LINE_BREAK = /[\n\r\u2028\u2029]/;
const NOTIFIED_SUMMARY = 160;
/** The body leaves room on its last message, so that the status can change without moving anything. */
const BODY_ROOM = { size: 9000, blocks: 44 };
const WHOLE_ROOM = { size: 12_000, blocks: 50 };

export type CardMessage = { text: string; blocks: KnownBlock[] };

/** A card as messages, of which the last has the buttons. All of it is plain text, and none is cut. */
export function cardMessages(card: Card): CardMessage[] {
  const pages: KnownBlock[][] = [];
  for (const block of body(card)) place(block, pages, BODY_ROOM);
  for (const block of foot(card)) place(block, pages, WHOLE_ROOM);
  // An approver's notification is all that they know of the request, so it goes on to the facts.
  const gist = `${card.title}: ${shortened(card.summary, NOTIFIED_SUMMARY)}`;
  const text = notification([gist, ...card.facts.map(line)].join("\n"));
  return pages.map((blocks) => ({ text, blocks }));
}

/** The whole card in one run of blocks, however many that takes. */
export function cardBlocks(card: Card): KnownBlock[] {
  return [...body(card), ...foot(card)].filter((block, index, all) => !repeatsRule(block, all[index - 1]));
}

function body({ title, summary, args }: Card): KnownBlock[] {
  return [
    ...heading(title),
    ...plainSections(summary),
    ...(args.length > FEW_ARGS ? list(args) : args.flatMap(argument)),
  ];
}

/** The rule keeps an argument, which the model wrote, from passing for a fact, which code fetched. */
function foot(card: Card): KnownBlock[] {
  const facts = plainSections(card.facts.map(line).join("\n"));
  return [{ type: "divider" }, ...facts, ...status(card), ...buttons(card)];
}

/** The link is a button, since Slack would unfurl a permalink in a text, and so quote the message. */
function status({ status, link }: Card): KnownBlock[] {
  if (!link?.url.startsWith("https://") || link.url.length > URL_LIMIT) return plainSections(status);
  const text = plain(shortened(link.label.trim() || "↗", BUTTON_LIMIT));
  const accessory = { type: "button" as const, action_id: "link", text, url: link.url };
  return plainSections(status.trim() ? status : text.text).map((block, index) =>
    index === 0 ? { ...block, accessory } : block,
  );
}

function line({ label, value }: CardLine): string {
  return `${label}: ${value}`;
}

function repeatsRule(block: KnownBlock, previous: KnownBlock | undefined): boolean {
  return block.type === "divider" && previous?.type === "divider";
}

/** `expand` stops Slack from folding the text behind "See more". */
export function plainSections(text: string): SectionBlock[] {
  return splitText(text, SECTION_LIMIT, sizeOf).map((piece) => ({
    type: "section",
    text: plain(piece),
    expand: true,
  }));
}

export function plain(text: string): PlainTextElement {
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
  if (value.length <= SHORT_VALUE && !LINE_BREAK.test(value)) {
    return plainSections(line({ label, value }));
  }
  return [{ type: "divider" }, ...smallPrint(`${label}:`), ...plainSections(value), { type: "divider" }];
}

/** One paragraph for each entry. A value with a blank line could pass for two, so it stands between rules. */
function list(args: CardLine[]): KnownBlock[] {
  const gap = args.some(({ value }) => value.length > UNWRAPPED || LINE_BREAK.test(value)) ? "\n\n" : "\n";
  const blocks: KnownBlock[] = [];
  let text = "";
  for (const entry of args) {
    const listed = entry.value.length <= LISTED_VALUE && line(entry).split(LINE_BREAK).every(isInked);
    const longer = text ? text + gap + line(entry) : line(entry);
    if (listed && sizeOf(longer) <= SECTION_LIMIT) text = longer;
    else {
      blocks.push(...plainSections(text), ...(listed ? [] : argument(entry)));
      text = listed ? line(entry) : "";
    }
  }
  return [...blocks, ...plainSections(text)];
}

function isInked(text: string): boolean {
  return /[^\s\p{C}\p{M}\p{Default_Ignorable_Code_Point}\u2800]/u.test(text);
}

/** A model writes a question's choices. One that is too long for its button is given whole above it. */
function buttons({ buttons, approvalId }: Card): KnownBlock[] {
  if (buttons.length === 0) return [];
  const cutShort = buttons.map(({ label }) => label).filter((label) => label.length > BUTTON_LIMIT);
  const elements = buttons.map(({ action, label }) => ({
    type: "button" as const,
    action_id: action,
    text: plain(shortened(label.replace(/\s+/g, " ").trim() || "…", BUTTON_LIMIT)),
    value: approvalId,
    style: action === "approve" ? ("primary" as const) : undefined,
  }));
  return [...plainSections(cutShort.join("\n")), { type: "actions", elements }];
}

function place(block: KnownBlock, pages: KnownBlock[][], room: typeof BODY_ROOM): void {
  const page = pages.at(-1);
  if (repeatsRule(block, page?.at(-1))) return;
  const size = [...(page ?? []), block].reduce((sum, each) => sum + sizeOf(textOf(each)), 0);
  if (page && page.length < room.blocks && size <= room.size) page.push(block);
  else pages.push([block]);
}

export function textOf(block: KnownBlock): string {
  if (block.type === "context")
    return block.elements.map((each) => ("text" in each ? each.text : "")).join("");
  return block.type === "section" || block.type === "header" ? (block.text?.text ?? "") : "";
}
