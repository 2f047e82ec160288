import type { Part, Table } from "../../parts/part.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "./loose.ts";
import { decodeText, linkText } from "./markup.ts";

/** Slack's own blocks nest five deep. */
const MAX_DEPTH = 12;
/** Where a block or an element keeps words, in reading order. Those of a type that we do not know are found too. */
const WORDY =
  "title subtitle label text body description details output fields elements child_blocks blocks tasks actions accessory".split(
    " ",
  );

/** What a block shows. Mentions of people stay as `<@U1>`. */
export function blockPart(given: unknown): Part {
  const block = fieldsOf(given);
  return Array.isArray(block.rows) ? tableOf(block.rows) : { kind: "text", text: wordsOf(block, 0).trim() };
}

export function isRichText(block: unknown): boolean {
  return fieldsOf(block).type === "rich_text";
}

function tableOf(rows: unknown[]): Table {
  const cellText = (given: unknown): string => {
    const { value } = fieldsOf(given);
    // A number's text may be rounded, or grouped as its author's locale does.
    const shown = wordsOf(given, 1).trim();
    return typeof value === "number" && /^[-\d\s.,']*$/.test(shown) && !/^0\d|^\d{16}/.test(shown)
      ? String(value)
      : shown;
  };
  const cells = rows.map((row) => listOf(row).map(cellText));
  const width = cells.reduce((widest, row) => Math.max(widest, row.length), 0);
  return { kind: "table", rows: cells.map((row) => [...row, ...Array(width - row.length).fill("")]) };
}

function wordsOf(given: unknown, depth: number): string {
  if (typeof given === "string") return given;
  if (depth > MAX_DEPTH) return "…";
  const node = fieldsOf(given);
  const inside = (value: unknown): string[] =>
    (Array.isArray(value) ? value : [value ?? ""]).map((each) => wordsOf(each, depth + 1));
  switch (node.type) {
    case "mrkdwn":
      return decodeText(stringOf(node.text));
    case "rich_text_section":
      return inside(node.elements).join("");
    case "rich_text_quote":
      return inside(node.elements).join("").replace(/^/gm, "> ");
    case "rich_text_preformatted":
      return `\`\`\`\n${inside(node.elements).join("")}\n\`\`\``;
    case "rich_text_list":
      return inside(node.elements)
        .map((item, index) => `${bulletOf(node, index)} ${item}`)
        .join("\n");
    case "context":
    case "actions":
      return inside(node.elements).filter(Boolean).join(" · ");
    case "button":
      return `[${linkText(stringOf(node.url), inside(node.text).join(""))}]`;
    case "image":
      return `[image: ${inside(node.title).join("") || stringOf(node.alt_text)}]`;
    default:
      return (
        leafText(node) ??
        WORDY.flatMap((key) => inside(node[key]))
          .filter(Boolean)
          .join("\n")
      );
  }
}

function bulletOf({ style, indent, offset }: Fields, index: number): string {
  const margin = "  ".repeat(typeof indent === "number" && indent > 0 ? Math.min(indent, 8) : 0);
  return margin + (style === "ordered" ? `${(typeof offset === "number" ? offset : 0) + index + 1}.` : "•");
}

function leafText(leaf: Fields): string | undefined {
  const text = stringOf(leaf.text);
  switch (leaf.type) {
    case "text":
      // Of the styles, only this one changes what is meant.
      return fieldsOf(leaf.style).strike ? `~${text}~` : text;
    case "link":
    case "message_mention":
      return linkText(stringOf(leaf.url), text);
    case "user":
      return `<@${stringOf(leaf.user_id)}>`;
    case "channel":
      return `#${stringOf(leaf.channel_id)}`;
    case "usergroup":
      return `@${stringOf(leaf.usergroup_id)}`;
    case "broadcast":
      return `@${stringOf(leaf.range)}`;
    case "emoji":
      return `:${stringOf(leaf.name)}:`;
    case "date":
      return stringOf(leaf.fallback);
    default:
      return undefined;
  }
}
