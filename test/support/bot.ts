import { expect, onTestFinished, vi } from "vitest";
import { openWorkspace } from "../../src/app/workspace.ts";
import { startApp } from "../../src/app.ts";
import { loadConfig } from "../../src/config.ts";
import { redactor } from "../../src/core/secrets.ts";
import { createLog } from "../../src/log.ts";
import { createDesk, type DeskOptions } from "./desk.ts";
import { type Script, startModel } from "./model-stand-in.ts";
import { type Slack, startSlack, type Transport } from "./slack-stand-in.ts";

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

export async function strictModel(script: Script) {
  const model = await startModel(script);
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual([]);
  });
  return model;
}

/** Ways to wait for what the bot shows in Slack. */
export function watching(slack: Slack) {
  const matching = (text: string | RegExp) =>
    slack
      .messages()
      .filter((seen) => (typeof text === "string" ? seen.text.includes(text) : text.test(seen.text)));
  return {
    matching,
    sees: (text: string | RegExp) =>
      eventually(() => {
        const seen = matching(text).findLast(({ streaming }) => !streaming);
        if (!seen)
          throw new Error(
            `No ${text} in ${JSON.stringify(slack.messages().map((m) => m.text.slice(0, 400)))}`,
          );
        return seen;
      }),
    card: (text = "") =>
      eventually(() => {
        const seen = matching(text).findLast(({ buttons }) => buttons.length > 0);
        if (!seen)
          throw new Error(
            `No open card in ${JSON.stringify(slack.messages().map((m) => m.text.slice(0, 400)))}`,
          );
        return seen;
      }),
  };
}

/** The whole bot in this process, between a stand-in Slack and a stand-in model. With no script it has no model. */
export async function startBot({ script, ...options }: DeskOptions & { script?: Script } = {}) {
  const slack = await strictSlack("http");
  const model = await strictModel(script ?? []);
  const desk = await createDesk(options);
  const logs: any[] = [];

  async function start() {
    const config = loadConfig({
      cwd: desk.dir,
      env: { ...slack.env, ...(script && model.env), ...desk.env },
    });
    const write = (line: string) => void logs.push(JSON.parse(line));
    const log = createLog({ level: "debug", format: "json", redact: redactor(config.secrets), write });
    const workspace = await openWorkspace(config, log);
    if (workspace.kind !== "own") throw new Error("The database is held.");
    const app = await startApp(config, workspace.database, log, true);
    slack.deliverTo(app.url!);
    await expect.poll(async () => (await fetch(`${app.url}/readyz`)).status).toBe(200);
    return { ...app, db: workspace.database.db };
  }
  let app = await start();
  onTestFinished(async () => {
    desk.release();
    await app.stop();
  });
  return {
    ...watching(slack),
    slack,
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
