import { Info } from "luxon";
import { oneLine, quote } from "../../../text/cells.ts";
import type { DateOrder } from "../../../text/dates.ts";
import { TICKET_STATES } from "../schema.ts";
import { statusKey } from "../states.ts";
import { type Mapping, parseMapping } from "./columns.ts";
import type { Choices } from "./commit.ts";
import type { Meaning } from "./meanings.ts";
import { badOption } from "./problems.ts";

export interface ImportFlags {
  encoding?: string;
  dateOrder?: string;
  timezone?: string;
  sheet?: string;
  map?: string[];
  status?: string[];
  preview?: boolean;
  replace?: boolean;
  overwrite?: boolean;
}

export interface ImportOptions {
  encoding: string;
  mapping: Mapping;
  timezone: string;
  dateOrder: DateOrder | undefined;
  sheet: string | undefined;
  choices: Choices;
}

export function importOptions(flags: ImportFlags, timezone: string): ImportOptions {
  const { preview = false, replace = false, overwrite = false } = flags;
  return {
    encoding: checkEncoding(flags.encoding ?? "utf-8"),
    mapping: parseMapping(flags.map ?? []),
    timezone: checkTimezone(flags.timezone ?? timezone),
    dateOrder: checkDateOrder(flags.dateOrder),
    sheet: flags.sheet,
    choices: { preview, replace, overwrite, said: parseMeanings(flags.status ?? []) },
  };
}

/** Reads `WORD=state` pairs. */
function parseMeanings(pairs: readonly string[]): Meaning[] {
  const meanings = new Map<string, Meaning>();
  for (const pair of pairs) {
    const [, status = "", word] = /^(.*?) ?= ?(\w+)$/.exec(oneLine(pair)) ?? [];
    const state = TICKET_STATES.find((each) => each === word?.toLowerCase());
    if (!status || !state) throw badOption((words) => words.badStatus(pair));
    if ((meanings.get(statusKey(status))?.state ?? state) !== state) {
      throw badOption((words) => words.namedTwice("--status", quote(status)));
    }
    meanings.set(statusKey(status), { status, state });
  }
  return [...meanings.values()];
}

function checkEncoding(encoding: string): string {
  try {
    return new TextDecoder(encoding).encoding;
  } catch {
    throw badOption((words) =>
      words.unknownOption("--encoding", encoding, "utf-8, utf-16le, gb18030, windows-1252"),
    );
  }
}

function checkTimezone(timezone: string): string {
  if (Info.normalizeZone(timezone).isValid) return timezone;
  throw badOption((words) =>
    words.unknownOption("--timezone", timezone, "Europe/Madrid, Asia/Shanghai, UTC"),
  );
}

function checkDateOrder(flag: string | undefined): DateOrder | undefined {
  const order = flag?.toLowerCase();
  if (order === undefined || order === "dmy" || order === "mdy") return order;
  throw badOption((words) => words.unknownOption("--date-order", order, "dmy, mdy"));
}
