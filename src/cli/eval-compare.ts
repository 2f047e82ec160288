import { readFile } from "node:fs/promises";
import { compare, comparisonText, parseRun } from "../evals/compare.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { inert } from "../terminal/render.ts";

/** `deskhand eval compare A B` */
export async function compareCommand(a: string, b: string, { json }: { json?: boolean }): Promise<void> {
  const comparison = compare(parseRun(await textOf(a), a), parseRun(await textOf(b), b));
  console.log(json ? JSON.stringify(comparison, null, 2) : inert(comparisonText(comparison)));
}

async function textOf(file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    throw new AppError("usage", `Cannot read ${file}: ${messageOf(error)}. Check the path.`);
  }
}
