import type { JsonObject } from "../json/json.ts";
import { everyPart, withoutHandles } from "./attachments.ts";

/** One piece of a message, a post or a tool's result. */
export type Part = Text | Quotation | Table | Attachment;

/** `cut` counts the characters that were left out after it. On any part, `stored` is the id that the engine keeps it whole under. */
export type Text = { kind: "text"; text: string; cut?: number; stored?: string };

/** Someone's words from elsewhere: a quoted or forwarded message. `source` says where they were said. */
export type Quotation = { kind: "quotation"; author: string; source?: string; parts: Part[] };

/** The first row holds the headings. `cut` counts the rows that were left out. */
export type Table = { kind: "table"; name?: string; rows: string[][]; cut?: number; stored?: string };

/** Holds no bytes. A picture's are stored apart. */
export type Attachment = {
  kind: "file" | "image";
  /** A better word for it than its kind, such as "audio". */
  label?: string;
  name?: string;
  mediaType?: string;
  /** Where it is kept. Models and people see this, so it must grant no access. */
  source?: string;
  /** In bytes, where the platform says so. */
  size?: number;
  /** What its channel's `download` needs. Nobody else reads it, and it is kept only until then. */
  handle?: JsonObject;
  /** Why it was not read, or not wholly, and what to do: a sentence for people, in the bot's language. */
  problem?: string;
  /** What it holds. Absent when it could not be read. */
  parts?: Part[];
  stored?: string;
};

/** A list of parts, whose opening text may be given as a plain string. */
export type Said = { text?: string; parts?: Part[] };

/** Something said in a conversation by anyone but this bot. */
export type Post = Said & {
  /** The `key` that it has, or would have, as an incoming message. */
  key: string;
  author: string;
};

/** A message to the bot, with the thread that it came in. */
export type Asked = { text: string; parts: Part[]; earlier: Post[] };

export function partsOf({ text, parts = [] }: Said): Part[] {
  return text ? [{ kind: "text", text }, ...parts] : parts;
}

export function quotationOf(post: Post): Quotation {
  return { kind: "quotation", author: post.author, parts: partsOf(post) };
}

/** All that came with a message but what its author typed. */
export function contextOf({ earlier, parts }: Omit<Asked, "text">): Part[] {
  return withoutHandles([...earlier.map(quotationOf), ...parts]);
}

/** Stands for something that was left out, such as "audio". The person is told `problem`, whatever the model says. */
export function notRead(label: string, problem: string, name = ""): Attachment {
  return { kind: "file", label, ...(name && { name }), problem };
}

export function isUnread(part: Part): boolean {
  return (part.kind === "file" || part.kind === "image") && !part.parts && !part.stored;
}

/** Whether a message is only files and pictures that could not be read. */
export function isUnreadable({ text, parts }: Omit<Asked, "earlier">): boolean {
  return text.trim() === "" && parts.length > 0 && parts.every(isUnread);
}

export function authorsIn(parts: readonly Part[]): string[] {
  return everyPart(parts).flatMap((part) => (part.kind === "quotation" ? part.author : []));
}
