// Loads OpenAPI documents as `apis` does, and prints what each costs and which operations cannot be used.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { apiConfig } from "../src/plugins/apis/config.ts";
import { ApiSource } from "../src/plugins/apis/source.ts";

const [openapi, ...chosen] = process.argv.slice(2);
if (!openapi)
  throw new Error("Give a document, and perhaps operations: npm run bench:apis -- FILE [OPERATION...]");

// No call is made.
const config = apiConfig.parse({
  openapi,
  url: "http://127.0.0.1",
  operations: chosen.length > 0 ? chosen : ["*"],
});
const host = { baseDir: process.cwd(), log: pino({ level: "silent" }) };
const source = new ApiSource("api", { ...config, timeout: 60_000 }, host);

const delay = monitorEventLoopDelay();
delay.enable();
const before = process.cpuUsage();
await source.connect();
const { user, system } = process.cpuUsage(before);
await sleep(20);
await source.close();

const tools = source.tools();
if (!tools) throw new Error(source.health().detail);
const sizes = tools.map(({ parameters }) => JSON.stringify(parameters).length).sort((a, b) => a - b);
const reasons: Record<string, number> = {};
for (const { reason } of source.unusable()) reasons[reason] = (reasons[reason] ?? 0) + 1;
console.log(basename(openapi), {
  megabytes: Number((statSync(openapi).size / 1e6).toFixed(1)),
  usable: tools.length,
  unusable: reasons,
  cpuMs: Math.round((user + system) / 1000),
  longestPauseMs: Math.round(delay.max / 1e6),
  schemaCharacters: { median: sizes[sizes.length >> 1], most: sizes.at(-1) },
});
