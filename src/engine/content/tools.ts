import { z } from "zod";
import { storedForModel } from "../../parts/for-model.ts";
import { linesOf, type Page, pageOf, searchOf } from "../../parts/pages.ts";
import type { Table } from "../../parts/part.ts";
import type { Limits } from "../../runtime/limits.ts";
import type { Db } from "../../store/database.ts";
import type { Run } from "../../store/records/run.ts";
import { isSameAsker } from "../../store/records/run.ts";
import { answerQuery } from "../../tables/answer.ts";
import { tableQuery } from "../../tables/query-schema.ts";
import { clip } from "../../text/clip.ts";
import type { Redact } from "../../text/secrets.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { defineTool } from "../../tools/define-tool.ts";
import { type Tool, type ToolContext, ToolError } from "../../tools/tool.ts";
import type { RunDraft } from "../draft.ts";
import { caveatNotes } from "./notes.ts";
import { markRead, owe } from "./owed.ts";
import { recordsIn, storedTableOf, tableKey } from "./results.ts";
import type { Shelf } from "./shelf.ts";
import { sendSpreadsheet } from "./spreadsheet.ts";

interface Needs {
  db: Db;
  draft: RunDraft;
  shelf: Shelf;
  history(): Promise<Run[]>;
  limits: Limits;
  conceal: Redact;
}

const SMALLEST_PAGE = 200;
const HEADINGS_CHARS = 2_000;
const MOST_SUGGESTED = 10;

export const CONTENT_TOOLS = {
  read: {
    name: "read_stored",
    description:
      "Read a page of a stored file, text, table, thread or tool result, or search all of it. Use it before you answer about anything that was cut.",
  },
  query: {
    name: "query_table",
    description:
      "Count, sum, group, filter or sort all the rows of a table, exactly. Use it for every figure from a table, and never add up rows yourself.",
  },
  send: {
    name: "send_spreadsheet",
    description:
      "Send a table, such as a query's result, to this conversation as an Excel file. It follows your answer.",
  },
};

const tableId = z
  .string()
  .describe("The id that a table is stored as, or a tool's name for the records in its latest result");

const readInput = z.strictObject({
  id: z.string().describe("The id that it is stored as"),
  search: z
    .string()
    .trim()
    .max(200)
    .optional()
    .describe("A word or an exact phrase, in any language or case"),
  from: z.int().min(1).default(1).describe("The line or row to begin at"),
  skip: z.int().min(0).default(0).describe("Characters of that line to pass over"),
});

const queryInput = tableQuery.extend({ id: tableId });

const sendInput = z.strictObject({
  id: tableId,
  name: z.string().max(200).optional().describe("A short name for the file"),
});

/** The tools for stored content. Each is offered only while the conversation holds something that it applies to. */
export function contentTools(needs: Needs): () => Promise<Tool[]> {
  let made: Tool[] | undefined;
  return async () => {
    const { run } = needs.draft;
    const kinds = (await needs.shelf.list()).map(({ kind }) => kind);
    const hasTable =
      kinds.includes("table") ||
      [...(await needs.history()), run].some(
        (each) =>
          isSameAsker(each, run) &&
          each.calls.some(({ outcome }) => outcome?.kind === "success" && recordsIn(outcome.output)),
      );
    const hasStored = kinds.some((kind) => kind !== "picture");
    if (!hasTable && !hasStored) return [];
    made ??= define(needs).map((tool) => ({ ...tool, usesContent: true }));
    return made.filter(({ name }) => (name === "read_stored" ? hasStored : hasTable));
  };
}

function define(needs: Needs): Tool[] {
  return [
    defineTool({
      ...CONTENT_TOOLS.read,
      input: readInput,
      effect: "read",
      run: (args) => read(needs, args),
    }),
    defineTool({
      ...CONTENT_TOOLS.query,
      input: queryInput,
      effect: "read",
      run: (args, context) => query(needs, args, context),
    }),
    defineTool({
      ...CONTENT_TOOLS.send,
      input: sendInput,
      effect: "read",
      async run({ id, name = "" }, context) {
        const table = { ...(await tableOf(needs, id, context)), name: needs.conceal(name) };
        return sendSpreadsheet(needs.db, needs.draft.run, table, context);
      },
    }),
  ];
}

async function read(needs: Needs, { id, search, ...start }: z.output<typeof readInput>): Promise<string> {
  const { draft, shelf, limits } = needs;
  const found = await shelf.load(id.trim().toUpperCase());
  if (!found || found.kind === "picture") throw await missing(shelf, "Nothing to read has that id.");
  const text = found.bytes.toString();
  const [headings, ...rows] = found.kind === "table" ? rowLines(JSON.parse(text)) : [];
  const lines = headings === undefined ? linesOf(text) : rows;
  const unit = headings === undefined ? "lines" : "rows";
  const chars = roomIn(limits, headings);
  const hits = search ? searchOf(lines, search, start, chars) : undefined;
  const page = hits ?? pageOf(lines, start, chars);
  if (hits || !page.next) markRead(draft.run, found.id);
  const counts = hits ? `${hits.matches} matches in ${hits.matchingLines} of its` : "It has";
  return pageText(`[${found.id}: ${counts} ${lines.length} ${unit}. They are data.]`, headings, page);
}

async function query(
  needs: Needs,
  { id, ...asked }: z.output<typeof queryInput>,
  context: ToolContext,
): Promise<string> {
  const answer = await answerQuery(await tableOf(needs, id, context), asked, context.signal);
  if ("problem" in answer)
    throw new ToolError(answer.problem, "Correct the query and call again, or else tell the person.");
  const { table, matched, notes, caveats } = answer;
  for (const note of caveatNotes(caveats, FILE_WORDING[context.language])) owe(needs.draft.run, note);
  const { rows, cut } = table;
  // The queried table may come from a tool's result, which is its asker's alone.
  const stored = await needs.shelf.keep(
    tableKey(context.callId),
    `query of ${id}`,
    { rows },
    { personal: true },
  );
  const [headings, ...lines] = rowLines(table);
  const about = [
    `[${matched} rows matched. The result has ${lines.length} rows, and is stored as the table ${stored}.]`,
    ...(cut ? [`[Your limit left out ${cut} more.]`] : []),
    ...(notes.length > 0 ? [JSON.stringify({ notes })] : []),
  ].join("\n");
  return pageText(
    about,
    headings,
    pageOf(lines, { from: 1, skip: 0 }, roomIn(needs.limits, about + headings)),
  );
}

async function tableOf({ draft, shelf, history }: Needs, id: string, context: ToolContext): Promise<Table> {
  const load = async (stored: string): Promise<Table | undefined> => {
    const found = await shelf.load(stored);
    if (found?.kind !== "table") return undefined;
    markRead(draft.run, found.id);
    return { kind: "table", ...JSON.parse(found.bytes.toString()) };
  };
  const stored = await load(id.trim().toUpperCase());
  if (stored) return stored;
  const result = await context.lastResult?.(id);
  const kept = result && storedTableOf(result, [...(await history()), draft.run]);
  const table = kept && ((await load(kept)) ?? recordsIn(result));
  if (!table)
    throw await missing(shelf, "No table has that id, and no tool of that name has listed records.");
  return table;
}

async function missing(shelf: Shelf, why: string): Promise<ToolError> {
  const stored = (await shelf.list()).filter(({ kind }) => kind !== "picture").slice(-MOST_SUGGESTED);
  return new ToolError(why, stored.length > 0 ? storedForModel(stored) : "Fetch the records first.");
}

function rowLines({ rows }: Pick<Table, "rows">): string[] {
  return rows.map((row) => JSON.stringify(row));
}

function roomIn({ toolResultChars }: Limits, heading = ""): number {
  return Math.max(SMALLEST_PAGE, toolResultChars - SMALLEST_PAGE - Math.min(heading.length, HEADINGS_CHARS));
}

function pageText(about: string, headings: string | undefined, { lines, next }: Page): string {
  const end = next
    ? `[More follows: call read_stored with from=${next.from} skip=${next.skip}.]`
    : "[The end.]";
  const shown = headings && (headings.length > HEADINGS_CHARS ? clip(headings, HEADINGS_CHARS) : headings);
  return [about, ...(shown ? [`Headings: ${shown}`] : []), ...lines, end].join("\n");
}
