import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { fenced } from "../../text/markdown.ts";
import { BREAK, defuse, hasAppLink } from "./defuse.ts";
import { punctuationOf } from "./wording.ts";

/** In a DingTalk message a newline alone is a space. */
const LINE_BREAK = "  \n  ";

export type Block = { type: string; text: string };

/** `[ERROR]: timeout` is a link definition, which shows nothing. In a chat it is far more often a log line. */
class WithoutDefinitions extends Tokenizer {
  override def(): undefined {
    return undefined;
  }
}

/** Rewrites standard Markdown, block by block, in the part of it that phones show. All of it is defused. */
export function fitMarkdown(markdown: string): Block[] {
  return blocksOf(markdown)
    .filter(({ text }) => text.trim() !== "")
    .map(({ type, text }) => ({ type, text: defuse(text) }));
}

function blocksOf(markdown: string): Block[] {
  try {
    const tokens = Lexer.lex(markdown, { gfm: true, tokenizer: new WithoutDefinitions() });
    return tokens.map((token) => ({ type: token.type, text: block(token) }));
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
function table({ header, rows, raw }: Tokens.Table): string {
  // The lexer drops the cells of a row that is wider than the header.
  const widths = raw.split("\n").map((row) => row.replace(/\\.|^\s*\||\|\s*$/g, "").split("|").length);
  if (widths.some((width) => width > header.length)) return fenced(raw.trim());
  const names = header.map((cell) => oneLine(cell.tokens));
  const cells = rows.map((row) => row.map((cell) => oneLine(cell.tokens) || "–"));
  const { colon } = punctuationOf(names.join(""));
  const asItems = (items: string[]): string => items.map((item) => `- ${undefining(item)}`).join("\n");
  if (names.length <= 2 || rows.length === 0) {
    return `${names.filter(Boolean).join(" / ")}\n\n${asItems(cells.map((row) => row.join(colon)))}`.trim();
  }
  const labelled = (value: string, column: number): string =>
    names[column] ? names[column] + colon + value : value;
  return asItems(cells.map((row) => row.map(labelled).join(" · ")));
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
      return token.raw.startsWith("[") ? link(token) : token.text;
    case "image":
      return link(token);
    case "br":
      return LINE_BREAK;
    case "html":
      return /^<br\s*\/?>$/i.test(token.raw) ? LINE_BREAK : asText(token.raw);
    case "checkbox":
      return "";
    default:
      return (token.type === "codespan" ? token.raw : undefining(token.raw)).replaceAll("\n", LINE_BREAK);
  }
}

function link({ tokens, href, title }: Tokens.Link | Tokens.Image): string {
  const label = inline(tokens);
  const { aside } = punctuationOf(label);
  const note = title ? aside(codeSpan(title)) : "";
  if (hasAppLink(href) || !/^(?:https?:\/\/|mailto:)/i.test(href)) {
    // It must not be followed from a chat, but may be worth reading.
    return (label && href ? label + aside(codeSpan(href)) : label || codeSpan(href)) + note;
  }
  const target = linkTarget(href);
  return `[${label || target}](${target})${note}`;
}

export function linkTarget(url: string): string {
  return url.replace(/[\s()<>\\]/g, (each) => ({ "(": "%28", ")": "%29" })[each] ?? encodeURI(each));
}

function codeSpan(text: string): string {
  return text && `\`${text.replaceAll("`", "%60").replace(/\s+/g, " ")}\``;
}

/** Keeps DingTalk, too, from taking a line for a link definition. */
function undefining(text: string): string {
  return text.replaceAll("]:", `]${BREAK}:`);
}

function asText(html: string): string {
  return undefining(html).replaceAll("<", `<${BREAK}`).replaceAll("\n", LINE_BREAK);
}
