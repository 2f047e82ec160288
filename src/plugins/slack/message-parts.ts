import type { Part, Quotation } from "../../parts/part.ts";
import { notRead } from "../../parts/part.ts";
import { blockPart, isRichText } from "./blocks.ts";
import { filePart } from "./file-part.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "./loose.ts";
import { decodeText, linkText } from "./markup.ts";
import type { SlackWording } from "./wording.ts";

// The one parser from a Slack message to parts, whether it is an event, a post or a forward. It never throws.

const MAX_FORWARDS = 4;
const NO_PREVIEW = "[no preview available]";

/** All that a message shows. */
export function messageParts(given: unknown, words: SlackWording, depth = 0): Part[] {
  const message = fieldsOf(given);
  const text = decodeText(stringOf(message.text));
  if (message.user && !message.bot_id)
    return joined([textPart(text), ...partsBesideText(message, words, depth)]);
  const blocks = listOf(message.blocks);
  const shown = [...blocks.map(blockPart), ...attached(message, words, depth)];
  // Beside blocks, `text` is for notifications. It repeats rich text, and often other blocks too.
  const isRepeated = joined(blocks.filter(isRichText).map(blockPart)).length > 0;
  return joined([textPart(isRepeated ? "" : newLines(text, shown)), ...shown]);
}

/** All that a person's message shows but its `text`, which its rich text only repeats. */
export function partsBesideText(message: Fields, words: SlackWording, depth = 0): Part[] {
  const blocks = listOf(message.blocks).filter((block) => !stringOf(message.text) || !isRichText(block));
  return joined([...blocks.map(blockPart), ...attached(message, words, depth)]);
}

/** Who wrote a post. A person is given as a mention, to be named with the others. */
export function authorOf(given: unknown): string {
  const { user, bot_id, bot_profile, username } = fieldsOf(given);
  const app = bot_id ? stringOf(username) || stringOf(fieldsOf(bot_profile).name) : "";
  return app || (user ? `<@${stringOf(user)}>` : stringOf(bot_id));
}

function attached({ attachments, files }: Fields, words: SlackWording, depth: number): Part[] {
  return [
    ...listOf(attachments).flatMap((attachment) => attachmentParts(fieldsOf(attachment), words, depth)),
    ...listOf(files).map((file) => filePart(file, words)),
  ];
}

function attachmentParts(attachment: Fields, words: SlackWording, depth: number): Part[] {
  if (attachment.is_share || attachment.is_msg_unfurl) {
    if (depth < MAX_FORWARDS) return [forwarded(attachment, words, depth + 1)];
    return [notRead(words.forward.label, words.forward.tooDeep)];
  }
  const parts = alertParts(attachment, words);
  const source = decodeText(
    stringOf(attachment.from_url || attachment.original_url || attachment.app_unfurl_url),
  );
  if (!source || parts.length === 0) return parts;
  // A link's preview is the site's words.
  const author = stringOf(attachment.service_name) || (URL.canParse(source) ? new URL(source).host : source);
  return [{ kind: "quotation", author, source, parts }];
}

/** The bot may have no access to the original, so this is the copy that came with the forward. */
function forwarded(attachment: Fields, words: SlackWording, depth: number): Quotation {
  const { author_name, author_subname, author_id, channel_name, from_url, text } = attachment;
  const copies = [
    attachment,
    ...listOf(attachment.message_blocks).map((each) => fieldsOf(fieldsOf(each).message)),
  ];
  const first = (key: string): unknown[] =>
    listOf(copies.find((copy) => listOf(copy[key]).length > 0)?.[key]);
  // A forwarded alert keeps its title and fields on the attachment itself.
  const { pretext, title, title_link, fields } = attachment;
  const attachments = [{ pretext, title, title_link, fields }, ...first("attachments")];
  const parts = messageParts(
    { text, blocks: first("blocks"), files: first("files"), attachments },
    words,
    depth,
  );
  const source = [stringOf(channel_name) && `#${stringOf(channel_name)}`, decodeText(stringOf(from_url))];
  return {
    kind: "quotation",
    author: stringOf(author_name) || stringOf(author_subname) || authorOf({ user: author_id }) || "?",
    source: source.filter(Boolean).join(" ") || undefined,
    parts: parts.length > 0 ? parts : fallbackOf(attachment),
  };
}

function alertParts(attachment: Fields, words: SlackWording): Part[] {
  const said = (value: unknown): string => decodeText(stringOf(value));
  const title = said(attachment.title);
  const lines = [
    said(attachment.pretext),
    said(attachment.author_name),
    title && linkText(said(attachment.title_link), title),
    said(attachment.text),
    ...listOf(attachment.fields)
      .map(fieldsOf)
      .map(({ title, value }) =>
        [said(title), typeof value === "number" ? `${value}` : said(value)].filter(Boolean).join(": "),
      ),
  ];
  const blocks = [...listOf(attachment.blocks), { type: "actions", elements: attachment.actions }].map(
    blockPart,
  );
  const body = joined([textPart(newLines(lines.filter(Boolean).join("\n"), blocks)), ...blocks]);
  return joined([
    ...(body.length > 0 ? body : fallbackOf(attachment)),
    textPart(said(attachment.footer)),
    ...listOf(attachment.files).map((file) => filePart(file, words)),
  ]);
}

function fallbackOf({ fallback }: Fields): Part[] {
  return joined([textPart(fallback === NO_PREVIEW ? "" : decodeText(stringOf(fallback)))]);
}

/** The lines of a text that these parts do not say already, in the same words. */
function newLines(text: string, parts: Part[]): string {
  const gist = (words: string): string => ` ${words.replace(/[\s*_~`:]+/g, " ").trim()} `;
  const said = gist(parts.map((part) => (part.kind === "text" ? part.text : "")).join(" "));
  return text
    .split("\n")
    .filter((line) => !gist(line).trim() || !said.includes(gist(line)))
    .join("\n");
}

function textPart(text: string): Part {
  return { kind: "text", text: text.trim() };
}

/** Drops what is empty, and makes one of each run of texts. */
function joined(parts: Part[]): Part[] {
  const kept: Part[] = [];
  for (const part of parts) {
    const last = kept.at(-1);
    if ((part.kind === "text" && !part.text) || (part.kind === "table" && part.rows.length === 0)) continue;
    if (part.kind === "text" && last?.kind === "text")
      kept[kept.length - 1] = textPart(`${last.text}\n${part.text}`);
    else kept.push(part);
  }
  return kept;
}
