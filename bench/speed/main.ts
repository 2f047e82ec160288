// One Slack mention, one MCP read and an answer, on each bot in turn. See docs/measurements.md.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { chosenNames } from "../rig/arguments.ts";
import { type Bot, ROOT, STDIO_SHOP, startBot, startDeskhand } from "../rig/bot.ts";
import { askMany, median, openOffice, rounded } from "../rig/office.ts";
import { startPostgres } from "../rig/postgres.ts";

const IN_FLIGHT = 50;
const WARM_UP_RUNS = 500;
const ROUNDS = 5;
const SINGLE_RUNS = 40;
const CROWDED_RUNS = 300;
const PEER = join(ROOT, "bench/speed/peer");

const office = await openOffice();
const env = { ...office.env, SHOP: JSON.stringify(STDIO_SHOP) };
const BOTS: Record<string, () => Promise<Bot>> = {
  floor: () => startBot(join(ROOT, "bench/speed/floor.mjs"), [], env),
  postgres: async () =>
    startDeskhand({ ...env, DATABASE_URL: await (await startPostgres()).createDatabase() }),
  embedded: () => startDeskhand(env),
  "chat-sdk"() {
    if (!existsSync(join(PEER, "node_modules")))
      execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: PEER });
    return startBot(join(PEER, "bot.mjs"), [], env);
  },
};

const names = chosenNames("npm run bench --", "the bots to run beside the floor", Object.keys(BOTS));
const entries = [];
for (const name of new Set(["floor", ...names])) {
  const bot = await BOTS[name]!();
  console.error(`Warming up ${name}`);
  await askMany(office, bot, WARM_UP_RUNS, IN_FLIGHT);
  entries.push({ name, bot, rounds: [] as Round[] });
}

// The bots take turns, so that a machine whose speed drifts is fair to each.
for (let round = 1; round <= ROUNDS; round++) {
  console.error(`Round ${round} of ${ROUNDS}`);
  for (const { bot, rounds } of entries) rounds.push(await measure(bot));
}

const typical = (rounds: Round[], key: keyof Round): number => median(rounds.map((round) => round[key]));
const floor = entries[0]!.rounds;
const table = entries.map(({ name, rounds }) => [
  name,
  {
    "latency ms": rounded(typical(rounds, "latencyMs")),
    "× floor": rounded(typical(rounds, "latencyMs") / typical(floor, "latencyMs")),
    "runs/s": rounded(typical(rounds, "rate"), 0),
    "of floor": rounded(typical(rounds, "rate") / typical(floor, "rate"), 2),
    "CPU ms/run": rounded(typical(rounds, "cpuMs")),
    MB: rounded(typical(rounds, "rssMb"), 0),
    ...(name === "postgres" && { "round trips/run": rounded(typical(rounds, "roundTrips")) }),
  },
]);
console.log(`Node ${process.versions.node} on ${availableParallelism()} cores; medians of ${ROUNDS} rounds`);
console.table(Object.fromEntries(table));
process.exit();

type Round = Record<"latencyMs" | "rate" | "cpuMs" | "rssMb" | "roundTrips", number>;

async function measure(bot: Bot): Promise<Round> {
  // Its connections have closed while it was idle.
  await askMany(office, bot, IN_FLIGHT, IN_FLIGHT);
  const idle = await bot.read();
  const latencyMs = median(await askMany(office, bot, SINGLE_RUNS, 1));
  const before = await bot.read();
  const began = performance.now();
  await askMany(office, bot, CROWDED_RUNS, IN_FLIGHT);
  const seconds = (performance.now() - began) / 1000;
  const after = await bot.read();
  return {
    latencyMs,
    rate: CROWDED_RUNS / seconds,
    cpuMs: (after.cpuMs - before.cpuMs) / CROWDED_RUNS,
    rssMb: after.rssMb,
    roundTrips: (before.roundTrips - idle.roundTrips) / SINGLE_RUNS,
  };
}
