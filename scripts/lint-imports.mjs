// Imports point one way: a folder of src/ may import from itself and from the rows above its own.
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";

const ROWS = [
  ["runtime", "json", "version.ts"],
  ["expressions", "text"],
  ["parts"],
  ["channel-api", "model", "documents", "tables"],
  ["skills", "terminal"],
  ["tools"],
  ["store"],
  ["gate", "telemetry"],
  ["connections"],
  ["waits"],
  ["outbox"],
  ["engine"],
  ["memory", "schedules"],
  ["intake"],
  ["plugins"],
  ["triggers"],
  ["demo"],
  ["evals"],
  ["http"],
  ["config", "console"],
  ["app"],
  ["doctor", "index.ts"],
  ["cli", "testing"],
];

const folderOf = (path) => path.split("/")[0];
const rowOf = (path) => ROWS.findIndex((row) => row.includes(folderOf(path)));

const problems = readdirSync("src", { recursive: true })
  .map((path) => path.replaceAll(sep, "/"))
  .filter((path) => /\.tsx?$/.test(path))
  .flatMap((path) => {
    if (rowOf(path) < 0) return `src/${path}: give its folder a row in scripts/lint-imports.mjs.`;
    return [...readFileSync(`src/${path}`, "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, target]) => posix.join(posix.dirname(path), target))
      .filter((target) => folderOf(target) !== folderOf(path) && rowOf(target) >= rowOf(path))
      .map((target) => `src/${path} imports src/${target}, but imports point the other way.`);
  });

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
