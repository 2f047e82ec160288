// Refunds through three replicas while things break, judged from outside. See docs/measurements.md.
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { count } from "../rig/arguments.ts";
import { ROOT } from "../rig/bot.ts";
import { askForRefund, type Story } from "./customer.ts";
import { judge, repeats, says } from "./judge.ts";
import { seeded } from "./random.ts";
import { buildWithout, GUARDS } from "./sabotage.ts";
import { BLOWS, Storm } from "./storm.ts";

/** Lets a thawed replica do its worst before the verdict. */
const AFTERMATH_MS = 5000;

const options = new Command("npm run chaos --")
  .option("--seed <text>", "decides the faults, though not their exact moments", "1")
  .option("--refunds <count>", "how many are asked for", count, 1000)
  .option("--rate <count>", "how many each second", count, 6)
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
const storm = new Storm(random, options.without ? buildWithout(options.without) : ROOT);
await storm.start();

let asking = true;
const blows = (async () => {
  await sleep(2000);
  for (let blow = 0; asking && !options.calm; blow++) await storm.strike(blow, options.blows);
})();
const pending: Promise<Story>[] = [];
for (let number = 1; number <= options.refunds; number++) {
  const order = `A${number}`;
  const platform = storm.platforms[number % 2]!;
  storm.drizzle(order, platform);
  pending.push(askForRefund(order, platform, storm.ledger, random));
  if (number % 100 === 0) console.error(`${number} asked, ${storm.ledger.refunds.size} refunded`);
  await sleep(1000 / options.rate);
}
asking = false;
await blows;
const stories = await Promise.all(pending);
await sleep(AFTERMATH_MS);

const { refunds } = storm.ledger;
const { unheard, takeoversMs, recoveriesMs, violations, deaths } = storm;
const sum = (value: (story: Story) => number | boolean): number =>
  stories.reduce((all, story) => all + Number(value(story)), 0);
const print = (rows: object): void => {
  for (const [label, value] of Object.entries(rows)) console.log(`  ${label.padEnd(34)} ${value}`);
};

console.log(
  `Seed ${options.seed}: ${stories.length} refunds, half through Slack and half through DingTalk\n\nFaults`,
);
print({
  ...Object.fromEntries(Object.entries(storm.tally).sort()),
  "Events redelivered": sum(({ redelivered }) => redelivered),
  "Double clicks": sum(({ doubleClicks }) => doubleClicks),
});
console.log("\nOutcomes");
print({
  Approved: sum(({ approvedAt }) => approvedAt !== undefined),
  Refunded: refunds.size,
  "Reported as unknown": sum((story) => says(story, /outcome is unknown/)),
  "DingTalk replies repeated": sum((story) => story.platform === "DingTalk" && repeats(story)),
  "Slack messages taken back": storm.slack.withdrawn(),
  ...(takeoversMs.length > 0 && { "Slowest takeover": `${(Math.max(...takeoversMs) / 1000).toFixed(1)} s` }),
  ...(recoveriesMs.length > 0 && {
    "Slowest recovery": `${(Math.max(...recoveriesMs) / 1000).toFixed(1)} s`,
  }),
});
const verdict = judge({
  stories,
  refunds,
  unheard,
  takeoversMs,
  takeoverLimitMs: options.takeover * 1000,
  violations,
  deaths,
});
verdict[`Recoveries slower than ${options.recovery} s`] = recoveriesMs
  .filter((ms) => ms > options.recovery * 1000)
  .map((ms) => `${Math.round(ms)} ms`);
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
for (const { order, platform, chat } of stories.filter((story) => broken.has(story.order)).slice(0, 5)) {
  console.error(
    `\n${order} in ${platform}, refunded ${refunds.get(order)?.length ?? 0} times:`,
    chat.shown().map(({ text }) => text),
  );
}
console.log(broken.size > 0 ? "\nFAILED" : "\nPASSED");
process.exit(broken.size > 0 ? 1 : 0);
