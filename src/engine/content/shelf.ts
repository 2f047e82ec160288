import type { Table } from "../../parts/part.ts";
import { contentsFor, idFor, loadContent, storeContent } from "../../store/contents.ts";
import type { Db } from "../../store/database.ts";
import { HISTORY_RUNS } from "../../store/load-runs.ts";
import type { Stored } from "../../store/records/content.ts";
import type { Run } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";

const NAME_CHARS = 120;

type Entry = Stored & { runId: string };

/** Bytes are a picture's. Anything else must be masked already. */
export type Body = string | Pick<Table, "rows" | "cut"> | Uint8Array;

/** The stored content that one run may use. An id that it does not list reaches nothing. */
export class Shelf {
  #listing: Promise<Entry[]> | undefined;
  readonly #kept = new Map<string, Entry>();
  #lastLoaded: { id: string; bytes: Buffer } | undefined;

  constructor(
    private readonly db: Db,
    private readonly run: Run,
    private readonly history: () => Promise<Run[]>,
  ) {}

  /** Oldest first. A conversation that holds nothing costs no query. */
  async list(): Promise<Entry[]> {
    this.#listing ??= this.#listEarlier();
    return [...(await this.#listing).filter(({ id }) => !this.#kept.has(id)), ...this.#kept.values()];
  }

  /** `key` tells it from the run's other content. Returns its id. */
  async keep(key: string, name: string, body: Body, { personal = false } = {}): Promise<string> {
    const runId = this.run.id;
    const isTable = typeof body === "object" && "rows" in body;
    const entry: Entry = {
      ...{ runId, id: idFor(runId, key), name: clip(name, NAME_CHARS) },
      kind: isTable ? "table" : typeof body === "string" ? "text" : "picture",
      size: isTable ? Math.max(0, body.rows.length - 1) : body.length,
    };
    await storeContent(this.db, { ...entry, personal }, isTable ? JSON.stringify(body) : body);
    this.#kept.set(entry.id, entry);
    return entry.id;
  }

  async load(id: string): Promise<(Entry & { bytes: Buffer }) | undefined> {
    const entry = (await this.list()).find((each) => each.id === id);
    if (!entry) return undefined;
    const last = this.#lastLoaded;
    const bytes = last?.id === id ? last.bytes : await loadContent(this.db, entry.runId, id);
    if (!bytes) return undefined;
    this.#lastLoaded = { id, bytes };
    return { ...entry, bytes };
  }

  async #listEarlier(): Promise<Entry[]> {
    const { db, run } = this;
    if (!run.holdsContent) return [];
    const history = await this.history();
    // A history that is not full reaches back to the conversation's fresh start.
    return contentsFor(db, run, history.length < HISTORY_RUNS ? (history[0] ?? run).seq : 0);
  }
}
