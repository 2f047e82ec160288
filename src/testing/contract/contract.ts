import assert from "node:assert/strict";
import { test as nodeTest } from "node:test";
import { CARDS } from "./cards.ts";
import { Chat, type Clause } from "./chat.ts";
import { CONNECTION } from "./connection.ts";
import { EXTRA_CLAUSES } from "./extras.ts";
import {
  EXTRAS,
  type Extra,
  FEATURES,
  type Feature,
  type Platform,
  type Shown,
  type StartPlatform,
} from "./platform.ts";
import { PREVIEWS } from "./previews.ts";
import { RECEIVING } from "./receiving.ts";
import { SENDING } from "./sending.ts";

const CLAUSES: Clause[] = [...RECEIVING, ...SENDING, ...CARDS, ...PREVIEWS, ...CONNECTION, ...EXTRA_CLAUSES];

export interface ContractOptions {
  /** Your runner's `test` or `it`. By default that of `node:test`. */
  test?: (name: string, run: () => Promise<void>) => unknown;
  /** What the platform does not have. Its tests are left out. */
  without?: readonly Feature[];
  /** What the channel has beyond what every channel must. Its tests are added. */
  also?: readonly Extra[];
  /** How long to wait for something to show. By default 20 seconds. */
  patienceMs?: number;
}

/** Registers a test for each promise that a channel must keep. */
export function channelContract<Message extends Shown>(
  name: string,
  start: StartPlatform<Message>,
  { test = nodeTest, without = [], also = [], patienceMs }: ContractOptions = {},
): void {
  for (const feature of without) {
    const known = Object.keys(FEATURES).join(", ");
    assert.ok(Object.hasOwn(FEATURES, feature), `"${feature}" cannot be left out. These can: ${known}.`);
  }
  for (const extra of also) {
    const known = Object.keys(EXTRAS).join(", ");
    assert.ok(Object.hasOwn(EXTRAS, extra), `"${extra}" cannot be added. These can: ${known}.`);
  }
  const applies = ({ needs, extra }: Clause): boolean =>
    extra ? also.includes(extra) : !needs || !without.includes(needs);
  for (const clause of CLAUSES.filter(applies)) {
    test(`${name}: ${clause.name}`, async () => hold(await start(clause.timings ?? {}), clause, patienceMs));
  }
}

async function hold(platform: Platform, clause: Clause, patienceMs: number | undefined): Promise<void> {
  try {
    if (clause.needs) assertOffers(platform, clause.needs);
    for (const member of clause.extra ? EXTRAS[clause.extra] : [])
      assert.ok(platform[member], `This test needs the platform's ${member}.`);
    const chat = new Chat(platform, patienceMs);
    if (!clause.unstarted) {
      chat.channel.start(chat.inbox);
      await chat.ready();
    }
    await clause.check(chat);
  } finally {
    await platform.channel.stop().finally(() => platform.stop?.());
  }
  assert.deepEqual(platform.violations?.() ?? [], []);
}

function assertOffers(platform: Platform, feature: Feature): void {
  const missing: string[] = FEATURES[feature].filter((member) => !platform[member]);
  if (feature === "previews" && !platform.channel.preview) missing.push("channel.preview");
  const remedy = `Add what is missing, or pass { without: ["${feature}"] }.`;
  assert.ok(missing.length === 0, `This test needs the platform's ${missing.join(" and ")}. ${remedy}`);
}
