import pLimit from "p-limit";
import { startModel } from "../../test/support/model-stand-in.ts";
import { startSlack } from "../../test/support/slack-stand-in.ts";
import { startDeskhand } from "../rig/bot.ts";
import { median, rounded } from "../rig/office.ts";
import { Progress } from "../rig/progress.ts";
import { answerTo, nextTurn } from "../rig/script.ts";

const IN_FLIGHT = 50;
const PATIENCE_MS = 90_000;
const TOKEN = "sample-hook-token";
const ALERTS = { token: TOKEN, run: "Look up the order in this alert.", to: "slack:C1", as: "slack:U1" };

/** Sends one alert once, and another many times. Slack's calls are counted until each thread shows its answer and count. */
export async function measureCopies(databaseUrl: string, copies: number): Promise<Record<string, object>> {
  const slack = await startSlack({ transport: "http" });
  const model = await startModel(nextTurn);
  const env = { ...slack.env, ...model.env, DATABASE_URL: databaseUrl };
  const bot = await startDeskhand(env, { triggers: { alerts: ALERTS } });

  async function post(order: string): Promise<number> {
    const began = performance.now();
    const response = await fetch(`${bot.url}/hooks/alerts`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ status: "firing", order }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`A hook got ${response.status}: ${answer}`);
    return performance.now() - began;
  }

  async function send(order: string, times: number): Promise<object> {
    const [callsBefore, shownBefore] = [slack.calls.length, slack.messages().length];
    const began = performance.now();
    const inTurn = pLimit(IN_FLIGHT);
    const acksMs = await Promise.all(Array.from({ length: times }, () => inTurn(post, order)));
    const seconds = (performance.now() - began) / 1000;
    const shown = () => slack.messages().slice(shownBefore);
    const wanted = [answerTo(order), times > 1 ? `Received ${times.toLocaleString("en")} times` : "Received"];
    const isShown = (): boolean => wanted.every((words) => shown().some(({ text }) => text.includes(words)));
    if (!(await new Progress(PATIENCE_MS).until(isShown, 100)))
      throw new Error(`Slack never showed ${wanted.join(" and ")}.\n${bot.log.slice(-5).join("\n")}`);
    return {
      "all acknowledged, s": rounded(seconds, 2),
      "median ms": rounded(median(acksMs)),
      "slowest ms": rounded(Math.max(...acksMs)),
      threads: new Set(shown().map(({ thread }) => thread)).size,
      "Slack calls": slack.calls.length - callsBefore,
    };
  }

  // The first also looks up its person and its channel, which the others find in a cache.
  await send("A1", 1);
  const rows = { "1 copy": await send("A2", 1), [`${copies} copies`]: await send("A3", copies) };
  await bot.kill();
  return rows;
}
