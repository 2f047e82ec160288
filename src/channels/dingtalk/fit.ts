import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { fenced } from "../../core/markdown.ts";
import { BREAK, defuse, hasAppLink } from "./defuse.ts";

/** In a DingTalk message a newline alone is a space. */
const LINE_BREAK = "  \n  ";

export type Block = { type: string; text: string };

/** Rewrites standard Markdown, block by block, in the part of it that phones show. All of it is defused. */
export function fitMarkdown(markdown: string): Block[] {
  return blocksOf(markdown)
    .filter(({ text }) => text.trim() !== "")
    .map(({ type, text }) => ({ type, text: defuse(text) }));
}

function blocksOf(markdown: string): Block[] {
  try {
    return Lexer.lex(markdown).map((token) => ({ type: token.type, text: block(token) }));
  } catch {
    // Nested too deeply for the lexer's stack.
    return [{ type: "code", text: fenced(markdown) }];
  }
}

function blocks(tokens: Token[], separator: string): string {
  return tokens.map(block).filter(Boolean).join(separator);
}

function block(generic: Token): string {
  const token = generic as MarkedToken;
  switch (token.type) {
    case "heading":
      return `${"#".repeat(token.depth)} ${oneLine(token.tokens)}`;
    case "paragraph":
    case "text":
      return inline(token.tokens ?? [token]).trim();
    case "blockquote":
      return blocks(token.tokens, "\n\n").replace(/^/gm, "> ");
    case "list":
      return token.items.map((item, index) => listItem(token, item, index)).join("\n");
    case "table":
      return table(token);
    case "code":
      return fenced(token.text).replace("\n", `${/^[\w+#-]+/.exec(token.lang ?? "")?.[0] ?? ""}\n`);
    case "html":
      return asText(token.raw.trim());
    case "def":
      // Its links are written out where they are used. A footnote looks the same, and must stay.
      return token.tag.startsWith("^") ? token.raw.trim().replace("]", `]${BREAK}`) : "";
    case "space":
    case "checkbox":
      return "";
    default:
      return token.raw.trim();
  }
}

function listItem(list: Tokens.List, item: Tokens.ListItem, index: number): string {
  const marker = list.ordered ? `${Number(list.start) + index}. ` : "- ";
  const box = item.task ? (item.checked ? "☑ " : "☐ ") : "";
  const text = blocks(item.tokens, item.loose ? "\n\n" : "\n");
  return marker + box + text.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
}

/** A phone may show a table as bars and dashes, so each row becomes an item of a list. */
function table({ header, rows }: Tokens.Table): string {
  const names = header.map((cell) => oneLine(cell.tokens));
  const cells = rows.map((row) => row.map((cell) => oneLine(cell.tokens)));
  if (names.length <= 2 || rows.length === 0) {
    const items = cells.map((row) => `- ${row.filter(Boolean).join(": ")}`);
    return `${names.filter(Boolean).join(" / ")}\n\n${items.join("\n")}`.trim();
  }
  const labelled = (value: string, column: number): string =>
    names[column] ? `${names[column]}: ${value || "–"}` : value;
  return cells.map((row) => `- ${row.map(labelled).filter(Boolean).join(" · ")}`).join("\n");
}

function oneLine(tokens: Token[]): string {
  return inline(tokens).replaceAll(LINE_BREAK, " ").trim();
}

function inline(tokens: Token[]): string {
  return tokens.map(span).join("");
}

function span(generic: Token): string {
  const token = generic as MarkedToken;
  switch (token.type) {
    case "strong":
      return `**${inline(token.tokens)}**`;
    case "em":
      return `*${inline(token.tokens)}*`;
    case "del":
      // One tilde is a range, as in 3~5, far more often than it strikes anything out.
      return token.raw.startsWith("~~") ? `~~${inline(token.tokens)}~~` : `~${inline(token.tokens)}~`;
    case "link":
      return token.raw.startsWith("[") ? link(inline(token.tokens), token.href) : token.text;
    case "image":
      return link(inline(token.tokens), token.href);
    case "br":
      return LINE_BREAK;
    case "html":
      return /^<br\s*\/?>$/i.test(token.raw) ? LINE_BREAK : asText(token.raw);
    case "checkbox":
      return "";
    default:
      return token.raw.replaceAll("\n", LINE_BREAK);
  }
}

function link(label: string, href: string): string {
  if (hasAppLink(href)) return label;
  if (/^(?:https?:\/\/|mailto:)/i.test(href)) {
    const target = href.replace(
      /[\s()<>\\]/g,
      (each) => ({ "(": "%28", ")": "%29" })[each] ?? encodeURI(each),
    );
    return `[${label || target}](${target})`;
  }
  // A path opens nothing from a chat, but may be worth reading.
  return /^[^:&%]+$/.test(href) ? `${label} (${href})` : label;
}

function asText(html: string): string {
  return html.replaceAll("<", `<${BREAK}`).replaceAll("\n", LINE_BREAK);
}
