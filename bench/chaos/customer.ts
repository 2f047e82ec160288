import { setTimeout as sleep } from "node:timers/promises";
import { answerTo } from "../rig/script.ts";
import type { Ledger } from "./ledger.ts";
import type { Chat, Platform } from "./platforms.ts";
import type { Random } from "./random.ts";

const LOOK_EVERY_MS = 400;
const CLICK_AGAIN_MS = 2000;
const DELIVERIES = 20;
const PATIENCE_MS = 150_000;

export interface Story {
  order: string;
  platform: Platform["name"];
  chat: Chat;
  acked: boolean;
  /** When they first pressed Approve, if they did. */
  approvedAt?: number;
  redelivered: boolean;
  doubleClicks: number;
}

/** Asks for a refund, presses buttons until they take, and says truthfully whether an unknown refund arrived. */
export async function askForRefund(
  order: string,
  platform: Platform,
  ledger: Ledger,
  random: Random,
): Promise<Story> {
  const chat = await platform.open(order, `refund ${order}`);
  const redelivered = random(order, "redeliver") < 0.2;
  const story: Story = {
    order,
    platform: platform.name,
    chat,
    acked: chat.acked,
    redelivered,
    doubleClicks: 0,
  };
  for (let tries = 0; !story.acked && tries < DELIVERIES; tries++) {
    await sleep(1000);
    story.acked = await chat.redeliver();
  }
  if (redelivered) void sleep(3000 * random(order, "when")).then(chat.redeliver);

  const decision = random(order, "deny") < 0.1 ? "Deny" : "Approve";
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    await sleep(LOOK_EVERY_MS);
    const shown = chat.shown();
    if (shown.some(({ text }) => text.includes(answerTo(order)))) break;
    const card = shown.findLast(({ buttons }) => buttons.length > 0);
    if (!card) continue;
    const truth = ledger.refunds.has(order) ? "It happened" : "It did not happen";
    const label = card.buttons.some((button) => button.label === truth) ? truth : decision;
    if (label === "Deny") await chat.click(card, "Approve", "stranger");
    if (label === "Approve") story.approvedAt ??= performance.now();
    const twice = random(order, label, "twice") < 0.3;
    if (twice) story.doubleClicks += 1;
    await Promise.all([chat.click(card, label), twice && chat.click(card, label)]);
    await sleep(CLICK_AGAIN_MS);
  }
  return story;
}
