// What notes and schedules add to a look-up and to an idle process, and what copies of a hook cost. See docs/measurements.md.
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { count } from "../rig/arguments.ts";
import { type Bot, type Reading, startDeskhand } from "../rig/bot.ts";
import { askMany, median, openOffice, percentile, rounded } from "../rig/office.ts";
import { startPostgres } from "../rig/postgres.ts";
import { nextTurn } from "../rig/script.ts";
import { measureCopies } from "./copies.ts";
import { fill, schedulesInConfig } from "./fill.ts";
import { sampleQuestion } from "./sample.ts";

const IN_FLIGHT = 20;
/** A run's last commit follows its answer. */
const SETTLE_MS = 100;

const sizes = new Command("npm run bench:memory --")
  .option("--notes <count>", "in the room where the look-ups are asked", count, 10_000)
  .option("--schedules <count>", "made in chat for one bot, and in the config of another", count, 1000)
  .option("--warm-up <runs>", "before anything is timed", count, 300)
  .option("--rounds <count>", "in which the bots take turns", count, 5)
  .option("--single <runs>", "one at a time in each round", count, 40)
  .option("--idle <seconds>", "for which the idle processes are watched", count, 20)
  .option("--copies <count>", "of one hook", count, 1000)
  .parse()
  .opts();

const prompts = { chars: 0, withNotes: 0 };
const office = await openOffice((request) => {
  const prompt = JSON.stringify([request.messages, request.tools]);
  prompts.chars += prompt.length;
  prompts.withNotes += Number(prompt.includes("# Notes"));
  return nextTurn(request);
}, sampleQuestion);
const postgres = await startPostgres();

const CASES = {
  none: { notes: 0, schedules: 0, inConfig: 0 },
  "notes, schedules from chat": { notes: sizes.notes, schedules: sizes.schedules, inConfig: 0 },
  "notes, schedules in the config": { notes: sizes.notes, schedules: 0, inConfig: sizes.schedules },
};

const entries = [];
for (const [name, stored] of Object.entries(CASES)) {
  console.error(`Filling and warming up: ${name}`);
  const url = await postgres.createDatabase();
  await fill(url, stored);
  const config = { schedules: schedulesInConfig(stored.inConfig) };
  const bot = await startDeskhand({ ...office.env, DATABASE_URL: url }, config);
  prompts.withNotes = 0;
  await askMany(office, bot, sizes.warmUp, IN_FLIGHT);
  if (prompts.withNotes < Math.min(stored.notes, sizes.warmUp))
    throw new Error("The notes did not reach the prompts, so their cost cannot be measured.");
  entries.push({ name, bot, rounds: [] as Round[] });
}

// The bots take turns, so that a machine whose speed drifts is fair to each.
for (let round = 1; round <= sizes.rounds; round++) {
  console.error(`Round ${round} of ${sizes.rounds}`);
  for (const { bot, rounds } of entries) rounds.push(await measure(bot));
}
console.error("Idling");
const idle = await Promise.all(entries.map(({ bot }) => spentOn(bot, () => sleep(sizes.idle * 1000))));
await Promise.all(entries.map(({ bot }) => bot.kill()));

const table = entries.map(({ name, rounds }, index) => {
  const timesMs = rounds.flatMap((round) => round.timesMs);
  const perRun = (key: "roundTrips" | "cpuMs" | "chars"): number =>
    median(rounds.map((round) => round[key])) / sizes.single;
  const row = {
    "median ms": rounded(median(timesMs)),
    "p95 ms": rounded(percentile(timesMs, 95)),
    "round trips": rounded(perRun("roundTrips")),
    "CPU ms": rounded(perRun("cpuMs")),
    "prompt chars": rounded(perRun("chars"), 0),
    "idle queries/s": rounded(idle[index]!.roundTrips / sizes.idle),
    "idle CPU ms/s": rounded(idle[index]!.cpuMs / sizes.idle),
  };
  return [name, row];
});
console.log(
  `Node ${process.versions.node} on ${availableParallelism()} cores; ${sizes.notes} notes, ${sizes.schedules} schedules, ${sizes.rounds * sizes.single} runs each`,
);
console.table(Object.fromEntries(table));
console.table(await measureCopies(await postgres.createDatabase(), sizes.copies));
process.exit();

type Spent = Pick<Reading, "roundTrips" | "cpuMs">;
type Round = Spent & { timesMs: number[]; chars: number };

async function measure(bot: Bot): Promise<Round> {
  // Its connections may have closed while it was idle.
  await askMany(office, bot, 2, 1);
  prompts.chars = 0;
  const timesMs: number[] = [];
  const spent = await spentOn(bot, async () =>
    timesMs.push(...(await askMany(office, bot, sizes.single, 1))),
  );
  return { ...spent, timesMs, chars: prompts.chars };
}

async function spentOn(bot: Bot, work: () => Promise<unknown>): Promise<Spent> {
  const read = (): Promise<Reading> => sleep(SETTLE_MS).then(() => bot.read());
  const before = await read();
  await work();
  const after = await read();
  return { roundTrips: after.roundTrips - before.roundTrips, cpuMs: after.cpuMs - before.cpuMs };
}
