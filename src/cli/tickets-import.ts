import { SingleBar } from "cli-progress";
import { Info } from "luxon";
import { AppError } from "../core/errors.ts";
import { FIELDS, isUtc, parseMapping } from "../toolkits/tickets/import/columns.ts";
import type { DateOrder } from "../toolkits/tickets/import/dates.ts";
import { readText } from "../toolkits/tickets/import/file.ts";
import { readTickets, type TicketExport } from "../toolkits/tickets/import/read.ts";
import { saveTickets } from "../toolkits/tickets/import/save.ts";
import type { ImportCounts, TicketImports } from "../toolkits/tickets/import/store.ts";
import { quote } from "../toolkits/tickets/import/text.ts";

interface ImportFlags {
  encoding?: string;
  dateOrder?: string;
  timezone?: string;
  map?: string[];
}

interface ImportContext {
  timezone: string;
  maxBytes: number;
  /** Opens the database, or reaches the server that holds it. */
  withImports<T>(use: (imports: TicketImports) => Promise<T>): Promise<T>;
}

/** `deskhand tickets import`. The database is not opened until the whole file has been checked. */
export async function importTickets(file: string, flags: ImportFlags, context: ImportContext): Promise<void> {
  const encoding = checkEncoding(flags.encoding ?? "utf-8");
  const options = {
    mapping: parseMapping(flags.map ?? []),
    timezone: checkTimezone(flags.timezone ?? context.timezone),
    dateOrder: checkDateOrder(flags.dateOrder),
  };
  const text = await readText(file, encoding, context.maxBytes);
  const found = await withProgress("Checking", async (onProgress) =>
    readTickets(text, { ...options, onProgress }),
  );
  const counts = await context.withImports((imports) =>
    withProgress("Storing ", (onProgress) => saveTickets(imports, found, onProgress)),
  );
  process.stdout.write(summary(found, counts, options.timezone));
}

function checkEncoding(encoding: string): string {
  try {
    return new TextDecoder(encoding).encoding;
  } catch (cause) {
    throw new AppError(
      "import_option",
      `--encoding ${quote(encoding)} is not known. Use a name such as utf-8, utf-16le, gb18030 or windows-1252.`,
      { cause },
    );
  }
}

function checkTimezone(timezone: string): string {
  if (Info.normalizeZone(timezone).isValid) return timezone;
  throw new AppError(
    "import_option",
    `--timezone ${quote(timezone)} is not known. Use a name such as Europe/Madrid, Asia/Shanghai or UTC.`,
  );
}

function checkDateOrder(flag: string | undefined): DateOrder | undefined {
  const order = flag?.toLowerCase();
  if (order === undefined || order === "dmy" || order === "mdy") return order;
  throw new AppError("import_option", `--date-order ${quote(order)} is not known. Use dmy or mdy.`);
}

async function withProgress<T>(
  label: string,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  const bar = new SingleBar({
    format: `${label} [{bar}] {percentage}% {value}/{total}`,
    stream: process.stderr,
    noTTYOutput: true,
    // Otherwise an interrupt would leave the terminal's line wrapping off.
    linewrap: true,
  });
  let started = false;
  try {
    return await work((done, total) => {
      if (started) bar.update(done);
      else bar.start(total, done);
      started = true;
    });
  } finally {
    bar.stop();
  }
}

function summary(found: TicketExport, { added, updated, unchanged }: ImportCounts, timezone: string): string {
  const { columns, tickets, dateOrder, warnings } = found;
  const zone = columns.created && isUtc(columns.created) ? "UTC" : timezone;
  return [
    "Columns:",
    ...FIELDS.flatMap((field) => (columns[field] ? `  ${field.padEnd(12)}${columns[field].header}` : [])),
    `Times that name no zone were read as ${zone}.`,
    ...(dateOrder ? [`Dates were read with the ${dateOrder === "dmy" ? "day" : "month"} first.`] : []),
    `Imported ${tickets.length} ticket${tickets.length === 1 ? "" : "s"}: ` +
      `${added} added, ${updated} updated, ${unchanged} unchanged.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    "",
  ].join("\n");
}
