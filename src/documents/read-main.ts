import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { deserialize } from "node:v8";
import { Worker } from "node:worker_threads";
import { DOCUMENT_LIMITS } from "./limits.ts";
import type { Job } from "./read.ts";
import { type Contents, readingOf } from "./reading.ts";
import { WORDS } from "./wording.ts";

// Reads a `Job` from standard input and writes its `Reading` as JSON.

// The heap's cap does not count buffers, and a busy thread runs no timer, so another thread keeps watch.
// It also ends a reader that has outlived the bot.
const WATCH = `setInterval(() => {
  const tooHeavy = process.memoryUsage.rss() > ${DOCUMENT_LIMITS.memoryBytes};
  if (tooHeavy || process.uptime() > ${DOCUMENT_LIMITS.seconds * 2}) process.kill(process.pid, "SIGKILL");
}, 20)`;
await once(new Worker(WATCH, { eval: true }), "online");

// pdf.js leaves some promises of a damaged file unhandled, and reports the damage as well.
process.on("unhandledRejection", () => {});

const { format, bytes, language }: Job = deserialize(await buffer(process.stdin));
const words = WORDS[language];

async function readerOfFormat(): Promise<() => Contents | Promise<Contents>> {
  if (format === "pdf") return (await import("./pdf.ts")).readPdf.bind(null, bytes, words);
  if (format === "zip") return (await import("./office.ts")).readOffice.bind(null, bytes, words);
  return (await import("./text.ts")).readText.bind(null, bytes, format, words);
}

const reading = await readingOf(await readerOfFormat(), words);
process.stdout.write(JSON.stringify(reading), () => process.exit());
