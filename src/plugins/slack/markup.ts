import { splitMarkdown } from "../../channel-api/split.ts";

/** Slack takes 12,000 characters. The rest is room for defusing a part again once it is cut. */
export const MESSAGE_LIMIT = 11_000;
const NOTIFICATION_LIMIT = 300;
const GAP = "\u200b";

/** Where a zero-width space stops a mention or an image. `<!DOCTYPE`, `<!--` and `<![` are left for code. */
const LIVE_MARKUP =
  /(?:<|&lt;)(?=\\?(?:@|!(?!doctype|--|\[)))|(?<![a-z\d])@(?=(?:here|channel|everyone|group)(?![a-z\d]))|!(?=\[)/gi;
/** Where one stops a link. Slack links bare domains too. */
const LINK_JOINT = /:(?=\/\/)|\](?=[(:])|(?<=[\p{L}\d])\.(?=[a-z]{2})/giu;

export function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** The most that Slack may count for a text: it is not clear which limits are in bytes, or after escaping. */
export function sizeOf(text: string): number {
  return Buffer.byteLength(escapeText(text));
}

/** Markdown that looks the same, but notifies nobody and loads no image. */
export function defuse(markdown: string): string {
  return markdown.replace(LIVE_MARKUP, `$&${GAP}`);
}

/** For calls that take no unfurl flags: a preview fetches the link, and so leaks what it holds. */
export function unlink(text: string): string {
  return text.replace(LINK_JOINT, `$&${GAP}`);
}

/** Text in the making, less its last word: `<!chan` and `nel>` would join on Slack's side. */
export function withoutUnfinishedWord(text: string): string {
  let end = text.length;
  while (end > 0 && /[!-~\ud800-\udbff]/.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** The `text` beside blocks, which only notifications and screen readers show. */
export function notification(text: string): string {
  return escapeText(unlink(defuse(shortened(text, NOTIFICATION_LIMIT))));
}

/** At most `limit` long, with the mark of the cut, which never falls inside a character. */
export function shortened(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** A reply as the Markdown of one or more messages. */
export function replyParts(markdown: string): string[] {
  return splitMarkdown(defuse(markdown), MESSAGE_LIMIT, sizeOf)
    .map(defuse)
    .filter((part) => part.trim());
}

/** Slack's text as people typed it. Mentions of people stay as `<@U1>`, since names need a look-up. */
export function decodeText(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_token, target: string, label?: string) => spell(target, label))
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

function spell(target: string, label: string | undefined): string {
  if (target.startsWith("@")) return `<${target}>`;
  if (target.startsWith("#")) return label ? `#${label}` : target;
  return target.startsWith("!") ? label || `@${target.slice(1)}` : linkText(target, label);
}

/** A link's words, with its address where that says more. */
export function linkText(target: string, label: string | undefined): string {
  if (!target) return label ?? "";
  const bare = target.replace(/^(?:mailto:|tel:|https?:\/\/)/, "");
  if (!label) return target.startsWith("mailto:") ? bare : target;
  return label === bare || label === target ? label : `${label} (${target})`;
}
