import { Lexer } from "marked";
import { splitMarkdown, splitText } from "../../channel-api/split.ts";
import { plain } from "../../text/markdown.ts";
import { defuse } from "./defuse.ts";
import { type Block, fitMarkdown } from "./fit.ts";

/** Bytes of JSON. With its title, a message stays within the robot API's 15,000. */
const MESSAGE_LIMIT = 14_600;
const TITLE_LIMIT = 40;
/** The bytes in one parameter of a card. */
export const PARAM_LIMIT = 1000;

export type Message = { kind: "text"; content: string } | { kind: "markdown"; title: string; text: string };

export function bytesOf(text: string): number {
  return Buffer.byteLength(text);
}

/** Its bytes inside JSON. */
export function sizeOf(text: string): number {
  return bytesOf(JSON.stringify(text)) - 2;
}

/** Plain text, which DingTalk shows character for character. */
export function textMessages(text: string): Message[] {
  return splitText(defuse(text), MESSAGE_LIMIT, sizeOf)
    .filter((content) => content.trim() !== "")
    .map((content) => ({ kind: "text", content }));
}

export function replyMessages(markdown: string): Message[] {
  return markdownMessages(fitMarkdown(markdown));
}

/** Markdown can show an uploaded image. Unlike an image message, it has room for a caption and may go by the webhook. */
export function pictureMessage(mediaId: string, caption: string): Message {
  const words = fitMarkdown(plain(caption)).map(({ text }) => text);
  return { kind: "markdown", title: titleOf(caption), text: [`![](${mediaId})`, ...words].join("\n\n") };
}

/** Divides a reply between a card, which holds little, and messages after it. The head may be empty. */
export function divideReply(markdown: string): { head: string; rest: Message[] } {
  const blocks = withShortOpening(fitMarkdown(markdown));
  let count = 0;
  while (count < blocks.length && bytesOf(forCard(blocks.slice(0, count + 1))) <= PARAM_LIMIT) count++;
  // A heading goes with what it heads.
  if (count > 1 && count < blocks.length && blocks[count - 1]?.type === "heading") count--;
  return { head: forCard(blocks.slice(0, count)), rest: markdownMessages(blocks.slice(count)) };
}

/** Cuts a first block that no card could hold, unless it has code or no safe place to cut. */
function withShortOpening(blocks: Block[]): Block[] {
  const [first, ...others] = blocks;
  if (!first || hasCode(first) || bytesOf(forCard([first])) <= PARAM_LIMIT) return blocks;
  const cuts = safeCuts(first.text);
  const cut = cuts.findLast((at) => first.text[at - 1] === "\n") ?? cuts.at(-1);
  if (!cut) return blocks;
  const halves = [first.text.slice(0, cut).trimEnd(), first.text.slice(cut)];
  return [...halves.map((text) => ({ ...first, text })), ...others];
}

/** The ends of words, clauses and lines that a card has room for, outside links, addresses, code and emphasis. */
function safeCuts(text: string): number[] {
  const cuts: number[] = [];
  let start = 0;
  for (const { type, raw } of Lexer.lexInline(text)) {
    if (start > PARAM_LIMIT) break;
    if (type === "text" || type === "br") {
      for (const { index } of raw.slice(0, PARAM_LIMIT).matchAll(/[\s。，、；！？]/g))
        cuts.push(start + index + 1);
    }
    start += raw.length;
  }
  return cuts.filter((cut) => {
    const head = text.slice(0, cut);
    // Beside Chinese punctuation the lexer sees no bold, where DingTalk may.
    const inBold = head.split("**").length % 2 === 0;
    const onlyMarker = /(?:^|\n)[\s>#-]*(?:\d+\.)? $/.test(head);
    return bytesOf(head) <= PARAM_LIMIT && !inBold && !onlyMarker;
  });
}

function hasCode({ text }: Block): boolean {
  return text.includes("```");
}

/** A card breaks lines in its own way. */
function forCard(blocks: Block[]): string {
  return blocks
    .map((block) => (hasCode(block) ? block.text : block.text.replace(/ {2}\n[> ]*/g, "<br>")))
    .join("\n\n");
}

function markdownMessages(blocks: Block[]): Message[] {
  return splitMarkdown(blocks.map(({ text }) => text).join("\n\n"), MESSAGE_LIMIT, sizeOf)
    .filter((text) => text.trim() !== "")
    .map((text) => ({ kind: "markdown", title: titleOf(text), text }));
}

/** What the notification and the list of chats show. */
function titleOf(markdown: string): string {
  const line = markdown.split("\n").find((each) => /[\p{L}\p{N}]/u.test(each) && !each.startsWith("```"));
  const bare = (line ?? "").replace(/\]\([^)]*\)|^[#>\s-]+|[*`\\[\]]/g, "").trim();
  // Taking marks out may have joined what they kept apart.
  return defuse([...bare].slice(0, TITLE_LIMIT).join("")) || "Deskhand";
}
