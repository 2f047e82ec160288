import { once } from "node:events";
import express from "express";
import { expect, onTestFinished, vi } from "vitest";
import type { Content, Target } from "../../../src/channel-api/channel.ts";
import type { Events } from "../../../src/plugins/events.ts";
import { createSlackChannel } from "../../../src/plugins/slack/channel.ts";
import { slackManifest } from "../../../src/plugins/slack/manifest.ts";
import { queued, recordingInbox } from "../../../src/testing/contract/recording.ts";
import { startSlack, type Transport } from "../../support/slack-stand-in.ts";

export { CARD, reply, SETTLED } from "../../../src/testing/contract/samples.ts";

/** Keeps every question fresh, however slow the machine. */
export function stopClock() {
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  onTestFinished(() => now.mockRestore());
}

/** The real channel, with the manifest's scopes. The test fails on any invalid call, ping or unfurl. */
export async function startChannel({
  transport = "http" as Transport,
  config = {},
  start = true,
  timings = {},
  events = undefined as Events | undefined,
  retryDelaysMs = [0, 50, 300],
} = {}) {
  const scopes: string[] = [...(slackManifest([], {}).manifest as any).oauth_config.scopes.bot];
  const slack = await startSlack({ transport, scopes, retryDelaysMs });
  const logged: string[] = [];
  const write = (fields: any, message: string) => void logged.push(`${message} ${fields.err?.message ?? ""}`);
  const log = { debug: write, info: write, warn: write, error: write, child: () => log };
  const { SLACK_BOT_TOKEN, SLACK_APP_TOKEN, SLACK_SIGNING_SECRET, SLACK_API_URL } = slack.env;
  const create = () =>
    createSlackChannel(
      {
        botToken: SLACK_BOT_TOKEN!,
        appToken: SLACK_APP_TOKEN,
        signingSecret: SLACK_SIGNING_SECRET,
        apiUrl: transport === "http" ? SLACK_API_URL : SLACK_API_URL!.replace(/\/$/, ""),
        ...config,
      },
      {
        language: "en",
        log,
        events,
        timings: { previewDelayMs: 5, previewIntervalMs: 5, reconnectMs: 10, ...timings },
      },
    );
  const channel = create();
  const server = express()
    .use(channel.router ?? express.Router())
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}/slack/events`;
  slack.deliverTo(url);

  onTestFinished(async () => {
    await channel.stop();
    await slack.stop();
    server.close().closeAllConnections();
    const { violations, pings, unfurls } = slack;
    expect({ violations, pings, unfurls }).toEqual({ violations: [], pings: [], unfurls: [] });
    expect(logged.join()).not.toContain("stand-in");
  });

  const inbox = recordingInbox("slack:U1");
  const ready = () => expect.poll(() => channel.health()).toEqual({ ready: true });
  if (start) {
    channel.start(inbox);
    await ready();
  }
  const latest = async (act: Promise<unknown>) => act.then(() => inbox.messages.at(-1)!);
  const queue = (target: Target, content: Content, preview?: any) =>
    queued(channel, target, content, preview);
  return {
    slack,
    channel,
    create,
    inbox,
    scopes,
    url,
    ready,
    queue,
    send: (target: Target, content: Content, preview?: any) => queue(target, content, preview)(),
    ask: () => latest(slack.mention("U1", "hello")),
    command: (channel = "C1") => latest(slack.command("U1", "/weekly-report", { channel })),
    /** The calls so far, but for the probe that runs beside them. */
    methods: () => slack.calls.map(({ method }) => method).filter((method) => method !== "auth.test"),
    texts: () => slack.messages().map((message) => message.text),
  };
}
