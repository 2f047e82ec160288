import { everyPart } from "../../parts/attachments.ts";
import { cutResultNote, isCutResult } from "../../parts/for-model.ts";
import { positionAfter } from "../../parts/pages.ts";
import type { Table } from "../../parts/part.ts";
import type { Limits } from "../../runtime/limits.ts";
import { idFor } from "../../store/contents.ts";
import { type Call, planOf, type Run } from "../../store/records/run.ts";
import { tableIn, tablesIn } from "../../tables/find.ts";
import { plain } from "../../text/markdown.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { type Concealing, concealRows, concealText } from "../../tools/conceal.ts";
import { dataOf, type ToolOutput } from "../../tools/tool.ts";
import { owe } from "./owed.ts";
import type { Shelf } from "./shelf.ts";

/** Each step asks for the run's tools, and so for every result's records. */
const found = new WeakMap<ToolOutput, Table | undefined>();
/** Room for the note that follows the beginning. */
const NOTE_CHARS = 260;

/** Stores a result that is too long for a prompt, and returns what the model reads in its place. */
export async function storeLongResult(
  { run, shelf, limits }: { run: Run; shelf: Shelf; limits: Limits },
  call: Call,
  output: ToolOutput,
  how: Concealing,
): Promise<string> {
  const { tool } = planOf(call);
  const words = FILE_WORDING[how.language];
  const name = words.resultOf(tool);
  const whole = await concealText(output.text, how);
  if (whole.length <= limits.toolResultChars) return whole;
  const id = await shelf.keep(resultKey(call.id), name, whole, { personal: true });
  const rows = recordsIn(output)?.rows;
  const table =
    rows &&
    (await shelf.keep(tableKey(call.id), name, { rows: await concealRows(rows, how) }, { personal: true }));
  // An attached table may hold the same rows as the text.
  const tables = everyPart(output.parts ?? []).flatMap(
    (part) => (part.kind === "table" && part.stored) || [],
  );
  if (isAnsweredByModel(run, call))
    owe(run, { note: words.onlyPart(plain(name)), until: [id, ...(table ? [table] : []), ...tables] });

  const shown = whole.slice(0, Math.max(0, limits.toolResultChars - NOTE_CHARS)).toWellFormed();
  const { from, skip } = positionAfter(shown);
  const records = table ? ` Its ${rows.length - 1} records are stored as the table ${table}.` : "";
  return `${shown}${cutResultNote(shown.length, whole.length)}. All of it is stored as ${id}, and goes on at from=${from} skip=${skip}.${records}]`;
}

/** Code shows any other result to the person, and says so where it cuts one. */
export function isAnsweredByModel(run: Run, call: Call): boolean {
  const { effect, final } = planOf(call);
  return effect === "read" && !final && !run.workflow;
}

/** The shelf's key for the whole of a long result. */
export function resultKey(callId: string): string {
  return `result ${callId}`;
}

/** The shelf's key for the table that a call gave: a query's result, or the records of a long result. */
export function tableKey(callId: string): string {
  return `table ${callId}`;
}

/** The id that this result's table has, if it was stored. */
export function storedTableOf(result: ToolOutput, runs: readonly Run[]): string | undefined {
  for (const { id, calls } of runs) {
    const call = calls.find(({ outcome }) => outcome?.kind === "success" && outcome.output === result);
    if (call) return idFor(id, tableKey(call.id));
  }
  return undefined;
}

/** The longest table or list of records in a result. One record is no list. */
export function recordsIn(output: ToolOutput): Table | undefined {
  if (!found.has(output)) {
    const { text, parts = [] } = output;
    const tables = [...parts.filter((part) => part.kind === "table"), ...tablesIn(dataOf(output))];
    // Half of a table would give wrong sums.
    const written = tables.length > 0 || isCutResult(text) ? undefined : tableIn(text);
    const [longest] = [...tables, ...(written ? [written] : [])].sort(
      (a, b) => b.rows.length - a.rows.length,
    );
    found.set(output, longest && longest.rows.length > 2 ? longest : undefined);
  }
  return found.get(output);
}
