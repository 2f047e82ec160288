import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../rig/progress.ts";
import type { Random } from "../rig/random.ts";
import { answerTo } from "../rig/script.ts";
import type { Hook } from "./alert.ts";
import type { Fleet } from "./fleet.ts";
import type { Ledger } from "./ledger.ts";
import type { Chat, Platform, Shown } from "./platforms.ts";

const READING_MS = 400;
const DECISIONS = ["Approve", "It happened"];
const CLICK_FAILED = /press the button again/;

export interface Story {
  order: string;
  platform: Platform["name"];
  /** It asks for the write that is declared idempotent. */
  idempotent: boolean;
  chat: Chat;
  acked: boolean;
  /** When they first pressed Approve, if they did. */
  approvedAt?: number;
  /** The cards on which a click of theirs was acknowledged. */
  clicked: Set<string>;
  redelivered: boolean;
  doubleClicks: number;
  beganAt: number;
  tookMs: number;
  /** If an alert began it, and no person. */
  hook?: Hook;
  /** If it asks for something later, and for no refund. `dueAt` is the time on its card. */
  reminder?: { dueAt: number };
}

export interface World {
  fleet: Fleet;
  ledger: Ledger;
  random: Random;
  progress: Progress;
}

export const asks = ({ buttons }: Shown): boolean => buttons.some(({ label }) => DECISIONS.includes(label));

export const isAnswered = ({ chat, order }: Story): boolean =>
  chat.shown().some(({ text }) => text.includes(answerTo(order)));

export const pause = (failures: number): Promise<void> => sleep(Math.min(1000 * 2 ** failures, 16_000));

export const writeFor = (order: string, random: Random): string =>
  random(order, "credit") < 0.3 ? "credit" : "refund";

export function newStory(order: string, platform: Platform, chat: Chat, random: Random): Story {
  const idempotent = writeFor(order, random) === "credit";
  return {
    ...{ order, platform: platform.name, idempotent, chat, acked: false, clicked: new Set() },
    ...{ redelivered: false, doubleClicks: 0, beganAt: performance.now(), tookMs: 0 },
  };
}

export async function askForRefund(order: string, platform: Platform, world: World): Promise<Story> {
  const story = await ask(order, `${writeFor(order, world.random)} ${order}`, platform, world);
  await answerCards(story, world);
  return story;
}

/** Says it as a new person. The platform delivers it until it is acknowledged, and sometimes once more. */
export async function ask(order: string, text: string, platform: Platform, world: World): Promise<Story> {
  const { random, progress } = world;
  const beganAt = performance.now();
  const { chat, acked, redeliver } = await platform.open(order, text);
  const redelivered = random(order, "redeliver") < 0.2;
  const story = { ...newStory(order, platform, chat, random), acked, redelivered, beganAt };
  for (let failures = 0; !story.acked && !progress.hasStalled(beganAt); failures++) {
    await pause(failures);
    story.acked = await redeliver();
  }
  if (redelivered) void sleep(3000 * random(order, "when")).then(redeliver);
  return story;
}

/** Answers each card until the bot has answered, and gives up only when nothing moves anywhere. */
export async function answerCards(story: Story, world: World): Promise<void> {
  const { progress } = world;
  const { chat, beganAt: began } = story;
  const seen = new Set<string>();
  for (let failures = 0; !isAnswered(story) && !progress.hasStalled(began); ) {
    const shown = chat.shown();
    // A click that was acknowledged must count, unless the bot has said that it may not have.
    const warned = shown.some(({ text }) => CLICK_FAILED.test(text));
    const card = shown.findLast((message) => asks(message) && (warned || !story.clicked.has(message.id)));
    if (!card) {
      await progress.waitFor(chat.nextChange(), began);
      continue;
    }
    // A bot that asks without end is not moving on.
    if (!seen.has(card.id) && seen.add(card.id).size <= DECISIONS.length) progress.mark();
    const acked = await decide(story, card, world);
    if (acked) story.clicked.add(card.id);
    if (!acked || warned) await pause(failures++);
  }
  if (isAnswered(story)) progress.mark();
  story.tookMs = performance.now() - began;
}

/** Says truthfully whether an unknown refund arrived. Resolves to whether a click was acknowledged. */
async function decide(story: Story, card: Shown, { ledger, random }: World): Promise<boolean> {
  const { order, chat } = story;
  await sleep(READING_MS * random(order, "reading"));
  const truth = ledger.arrivals.has(order) ? "It happened" : "It did not happen";
  const decision = random(order, "deny") < 0.1 ? "Deny" : "Approve";
  const label = card.buttons.some((button) => button.label === truth) ? truth : decision;
  if (label === "Deny") await chat.click(card, "Approve", "stranger");
  if (label === "Approve") story.approvedAt ??= performance.now();
  const twice = random(order, label, "twice");
  if (twice < 0.3) {
    story.doubleClicks += 1;
    void sleep(twice < 0.2 ? 0 : 2000).then(() => chat.click(card, label));
  }
  return chat.click(card, label);
}
