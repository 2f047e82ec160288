import { Marked } from "marked";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " ", colon: ":" };
const markdown = new Marked();

const decode = (html: string) =>
  html.replace(/&(?:#(\d+)|#x([\da-f]+)|(\w+));/gi, (whole, decimal, hex, name) =>
    name ? (ENTITIES[name] ?? whole) : String.fromCodePoint(decimal ? +decimal : Number.parseInt(hex, 16)),
  );

/** What a reader gets from Markdown: its words, where its links and images lead, and whom its tags mention. */
export function render(source: string) {
  const html = markdown.parse(source, { async: false });
  const all = (pattern: RegExp) => [...html.matchAll(pattern)].map((match) => decode(match[1]!));
  const words = decode(html.replace(/<br\s*\/?>\n?/g, "\n").replace(/<[^>]*>/g, ""));
  return {
    words,
    links: all(/<a\b[^>]*\bhref\s*=\s*["']?([^"'>]*)/gi),
    images: all(/<img\b[^>]*\bsrc\s*=\s*["']?([^"'>]*)/gi),
    mentions: all(/<a\b[^>]*\batId\s*=\s*["']?([^"'>\s]*)/gi),
  };
}

export const visible = (source: string) =>
  render(source)
    .words.replace(/[\u200b\u2060]/g, "")
    .trim();

/** Links that act as their reader. Clients also make links of bare addresses, and phones ignore fences. */
export function actionLinksIn(source: string, plain = false) {
  const { words, links } = plain ? { words: source, links: [] } : render(source);
  return [
    ...links.filter((link) => /^(dtmd|dingtalk):/i.test(link.replace(/\s/g, ""))),
    ...(words.match(/(?:dtmd|dingtalk):\/\/\S*/gi) ?? []),
  ];
}
