import { type ChatRequest, startModel, type Turn } from "../../test/support/model-stand-in.ts";
import { visibleText } from "../../test/support/slack/workspace.ts";
import { startSlack } from "../../test/support/slack-stand-in.ts";
import type { Bot } from "./bot.ts";
import { answerTo, nextTurn, ORDER } from "./script.ts";

const PATIENCE_MS = 180_000;

export interface Timing {
  /** Infinite if Slack's three seconds passed. */
  ackMs: number;
  answerMs: number;
}

export interface Office {
  env: Record<string, string>;
  /** Mentions the bot in a new thread, as one of a thousand people, and waits for the answer or a card. */
  ask(bot: Bot, verb?: "check" | "refund"): Promise<Timing>;
}

/** Slack and a model, for measuring. Both forget each conversation at its end, so that they keep their speed. */
export async function openOffice(
  script: (request: ChatRequest) => Turn | Promise<Turn> = nextTurn,
): Promise<Office> {
  const waiting = new Map<string, () => void>();
  const model = await startModel(script);
  const slack = await startSlack({
    transport: "http",
    retryDelaysMs: [],
    onShown(message) {
      const text = visibleText(message);
      const order = ORDER.exec(text)?.[0] ?? "";
      const asks = message.blocks?.some(({ type }) => type === "actions");
      if (!message.streaming && (asks || text.includes(answerTo(order)))) waiting.get(order)?.();
    },
  });
  let orders = 0;

  async function ask(bot: Bot, verb = "check"): Promise<Timing> {
    const order = `A${++orders}`;
    const user = `U${1000 + (orders % 1000)}`;
    slack.setUser(user, {});
    slack.deliverTo(bot.url);
    const began = performance.now();
    const answered = new Promise<number>((resolve, reject) => {
      const silence = (): void =>
        reject(new Error(`${order} got no answer.\n${bot.log.slice(-5).join("\n")}`));
      const timer = setTimeout(silence, PATIENCE_MS);
      waiting.set(order, () => {
        clearTimeout(timer);
        resolve(performance.now() - began);
      });
    });
    const { acked, thread } = await slack.mention(user, `${verb} ${order}`);
    const ackMs = acked ? performance.now() - began : Number.POSITIVE_INFINITY;
    const answerMs = await answered;

    const [violation] = [...slack.violations, ...model.violations];
    if (violation) throw new Error(`A stand-in objects: ${violation}`);
    waiting.delete(order);
    const { stored } = slack.workspace;
    stored.splice(0, stored.length, ...stored.filter(({ ts, thread_ts = ts }) => thread_ts !== thread));
    for (const record of [slack.calls, model.requests, model.headers]) record.length = 0;
    return { ackMs, answerMs };
  }
  return { env: { ...slack.env, ...model.env }, ask };
}

/** Returns each ask's time to its answer. */
export async function askMany(office: Office, bot: Bot, runs: number, inFlight: number): Promise<number[]> {
  const times: number[] = [];
  let left = runs;
  const worker = async (): Promise<void> => {
    while (left-- > 0) times.push((await office.ask(bot)).answerMs);
  };
  await Promise.all(Array.from({ length: inFlight }, worker));
  return times;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export function rounded(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}
