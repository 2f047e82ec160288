// Refunds, alerts and reminders through three replicas while things break, judged from outside. See docs/measurements.md.
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import pLimit from "p-limit";
import { count } from "../rig/arguments.ts";
import { ROOT } from "../rig/bot.ts";
import { startBusyLoop } from "../rig/busy.ts";
import { Progress } from "../rig/progress.ts";
import { seeded } from "../rig/random.ts";
import { raiseAlert, triggersFor } from "./alert.ts";
import { askForRefund, type Story } from "./customer.ts";
import { REPLICAS } from "./fleet.ts";
import { isUntidy, judge, repeats, says } from "./judge.ts";
import type { Platform } from "./platforms.ts";
import { askForReminder, comings } from "./reminder.ts";
import { buildWithout, GUARDS } from "./sabotage.ts";
import { BLOWS, Storm } from "./storm.ts";

/** Lets a thawed replica do its worst before the verdict. */
const AFTERMATH_MS = 5000;

const options = new Command("npm run chaos --")
  .option("--seed <text>", "decides the faults, though not their exact moments", "1")
  .option("--refunds <count>", "how many are asked for", count, 1000)
  .option("--rate <count>", "how many each second", count, 6)
  .option("--unasked <count>", "an alert and a reminder come with every so many refunds", count, 5)
  .option(
    "--at-once <count>",
    "the most that are under way, so that a long run keeps to the machine's pace",
    count,
  )
  .option("--lull <seconds>", "between blows", count)
  .addOption(
    new Option("--busy", "run a busy loop beside it, and allow any slowness").implies({
      takeover: Infinity,
      recovery: Infinity,
    }),
  )
  .option("--patience <seconds>", "how long nothing may move before what is left has failed", count, 150)
  .option("--takeover <seconds>", "the slowest that passes", count, 15)
  .addOption(
    new Option("--without <guard...>", "remove it, to see the judge object").choices(Object.keys(GUARDS)),
  )
  .option("--recovery <seconds>", "the slowest that passes, after connections go silent", count, 60)
  .addOption(
    new Option("--blows <kind...>", "only these befall the replicas and the database")
      .choices(BLOWS)
      .default(BLOWS),
  )
  .option("--calm", "leave the replicas and the database alone")
  .parse()
  .opts();

const random = seeded(options.seed);
const progress = new Progress(options.patience * 1000);
const storm = new Storm(random, progress);
const extras = Math.floor(options.refunds / options.unasked);
/** The refunds' orders come first, then the alerts', then the reminders'. */
const cast = (before: number, number: number): { order: string; platform: Platform } => ({
  order: `A${before + number}`,
  platform: storm.platforms[number % 2]!,
});
await storm.start(options.without ? buildWithout(options.without) : ROOT, () =>
  triggersFor(Array.from({ length: extras }, (_, index) => cast(options.refunds, index + 1))),
);
const { ledger, fleet, takeoversMs, handoversMs, recoveriesMs } = storm;
const { arrivals } = ledger;
if (options.busy) startBusyLoop();
const began = performance.now();

let asking = true;
const blows = (async () => {
  if (options.calm) return;
  await sleep(2000);
  // However short the run, it has one blow of each kind.
  for (let blow = 0; (asking || blow < options.blows.length) && storm.neverCame.length === 0; blow++) {
    await storm.strike(blow, options.blows);
    if (asking && options.lull) await sleep(options.lull * 1000);
  }
})();
const inTurn = pLimit(options.atOnce ?? Infinity);
const pending: Promise<Story>[] = [];
const begin = (play: typeof askForRefund, { order, platform }: ReturnType<typeof cast>): Promise<void> =>
  new Promise((started) => {
    const ask = (): Promise<Story> => {
      started();
      storm.drizzle(order, platform);
      return play(order, platform, { fleet, ledger, random, progress });
    };
    pending.push(inTurn(ask));
  });
for (let number = 1; number <= options.refunds; number++) {
  const gap = sleep(1000 / options.rate);
  await begin(askForRefund, cast(0, number));
  if (number % options.unasked === 0) {
    await begin(raiseAlert, cast(options.refunds, number / options.unasked));
    await begin(askForReminder, cast(options.refunds + extras, number / options.unasked));
  }
  if (number % 100 === 0)
    console.error(`${number} asked, ${arrivals.size} refunded, ${inTurn.activeCount} under way`);
  await gap;
}
asking = false;
await blows;
const stories = await Promise.all(pending);
await sleep(AFTERMATH_MS);
let untidy = stories;
await progress.until(() => {
  untidy = untidy.filter(isUntidy);
  return untidy.length === 0 || progress.hasStalled(began);
}, 1000);

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const slowest = (what: string, timesMs: number[]): object =>
  timesMs.length > 0 ? { [`Slowest ${what}`]: seconds(timesMs.reduce((a, b) => Math.max(a, b))) } : {};
const longest = stories.reduce((a, b) => (b.tookMs > a.tookMs ? b : a));
const sum = (value: (story: Story) => number | boolean): number =>
  stories.reduce((all, story) => all + Number(value(story)), 0);
const print = (rows: object): void => {
  for (const [label, value] of Object.entries(rows)) console.log(`  ${label.padEnd(34)} ${value}`);
};

console.log(
  `Seed ${options.seed}: ${options.refunds} refunds, ${extras} alerts and ${extras} reminders, half through Slack and half through DingTalk${options.busy ? ", beside a busy loop" : ""}\n\nFaults`,
);
print({
  ...Object.fromEntries(Object.entries(storm.tally).sort()),
  "Events redelivered": sum(({ redelivered }) => redelivered),
  "Hook requests that failed": sum(({ hook }) => (hook ? hook.sent - hook.acknowledged : 0)),
  "Double clicks": sum(({ doubleClicks }) => doubleClicks),
});
console.log("\nOutcomes");
print({
  Approved: sum(({ approvedAt, reminder }) => approvedAt !== undefined && !reminder),
  Refunded: arrivals.size,
  "Of those, idempotent": sum(({ order, idempotent }) => idempotent && arrivals.has(order)),
  "Repeats that their key stopped": [...arrivals.values()].flat().filter(({ acted }) => !acted).length,
  "Reported as unknown": sum((story) => says(story, /outcome is unknown/)),
  "Hook copies acknowledged": sum(({ hook }) => hook?.acknowledged ?? 0),
  "Payloads changed": sum(({ hook }) => hook?.changed ?? false),
  "Alerts that led to a write": sum(({ hook, order }) => hook !== undefined && arrivals.has(order)),
  "Reminders approved": sum(({ approvedAt, reminder }) => approvedAt !== undefined && !!reminder),
  "Reminders delivered": sum((story) => comings(story).length > 0),
  "DingTalk replies repeated": sum((story) => story.platform === "DingTalk" && repeats(story)),
  "Slack messages taken back": storm.slack.withdrawn(),
  ...slowest("takeover", takeoversMs),
  ...slowest("handover after SIGTERM", handoversMs),
  ...slowest("recovery", recoveriesMs),
  ...slowest(
    "reminder, after its time",
    stories.flatMap((story) =>
      comings(story)
        .slice(0, 1)
        .map(({ at }) => at - story.reminder!.dueAt),
    ),
  ),
  "Slowest conversation": `${seconds(longest.tookMs)}, ${longest.order}`,
  "The whole run": seconds(performance.now() - began),
});
const verdict = judge({
  stories,
  arrivals,
  takeoversMs: [...takeoversMs, ...handoversMs],
  takeoverLimitMs: options.takeover * 1000,
  violations: storm.violations,
  deaths: fleet.deaths,
});
verdict["Recoveries too slow"] = recoveriesMs.filter((ms) => ms > options.recovery * 1000).map(seconds);
verdict["Never came after a blow"] = storm.neverCame;
verdict["Ready with no database"] = storm.falselyReady;
console.log("\nBroken promises");
print(
  Object.fromEntries(
    Object.entries(verdict).map(([label, found]) => [
      label,
      `${found.length} ${found.slice(0, 5).join(", ")}`.trim(),
    ]),
  ),
);

const broken = new Set(Object.values(verdict).flat());
for (const { order, platform, chat, hook } of stories
  .filter((story) => broken.has(story.order))
  .slice(0, 5)) {
  console.error(
    `\n${order} in ${platform}, sent to the shop ${arrivals.get(order)?.length ?? 0} times:`,
    hook ?? "",
    chat.shown().map(({ text }) => text),
  );
}
if (broken.size > 0)
  for (const name of REPLICAS) console.error(`\n${name} last logged:`, fleet.get(name).log.slice(-5));
console.log(broken.size > 0 ? "\nFAILED" : "\nPASSED");
process.exit(broken.size > 0 ? 1 : 0);
