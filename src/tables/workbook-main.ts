import { json } from "node:stream/consumers";
import type { Table } from "../parts/part.ts";
import { writeWorkbook } from "./write-workbook.ts";

// Reads a table as JSON from standard input, and writes it as an .xlsx file.

process.stdout.write(await writeWorkbook((await json(process.stdin)) as Table));
