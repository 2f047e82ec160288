import { z } from "zod";

const MAX_TERMS = 20;

const column = z.string().describe("A heading of the table");

const filter = z.object({
  column,
  is: z.enum(["equals", "not", "contains", "above", "atLeast", "below", "atMost", "empty", "filled"]),
  value: z
    .union([z.string(), z.number()])
    .optional()
    .describe("Text, a number such as 1200.5, a day such as 2026-03-31 or a month such as 2026-03"),
});

const figure = z.object({
  fn: z.enum(["count", "countDistinct", "sum", "average", "min", "max"]),
  column: column.optional().describe("Leave it out to count rows"),
});

/** Strict, since a misspelt filter that was ignored would give a wrong figure. */
export const tableQuery = z.strictObject({
  where: z.array(filter).max(MAX_TERMS).optional().describe("A row must pass all of these"),
  groupBy: z
    .array(column)
    .max(MAX_TERMS)
    .optional()
    .describe("Gives one row for each value of these columns"),
  groupByDate: z.object({ column, unit: z.enum(["day", "month", "year"]) }).optional(),
  compute: z.array(figure).max(MAX_TERMS).optional().describe("For each group, or else for all rows"),
  columns: z.array(column).max(MAX_TERMS).optional().describe("Which to show when listing rows"),
  sort: z
    .object({
      column: z.string().describe('A heading, or a computed one such as "count" or "sum of Amount"'),
      descending: z.boolean().optional(),
    })
    .optional(),
  limit: z.int().positive().optional(),
  offset: z.int().nonnegative().optional(),
  decimalMark: z.enum([".", ","]).optional().describe("Only if a result asks for it"),
  dateOrder: z.enum(["dmy", "mdy"]).optional().describe("Only if a result asks for it"),
  keepTotals: z.boolean().optional().describe("Only if rows were wrongly left out as totals"),
});

export type TableQuery = z.infer<typeof tableQuery>;
export type Filter = z.infer<typeof filter>;
export type Figure = z.infer<typeof figure>;
