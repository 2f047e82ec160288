import { randomUUID } from "node:crypto";
import { once } from "node:events";
import express from "express";
import { expect, onTestFinished } from "vitest";
import { createSlackChannel } from "../../../src/channels/slack/channel.ts";
import { slackManifest } from "../../../src/channels/slack/manifest.ts";
import type { Card } from "../../../src/core/card.ts";
import type { Click, Content, Delivery, IncomingMessage, Target } from "../../../src/core/channel.ts";
import { startSlack, type Transport } from "../../support/slack-stand-in.ts";

export const CARD: Card = {
  approvalId: "ap_7",
  code: "K7Q2MX",
  title: "Approval needed",
  summary: "Assign T-7 to Mei Chen",
  args: [{ label: "ticketNo", value: "T-7" }],
  facts: [{ label: "Asked by", value: "Mei Chen" }],
  status: "Waiting for Mei Chen",
  buttons: [
    { action: "approve", label: "Approve" },
    { action: "deny", label: "Deny" },
  ],
};

export const reply = (markdown: string): Content => ({ kind: "reply", markdown });

/** Keeps the first copy of each message, and counts only U1's clicks. */
function recordingInbox() {
  const inbox = {
    messages: [] as IncomingMessage[],
    copies: [] as IncomingMessage[],
    clicks: [] as Click[],
    beforeCommit: async () => {},
    async message(message: IncomingMessage) {
      await inbox.beforeCommit();
      inbox.copies.push(message);
      if (inbox.messages.some(({ key }) => key === message.key)) return "duplicate" as const;
      inbox.messages.push(message);
      return "accepted" as const;
    },
    async decide(click: Click) {
      await inbox.beforeCommit();
      inbox.clicks.push(click);
      return { counted: click.user.id === "slack:U1", notice: "Only <@U1> can decide this." };
    },
  };
  return inbox;
}

const stored = (value: any) => JSON.parse(JSON.stringify(value));

/** A delivery as an outbox holds it: each attempt after the first is a retry, with the saved progress. */
function queued(
  send: (delivery: Delivery) => Promise<any>,
  target: Target,
  content: Content,
  preview = null,
) {
  const id = randomUUID();
  let attempts = 0;
  let progress: any = null;
  const saveProgress = async (saved: object) => {
    progress = stored(saved);
  };
  return () =>
    send({ ...stored(target), id, content, preview, progress, saveProgress, retry: attempts++ > 0 });
}

/** The real channel, with the manifest's scopes. The test fails on any invalid call, ping or unfurl. */
export async function startChannel({
  transport = "http" as Transport,
  config = {},
  start = true,
  timings = {},
} = {}) {
  const scopes = (slackManifest([], {}).manifest as any).oauth_config.scopes.bot;
  const slack = await startSlack({ transport, scopes, retryDelaysMs: [0, 50, 300] });
  const logged: string[] = [];
  const write = (fields: any, message: string) => void logged.push(`${message} ${fields.err?.message ?? ""}`);
  const log = { debug: write, info: write, warn: write, error: write, child: () => log };
  const { SLACK_BOT_TOKEN, SLACK_APP_TOKEN, SLACK_SIGNING_SECRET, SLACK_API_URL } = slack.env;
  const channel = createSlackChannel(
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
      timings: { previewDelayMs: 5, previewIntervalMs: 5, reconnectMs: 10, ...timings },
    },
  );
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

  const inbox = recordingInbox();
  const ready = () => expect.poll(() => channel.health()).toEqual({ ready: true });
  if (start) {
    channel.start(inbox);
    await ready();
  }
  const latest = async (act: Promise<unknown>) => act.then(() => inbox.messages.at(-1)!);
  const queue = (target: Target, content: Content, preview?: any) =>
    queued(channel.send, target, content, preview);
  return {
    slack,
    channel,
    inbox,
    url,
    ready,
    queue,
    send: (target: Target, content: Content, preview?: any) => queue(target, content, preview)(),
    ask: () => latest(slack.mention("U1", "hello")),
    command: (channel = "C1") => latest(slack.command("U1", "/weekly-report", { channel })),
    texts: () => slack.messages().map((message) => message.text),
  };
}
