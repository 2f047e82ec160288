import { type ChatRequest, startModel, type Turn } from "../../test/support/model-stand-in.ts";
import { type Stored, view, visibleText } from "../../test/support/slack/workspace.ts";
import { startSlack } from "../../test/support/slack-stand-in.ts";
import type { Bot } from "./bot.ts";
import { Progress } from "./progress.ts";
import { answerTo, nextTurn, ORDER } from "./script.ts";

const PATIENCE_MS = 180_000;
const BUSY = /\bbusy\b/i;

type Verb = "check" | "refund";

export interface Timing {
  /** Infinite if Slack's three seconds passed. */
  ackMs: number;
  answerMs: number;
}

/** One mention in a new thread, which is delivered once. */
export interface Request {
  order: string;
  /** Whether it was acknowledged within Slack's three seconds. */
  acked: Promise<boolean>;
  carded: Promise<void>;
  answered: Promise<void>;
  isAnswered: boolean;
  /** Presses a button of its card as the asker. Resolves to whether that was acknowledged in time. */
  click(label: string): Promise<boolean>;
}

export interface Office {
  env: Record<string, string>;
  /** Marked by every card and answer. */
  progress: Progress;
  /** Mentions the bot, as one of a thousand people. */
  send(bot: Bot, verb?: Verb): Request;
  /** The same, and waits for the answer or a card. */
  ask(bot: Bot, verb?: Verb): Promise<Timing>;
  /** How many messages have said that the bot is busy. */
  busyNotices(): number;
}

/** Slack and a model, for measuring. `wordsFor` gives what follows the order in each mention. */
export async function openOffice(
  script: (request: ChatRequest) => Turn | Promise<Turn> = nextTurn,
  wordsFor: (mention: number) => string = () => "",
): Promise<Office> {
  const progress = new Progress(PATIENCE_MS);
  const unanswered = new Map<string, { onCard(card: Stored): void; onAnswer(): void }>();
  const notices = new Set<string>();
  const model = await startModel(script);
  const slack = await startSlack({
    transport: "http",
    retryDelaysMs: [],
    onShown(message) {
      const text = visibleText(message);
      const order = ORDER.exec(text)?.[0] ?? "";
      if (BUSY.test(text)) notices.add(message.ts);
      if (message.streaming) return;
      if (text.includes(answerTo(order))) unanswered.get(order)?.onAnswer();
      else if (message.blocks?.some(({ type }) => type === "actions")) unanswered.get(order)?.onCard(message);
    },
  });
  let orders = 0;

  function send(bot: Bot, verb = "check"): Request {
    const [violation] = [...slack.violations, ...model.violations];
    if (violation) throw new Error(`A stand-in objects: ${violation}`);
    const order = `A${++orders}`;
    const user = `U${1000 + (orders % 1000)}`;
    slack.setUser(user, {});
    slack.deliverTo(bot.url);
    let card: Stored | undefined;
    const [carded, showCard] = signal();
    const [answered, showAnswer] = signal();
    unanswered.set(order, {
      onCard(message) {
        if (!card) progress.mark();
        card = message;
        showCard();
      },
      onAnswer() {
        unanswered.delete(order);
        progress.mark();
        request.isAnswered = true;
        showAnswer();
        for (const record of [slack.calls, model.requests, model.headers]) record.length = 0;
      },
    });
    const request: Request = {
      ...{ order, carded, answered, isAnswered: false },
      acked: slack.mention(user, `${verb} ${order} ${wordsFor(orders)}`.trim()).then(({ acked }) => acked),
      click: async (label) => (await slack.click(user, view(card!), label)).acked,
    };
    return request;
  }

  async function ask(bot: Bot, verb?: Verb): Promise<Timing> {
    const began = performance.now();
    const { order, acked, carded, answered } = send(bot, verb);
    const shown = Promise.race([carded, answered]).then(() => performance.now() - began);
    const ackMs = (await acked) ? performance.now() - began : Number.POSITIVE_INFINITY;
    if (!(await progress.waitFor(shown)))
      throw new Error(`${order} got no answer.\n${bot.log.slice(-5).join("\n")}`);
    return { ackMs, answerMs: await shown };
  }
  const busyNotices = (): number =>
    notices.size + slack.ephemerals.filter(({ text }) => BUSY.test(text)).length;
  return { env: { ...slack.env, ...model.env }, progress, send, ask, busyNotices };
}

function signal(): [Promise<void>, () => void] {
  let give = (): void => {};
  const given = new Promise<void>((resolve) => {
    give = resolve;
  });
  return [given, give];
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
  return percentile(values, 50);
}

export function percentile(values: readonly number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * rank) / 100)] ?? Number.NaN;
}

export function rounded(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}
