import { setTimeout as sleep } from "node:timers/promises";
import { answerCards, newStory, pause, type Story, type World, writeFor } from "./customer.ts";
import { REPLICAS } from "./fleet.ts";
import type { Platform } from "./platforms.ts";

const TOKEN = "sample-hook-token";
/** Less than a freeze or a silence lasts, so that a sender gives up on a request that may yet be stored. */
const TIMEOUT_MS = 5000;
const MOST_COPIES = 6;
const LATER_MS = 3000;

/** What the sender of one alert knows. */
export interface Hook {
  /** Requests, with every retry. */
  sent: number;
  acknowledged: number;
  /** A changed payload under the same key was acknowledged. */
  changed: boolean;
}

/** The `triggers` of a config that takes these orders' alerts. */
export function triggersFor(alerts: readonly { order: string; platform: Platform }[]): object {
  const common = { token: TOKEN, key: "body.order", window: "24h", perHour: 1_000_000 };
  return Object.fromEntries(
    alerts.map(({ order, platform }) => {
      const { trigger, to, as } = platform.alertRoom(order);
      return [trigger, { ...common, run: "Do what this alert asks.", to, as }];
    }),
  );
}

/** Sends an alert that leads to a write, while the person on duty answers its cards. */
export async function raiseAlert(order: string, platform: Platform, world: World): Promise<Story> {
  const { random, progress, fleet } = world;
  const { trigger, chat } = platform.alertRoom(order);
  const hook: Hook = { sent: 0, acknowledged: 0, changed: false };
  const story = { ...newStory(order, platform, chat, random), hook };
  const first = Math.floor(random(order, "replica") * REPLICAS.length);

  /** Tries one replica after another, until one says 2xx. */
  async function deliver(copy: number, severity: string): Promise<boolean> {
    const began = performance.now();
    const body = JSON.stringify({ order, remedy: writeFor(order, random), severity });
    for (let failures = 0; !progress.hasStalled(began); failures++) {
      const url = fleet.urlOf(REPLICAS[(first + copy + failures) % REPLICAS.length]!);
      if (url) hook.sent += 1;
      if (url && (await post(`${url}/hooks/${trigger}`, body))) {
        hook.acknowledged += 1;
        return true;
      }
      await pause(Math.floor(failures / REPLICAS.length));
    }
    return false;
  }

  async function send(): Promise<void> {
    const many = random(order, "copies") < 0.5;
    const copies = many ? 2 + Math.floor(random(order, "how many") * (MOST_COPIES - 1)) : 1;
    const acks = await Promise.all(Array.from({ length: copies }, (_, copy) => deliver(copy, "warning")));
    story.acked = acks.every(Boolean);
    if (!story.acked || random(order, "change") >= 0.4) return;
    await sleep(LATER_MS * random(order, "when"));
    hook.changed = await deliver(copies, "critical");
    story.acked = hook.changed;
  }

  await Promise.all([send(), answerCards(story, world)]);
  return story;
}

async function post(url: string, body: string): Promise<boolean> {
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  try {
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}
