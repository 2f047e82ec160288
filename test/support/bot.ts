import { expect, onTestFinished, vi } from "vitest";
import { redactFor } from "../../src/app/redact.ts";
import { startApp } from "../../src/app/start.ts";
import { openWorkspace } from "../../src/app/workspace.ts";
import { loadConfig } from "../../src/config/load.ts";
import { createLog } from "../../src/runtime/create-log.ts";
import { createDesk, type DeskOptions } from "./desk.ts";
import { startDingTalk } from "./dingtalk-stand-in.ts";
import { type Embed, type Script, startModel } from "./model-stand-in.ts";
import { startSlack, type Transport } from "./slack-stand-in.ts";

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 60_000);

export const eventually = <T>(look: () => T | Promise<T>) =>
  vi.waitFor(look, { timeout: PATIENCE_MS, interval: 20 });

/** Starts a stand-in Slack that must end the test with nothing invalid sent, nobody pinged and nothing unfurled. */
export async function strictSlack(transport: Transport, retryDelaysMs?: number[]) {
  const slack = await startSlack({ transport, retryDelaysMs });
  onTestFinished(async () => {
    await slack.stop();
    expect([...slack.violations, ...slack.pings, ...slack.unfurls]).toEqual([]);
  });
  return slack;
}

/** Starts a stand-in DingTalk that must end the test with nothing invalid sent, nobody pinged and no link that acts. */
export async function strictDingTalk() {
  const dingtalk = await startDingTalk({ ackWithinMs: PATIENCE_MS });
  onTestFinished(async () => {
    await dingtalk.stop();
    const { violations, pings, actionLinks, unfurls } = dingtalk;
    expect([...violations, ...pings, ...actionLinks, ...unfurls]).toEqual([]);
  });
  return dingtalk;
}

export async function strictModel(script: Script, embed?: Embed, insists = true) {
  const model = await startModel(script, { embed, insists });
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual([]);
  });
  return model;
}

type Seen = { text: string; buttons: unknown[]; streaming?: boolean; spinning?: boolean };

/** Ways to wait for what the bot shows on a platform. */
export function watching<T extends Seen>(platform: { messages(): T[] }) {
  const matching = (text: string | RegExp) =>
    platform
      .messages()
      .filter((seen) => (typeof text === "string" ? seen.text.includes(text) : text.test(seen.text)));
  const latest = (what: string, text: string | RegExp, fits: (seen: T) => boolean) =>
    eventually(() => {
      const seen = matching(text).findLast(fits);
      if (seen) return seen;
      throw new Error(
        `No ${what} in ${JSON.stringify(platform.messages().map((m) => m.text.slice(0, 400)))}`,
      );
    });
  return {
    matching,
    sees: (text: string | RegExp) => latest(`${text}`, text, (seen) => !seen.streaming && !seen.spinning),
    card: (text = "") => latest("open card", text, ({ buttons }) => buttons.length > 0),
  };
}

type Platform = "slack" | "dingtalk";

interface BotOptions extends DeskOptions {
  script?: Script;
  embed?: Embed;
  /** With false, the script hears when a write is turned back for its values. */
  insists?: boolean;
  /** Those that the bot is given keys for. `sees`, `card` and `matching` watch the first. */
  platforms?: Platform[];
  /** One that is down from the start. */
  down?: Platform;
  transport?: Transport;
}

/** The whole bot in this process, between stand-in platforms and a stand-in model. With no script it has no model. */
export async function startBot({
  script,
  embed,
  insists,
  platforms = ["slack"],
  down,
  transport = "http",
  ...options
}: BotOptions = {}) {
  const slack = await strictSlack(transport);
  const dingtalk = await strictDingTalk();
  const standIns = { slack, dingtalk };
  const keys = Object.assign({}, ...platforms.map((name) => standIns[name].env));
  const readiness = down ? `/readyz?channel=${platforms.find((name) => name !== down)}` : "/readyz";
  if (down) standIns[down].goDown();
  const model = await strictModel(script ?? [], embed, insists);
  const desk = await createDesk(options);
  const logs: any[] = [];

  async function start() {
    const config = await loadConfig({
      cwd: desk.dir,
      env: { ...keys, ...(script && model.env), ...desk.env },
    });
    const write = (line: string) => void logs.push(JSON.parse(line));
    const log = createLog({ level: "debug", format: "json", redact: redactFor(config.secrets), write });
    const workspace = await openWorkspace(config, log);
    if (workspace.kind !== "own") throw new Error("The database is held.");
    const app = await startApp(config, workspace.database, log, true);
    if (platforms.includes("slack")) slack.deliverTo(app.url!);
    await expect.poll(async () => (await fetch(`${app.url}${readiness}`)).status).toBe(200);
    return { ...app, db: workspace.database.db };
  }
  let app = await start();
  onTestFinished(async () => {
    desk.release();
    await app.stop();
  });
  return {
    ...watching<any>(standIns[platforms[0]!]),
    slack,
    dingtalk,
    model,
    desk,
    logs,
    get app() {
      return app;
    },
    /** What the model was last told about a call. */
    lastResult: () => model.requests.at(-1)!.messages.findLast(({ role }) => role === "tool").content,
    async restart(between?: () => unknown) {
      await app.stop();
      await between?.();
      app = await start();
    },
  };
}
