import { quote, quoteSome, some } from "../../../text/cells.ts";
import type { Language } from "../../../text/language.ts";
import { statusKey } from "../states.ts";
import { isUtc } from "./columns.ts";
import type { ImportOutcome } from "./commit.ts";
import { NOTE_WORDING, type NoteWording } from "./note-wording.ts";
import type { ImportOptions } from "./options.ts";
import type { TicketExport } from "./read.ts";

export interface Notes {
  /** How the file was read, for someone to check. */
  reading: string[];
  /** What happens beyond adding and updating. */
  effects: string[];
  /** What the file lacks or what could not be understood, and what that means for the report. */
  warnings: string[];
}

export function notesOn(
  found: TicketExport,
  outcome: ImportOutcome,
  options: ImportOptions,
  language: Language,
): Notes {
  const words = NOTE_WORDING[language];
  const { columns, sheet, dateOrder } = found;
  const { reopened, restated, removed, spared, kept, replaced, heeded } = outcome;
  const ruled = new Set(heeded.map(({ status }) => statusKey(status)));
  const explained = tally([...found.explained].filter(([status]) => !ruled.has(statusKey(status))));
  const unused = options.choices.said.filter(({ status }) => !ruled.has(statusKey(status)));
  return {
    reading: given([
      sheet && words.sheet(quote(sheet)),
      words.zone(columns.created && isUtc(columns.created) ? "UTC" : options.timezone),
      dateOrder && words.order[dateOrder],
      heeded.length > 0 &&
        words.heeded(some(heeded.map(({ status, state }) => `${quote(status)} = ${words.states[state]}`))),
      explained && words.explained(explained),
    ]),
    effects: given([
      reopened > 0 && words.reopened(reopened),
      restated > 0 && words.restated(restated),
      removed > 0 && words.removed(removed),
      spared > 0 && words.spared(spared),
      kept.length > 0 && words.kept(kept.length, some(kept)),
      replaced.length > 0 && words.replaced(replaced.length, some(replaced)),
    ]),
    warnings: given([
      ...warningsOn(found, outcome, words),
      unused.length > 0 && words.unused(quoteSome(unused.map(({ status }) => status))),
    ]),
  };
}

type Maybe = string | false | undefined;

function warningsOn(found: TicketExport, { unclear, undated }: ImportOutcome, words: NoteWording): Maybe[] {
  const { columns, untitled, orphans, repeats, footers } = found;
  const priorities = tally([...found.unknownPriorities]);
  const hanging = unclear.reduce((sum, { count }) => sum + count, 0);
  return [
    !columns.created && words.noCreated,
    !columns.resolved && words.noResolved,
    !columns.status && !columns.category && words.noStatus,
    !columns.priority && words.noPriority,
    unclear[0] &&
      words.unclear(
        hanging,
        tally(unclear.map(({ status, count }) => [status, count])),
        flagFor(unclear[0].status),
      ),
    priorities && words.priorities(priorities),
    columns.resolved && undated > 0 && words.undated(undated),
    untitled.length > 0 && words.untitled(untitled.length, some(untitled)),
    orphans > 0 && words.orphans(orphans),
    repeats > 0 && words.repeats(repeats),
    footers.length > 0 && words.footers(some(footers.map(String))),
  ];
}

/** People paste this into a shell, so a status with signs in it is not repeated. */
function flagFor(status: string): string {
  return `--status "${/^[\p{L}\p{N} _-]{1,60}$/u.test(status) ? status : "WORD"}=done"`;
}

function tally(counts: [string, number][]): string {
  return some(counts.sort((a, b) => b[1] - a[1]).map(([name, count]) => `${quote(name)} (${count})`));
}

function given(notes: Maybe[]): string[] {
  return notes.filter((note): note is string => Boolean(note));
}
