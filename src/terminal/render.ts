import { styleText } from "node:util";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { Card, CardLine } from "../channel-api/card.ts";

export type Paint = (style: "bold" | "dim" | "italic" | "cyan" | "yellow", text: string) => string;

export function painter(colours: boolean): Paint {
  return colours ? (style, text) => styleText(style, text) : (_, text) => text;
}

/** Shows control characters instead of obeying them, so that no text can redraw the screen. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function renderCard(card: Card, paint: Paint): string {
  const line = ({ label, value }: CardLine): string =>
    `  ${paint("dim", `${inert(label).replaceAll("\n", " ")}:`)} ${inert(value).replaceAll("\n", "\n    ")}`;
  const facts = card.facts.map(({ label, value }) => `${label}: ${value}`).join(" · ");
  return [paint("bold", card.title), inert(card.summary), ...card.args.map(line), paint("dim", inert(facts))]
    .concat(card.kind === "question" ? inert(card.status) : [])
    .join("\n")
    .replace(/^/gm, paint("yellow", "│ "));
}

export function renderMarkdown(markdown: string, paint: Paint): string {
  const blocks = (tokens: Token[], gap: string): string => tokens.map(render).filter(Boolean).join(gap);
  const inline = (tokens: Token[]): string => blocks(tokens, "");
  const item = (list: Tokens.List, index: number): string => {
    const marker = list.ordered ? `${Number(list.start) + index}. ` : "• ";
    return (
      marker +
      blocks(list.items[index]?.tokens ?? [], "\n").replaceAll("\n", `\n${" ".repeat(marker.length)}`)
    );
  };

  function render(any: Token): string {
    const token = any as MarkedToken;
    switch (token.type) {
      case "heading":
      case "strong":
        return paint("bold", inline(token.tokens));
      case "em":
        return paint("italic", inline(token.tokens));
      case "paragraph":
        return inline(token.tokens);
      case "text":
        return token.tokens ? inline(token.tokens) : token.text;
      case "escape":
        return token.text;
      case "codespan":
        return paint("cyan", token.text);
      case "code":
        return token.text.replace(/^/gm, "  ");
      case "link":
        return token.href.endsWith(token.text) ? token.text : `${inline(token.tokens)} (${token.href})`;
      case "list":
        return token.items.map((_, index) => item(token, index)).join("\n");
      case "blockquote":
        return blocks(token.tokens, "\n").replace(/^/gm, "> ");
      case "br":
        return "\n";
      case "space":
        return "";
      default:
        return token.raw.trimEnd();
    }
  }
  return blocks(Lexer.lex(inert(markdown)), "\n\n");
}
