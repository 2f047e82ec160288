import { z } from "zod";
import type { Attachment, Part } from "../../parts/part.ts";
import { notRead } from "../../parts/part.ts";
import { objectIn } from "./api.ts";
import { list, nested, text, trimmed } from "./fields.ts";
import type { Words } from "./wording.ts";

/** Of one message's records, however they nest. */
const MOST_ENTRIES = 200;
const DEEPEST_RECORD = 3;
const DEEPEST_CARD = 8;
/** What an encrypted chat gives in place of the words. */
const CIPHER = /^[A-Za-z0-9+/=\r\n]+(?:\|\|\d+){3}$/;

const item = nested(z.object({ text, content: text, type: text, msgType: text, downloadCode: text }));
const cardNode = nested(z.object({ value: text, children: list }));

/** The fields of every type of message. They are named alike at the top, in a quote and in a record. */
const fields = z.object({
  text,
  content: text,
  title: text,
  recognition: text,
  fileName: text,
  downloadCode: text,
  biz_custom_action_url: text,
  richText: list.transform((items) => items.map((each) => item.parse(each))),
  cardContent: list,
  summary: z.unknown().optional(),
  chatRecord: list,
  records: list,
  messages: list,
});
type Fields = z.output<typeof fields>;

/** A quoted message, or one of a record. */
export const embedded = nested(
  z.object({
    msgType: text,
    msgtype: text,
    senderId: text,
    senderNick: text,
    senderName: text,
    content: z.unknown().optional(),
  }),
);
export type Embedded = z.output<typeof embedded>;

export function fieldsOf(content: unknown): Fields {
  return fields.parse(objectIn(content) ?? { text: content });
}

/** Turns what one message quotes, forwards or attaches into parts. */
export class ContentReader {
  readonly #words: Words;
  #room = MOST_ENTRIES;

  constructor(words: Words) {
    this.#words = words;
  }

  ofEmbedded({ msgType, msgtype, content }: Embedded, depth = 0): Part[] {
    return this.of(msgType || msgtype, content, depth);
  }

  /** Never empty: what cannot be read is a part with its `problem`. */
  of(type: string, content: unknown, depth = 0): Part[] {
    // Words that happen to be JSON, such as a line of a log, are words all the same.
    const isBare = type === "text" && typeof content === "string" && !content.startsWith('{"text":');
    const parts = this.#known(type, fieldsOf(isBare ? { text: content } : content), depth);
    return parts.length > 0 ? parts : [notRead("message", this.#words.unread.withheld)];
  }

  /** The pictures and files among rich text. */
  attachedTo({ type, msgType, downloadCode }: Fields["richText"][number]): Part[] {
    if ((type || msgType) === "picture") return [this.#attachment("image", downloadCode)];
    return downloadCode ? [this.#attachment("file", downloadCode)] : [];
  }

  #known(type: string, content: Fields, depth: number): Part[] {
    const why = this.#words.unread;
    const { downloadCode, fileName, title, biz_custom_action_url: address } = content;
    if (type === "chatRecord") return this.#record(content, depth);
    if (type === "picture") return [this.#attachment("image", downloadCode)];
    if (type === "video") return [notRead("video", why.video, fileName)];
    if (type === "audio")
      return content.recognition.trim() ? this.#said(content.recognition) : [notRead("audio", why.unheard)];
    if (type === "file" || downloadCode) return [this.#attachment("file", downloadCode, fileName)];
    const rich = content.richText.map((each) => each.text || each.content).join("");
    const body = [content.text || content.content, rich, ...wordsOnCard(content.cardContent)].filter(Boolean);
    if (address && body.length === 0) return [notRead("document", why.document, title)];
    return [
      ...this.#said([title, ...body].filter(Boolean).join("\n")),
      ...content.richText.flatMap((each) => this.attachedTo(each)),
    ];
  }

  #said(said: string): Part[] {
    const words = trimmed(said);
    if (CIPHER.test(words)) return [notRead("message", this.#words.unread.encrypted)];
    return words ? [{ kind: "text", text: words }] : [];
  }

  #attachment(kind: Attachment["kind"], downloadCode: string, name = ""): Attachment {
    const way = downloadCode ? { handle: { downloadCode } } : { problem: this.#words.unread.noCode };
    return { kind, ...(name && { name }), ...way };
  }

  #record({ title, summary, chatRecord, records, messages }: Fields, depth: number): Part[] {
    const { someone, record, unread: why } = this.#words;
    if (depth >= DEEPEST_RECORD) return [notRead("record", why.tooDeep, title)];
    const lines = linesOf(summary);
    const whole = [chatRecord, records, messages].find((entries) => entries.length > 0);
    const all = whole ?? lines.map(({ said }) => ({ msgType: "text", content: { text: said } }));
    const entries = all.slice(0, this.#room).map((entry) => embedded.parse(entry));
    this.#room -= entries.length;

    // A summary may stop after a few lines, so a name found there also serves its owner's later messages.
    const names = new Map<string, string>();
    const quotations = entries.map((entry, at): Part => {
      const author = entry.senderName || entry.senderNick || lines[at]?.name || names.get(entry.senderId);
      if (author && entry.senderId) names.set(entry.senderId, author);
      const parts = this.ofEmbedded(entry, depth + 1);
      return { kind: "quotation", author: author || someone, source: title || record, parts };
    });
    const leftOut = all.length - entries.length;
    const problem = leftOut > 0 ? why.tooLong(leftOut) : !whole && why.onlySummary;
    return problem ? [notRead("record", problem, title), ...quotations] : quotations;
  }
}

/** A summary has a line such as `Lin:db is down` for each message. */
function linesOf(summary: unknown): { name: string; said: string }[] {
  const listed = list.parse(summary);
  const isList = listed.length > 0 || summary === "[]";
  const lines = isList ? listed.map((line) => text.parse(line)) : text.parse(summary).match(/.+/g);
  return (lines ?? []).map((line) => {
    const [head = "", name = ""] = /^([^:：\n]{1,64})[:：]/.exec(line) ?? [];
    return { name: name.trim(), said: line.slice(head.length) };
  });
}

function wordsOnCard(nodes: unknown[], depth = 0): string[] {
  if (depth > DEEPEST_CARD) return [];
  return nodes.flatMap((node) => {
    const { value, children } = cardNode.parse(node);
    return [value, ...wordsOnCard(children, depth + 1)];
  });
}
