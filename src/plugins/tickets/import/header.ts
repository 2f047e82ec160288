import { oneLine, quoteSome } from "../../../text/cells.ts";
import type { SheetRow } from "../../../text/workbook/sheet.ts";
import { type Columns, FIELDS, type Mapping, matchColumns } from "./columns.ts";
import { badRow } from "./problems.ts";

export const HEADER_WITHIN_ROWS = 30;
const NAMES_SHOWN = 40;

export interface Header {
  number: number;
  names: string[];
  columns: Columns;
}

/** A CSV file or a sheet, with its header found. */
export interface Grid {
  header: Header;
  /** From the top, a few at a time. `unended` marks a last row with no line break after it. */
  rows: AsyncIterable<(SheetRow & { unended?: boolean })[]>;
  delimiter?: string;
  sheet?: string;
}

export function asHeader({ number, cells }: SheetRow, mapping: Mapping): Header {
  const names = cells.map(oneLine);
  return { number, names, columns: matchColumns(names, mapping) };
}

/** The header is the early row that names the most fields. */
export function likeliest<Candidate extends { header: Header }>(
  candidates: readonly Candidate[],
): Candidate | undefined {
  const fields = ({ header }: Candidate): number => Object.keys(header.columns).length;
  const filled = ({ header }: Candidate): number => header.names.filter(Boolean).length;
  return candidates.toSorted((a, b) => fields(b) - fields(a) || filled(b) - filled(a))[0];
}

export function checkHeader({ number, names, columns }: Header, mapping: Mapping): void {
  const found = quoteSome([...new Set(names.filter(Boolean))], NAMES_SHOWN);
  const missing = FIELDS.find((field) => mapping[field] && !columns[field]);
  if (missing) throw badRow(number, (words) => words.noMappedColumn(mapping[missing] ?? "", missing, found));
  if (!columns.id || Object.keys(columns).length < 2)
    throw badRow(number, (words) => words.unknownHeader(found));
}
