import { json } from "node:stream/consumers";
import { queryTable } from "./query.ts";

// Reads a table and a query as JSON from standard input, and writes the answer as JSON.

const [table, query] = (await json(process.stdin)) as Parameters<typeof queryTable>;
process.stdout.write(JSON.stringify(queryTable(table, query)));
