import { attachmentsIn, everyPart } from "../../parts/attachments.ts";
import { sizeOf } from "../../parts/fit.ts";
import { newestWithin, plainText, postLine } from "../../parts/for-model.ts";
import { type Part, type Post, partsOf, quotationOf, type Table } from "../../parts/part.ts";
import { clip } from "../../text/clip.ts";
import { type Concealing, conceal, concealRows, concealText } from "../../tools/conceal.ts";
import type { Body, Shelf } from "./shelf.ts";

const BEGINNING_CHARS = 2_000;
const POST_CHARS = 4_000;
const FIRST_ROWS = 5;
const CELL_CHARS = 100;
/** More parts than this, as in a forwarded chat, are stored as one text. It also bounds what follows a beginning. */
const MOST_APART = 12;

/** Stores what came with a message, and leaves in its place as much as a prompt has room for. */
export class Abridger {
  /** What the model will see only the beginning of, by its name for people, with the ids that hold it. */
  readonly shortened = new Map<string, string[]>();
  #count = 0;

  /** @param room The characters that a message's parts may take. */
  constructor(
    private readonly shelf: Pick<Shelf, "keep">,
    private readonly how: Concealing,
    private readonly room: number,
  ) {}

  /** Stores every file and table, however small, so that code can query it and later messages can reach it. */
  async stored(parts: readonly Part[], name: string, isMasked = false): Promise<Part[]> {
    const kept: Part[] = [];
    for (const part of parts) {
      let next = part;
      if (part.kind === "table") {
        const rows = isMasked ? part.rows : await concealRows(part.rows, this.how);
        const stored = await this.#keep([name, part.name].filter(Boolean).join(": "), {
          rows,
          cut: part.cut,
        });
        next = { ...part, stored, ...(sizeOf([part]) > this.room && { rows }) };
      } else if (part.kind === "quotation")
        next = { ...part, parts: await this.stored(part.parts, name, isMasked) };
      else if (part.kind !== "text" && part.parts) {
        const own = part.name ?? name;
        const hasProse = part.parts.some(({ kind }) => kind !== "table");
        const stored = hasProse ? await this.#keep(own, plainText(part.parts)) : undefined;
        next = { ...part, stored, parts: await this.stored(part.parts, own, true) };
      }
      // A file's own tables are shortened with it, under its name.
      const isLarge =
        !isMasked && part.kind !== "text" && part.kind !== "quotation" && sizeOf([next]) > this.room;
      kept.push(isLarge ? await this.#shorten(next, name) : next);
    }
    return kept;
  }

  /** The smallest parts stay whole while there is room. */
  async fitted(parts: readonly Part[], name: string, room = this.room): Promise<Part[]> {
    if (sizeOf(parts) <= room) return [...parts];
    if (parts.length > MOST_APART) return this.#beginningOf(parts, name, room / 2);
    const size = (part: Part): number => sizeOf([part]);
    let left = room;
    const whole = parts
      .toSorted((a, b) => size(a) - size(b))
      .filter((part) => {
        left -= size(part);
        return left >= 0 || size(part) <= BEGINNING_CHARS;
      });
    const kept: Part[] = [];
    for (const part of parts) kept.push(whole.includes(part) ? part : await this.#shorten(part, name));
    return kept;
  }

  /** Of a thread that is longer than `chars`, its first post and its newest ones stay. */
  async thread(posts: readonly Post[], name: string, chars: number): Promise<Post[]> {
    const short: Post[] = [];
    for (const post of posts)
      short.push({ ...post, parts: await this.fitted(partsOf(post), name, POST_CHARS) });
    const lines = short.map(postLine);
    const [first] = short;
    // A past message is given half of the room, so even a thread that fits now may not fit later.
    if (!first || newestWithin(lines, chars / 2).length === lines.length) return short;
    const stored = await this.#keep(name, await concealText(plainText(posts.map(quotationOf)), this.how));
    if (newestWithin(lines, chars).length === lines.length) return short;
    this.#note(name, [stored]);
    const { length: shown } = newestWithin(lines.slice(1), chars - JSON.stringify(lines[0]).length - 500);
    const text = `[Posts 2 to ${posts.length - shown} of ${posts.length} are left out here. The stored text has one post on each line.]`;
    const gap: Post = { key: "", author: "Deskhand", parts: [{ kind: "text", text, stored }] };
    return [first, gap, ...short.slice(short.length - shown)];
  }

  async #shorten(part: Part, name: string): Promise<Part> {
    if (part.kind === "table") return this.#firstRowsOf(part, name);
    if (part.kind === "text") return (await this.#beginningOf([part], name, BEGINNING_CHARS))[0] ?? part;
    if (!part.parts) return part;
    if (part.kind === "quotation")
      return { ...part, parts: await this.#beginningOf(part.parts, name, BEGINNING_CHARS) };
    // It has been shortened already.
    if (part.parts.some((inner) => inner.kind === "text" && inner.stored)) return part;
    return {
      ...part,
      parts: await this.#beginningOf(part.parts, part.name ?? name, BEGINNING_CHARS, part.stored),
    };
  }

  /** @param known The id of their text, if they are a file's content and so are masked and stored. */
  async #beginningOf(parts: readonly Part[], name: string, chars: number, known?: string): Promise<Part[]> {
    const tables = everyPart(parts).filter((part) => part.kind === "table");
    const others = [
      ...tables.slice(0, MOST_APART).map((table) => this.#firstRowsOf(table, name)),
      // The model must still get each picture, and learn of each file.
      ...attachmentsIn(parts).map(({ parts: _, ...attachment }) => attachment),
    ];
    if (parts.every(({ kind }) => kind === "table")) {
      this.#note(
        name,
        tables.slice(MOST_APART).flatMap(({ stored }) => stored ?? []),
      );
      return others;
    }
    const whole = known ? plainText(parts) : await concealText(plainText(parts), this.how);
    const stored = known ?? (await this.#keep(name, whole));
    const text = whole.slice(0, chars).toWellFormed();
    if (text.length < whole.length) this.#note(name, [stored]);
    return [{ kind: "text", text, cut: whole.length - text.length, stored }, ...others];
  }

  #firstRowsOf(table: Table, name: string): Table {
    const [headings = [], ...body] = table.rows;
    const first = body.slice(0, FIRST_ROWS).map((row) => row.map((cell) => clip(cell, CELL_CHARS)));
    const shown = {
      ...table,
      rows: [headings, ...first],
      cut: (table.cut ?? 0) + body.length - first.length,
    };
    if (table.stored && sizeOf([shown]) < sizeOf([table])) this.#note(name, [table.stored]);
    return shown;
  }

  #keep(name: string, body: Body): Promise<string> {
    return this.shelf.keep(`part ${this.#count++}`, conceal(name, this.how), body);
  }

  #note(name: string, ids: string[]): void {
    if (ids.length > 0) this.shortened.set(name, [...(this.shortened.get(name) ?? []), ...ids]);
  }
}
