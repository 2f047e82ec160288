// @module-tag slow
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import * as outbox from "../../src/outbox/deliver.ts";
import { Session } from "../../src/plugins/mcp/session.ts";
import * as deliveries from "../../src/store/deliveries.ts";
import { startLease } from "../../src/store/lease.ts";
import * as loading from "../../src/store/load-runs.ts";
import * as saving from "../../src/store/runs.ts";
import { shopFor } from "../mcp/fixture.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

const MOVE_JOB = sql`update pgboss.job set state = 'retry' where name = 'advance-slack' and state = 'active'`;

test("a lease goes stale before its job can move to another replica", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const db: any = { transaction: (body: any) => body() };
  const lease = startLease();
  expect(await lease(db, async () => false)).toBe(true);
  vi.advanceTimersByTime(8000);
  expect(await lease(db, async () => false)).toBe(false);
});

test.for(["nothing else", "its answer is lost", "the database is down", "Slack asks for a pause"])(
  "a Slack message that gets out after its sender was replaced is taken back, when %s",
  async (trouble) => {
    const { fetch } = globalThis;
    let thaw: (() => void) | undefined;
    vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
      if (thaw || !String(url).endsWith("chat.postMessage")) return fetch(url, init);
      await new Promise<void>((resolve) => (thaw = resolve));
      const response = await fetch(url, init);
      if (trouble !== "its answer is lost") return response;
      const { now } = Date;
      vi.spyOn(Date, "now").mockImplementation(() => now() + 6000);
      throw new TypeError("fetch failed");
    });
    onTestFinished(() => void vi.restoreAllMocks());
    const bot = await startBot({});
    await bot.slack.mention("U1", "/help");
    await expect.poll(() => thaw).toBeDefined();

    await bot.app.db.execute(MOVE_JOB);
    const first = await bot.sees("Commands");
    await expect.poll(async () => (await bot.app.db.query.outbox.findFirst())?.state).toBe("sent");
    if (trouble === "Slack asks for a pause") bot.slack.rateLimit("chat.delete", 1);
    if (trouble === "the database is down")
      for (const query of ["markSent", "fateOf"] as const)
        vi.spyOn(deliveries, query).mockRejectedValueOnce(new Error("It is down."));
    thaw!();

    const deletes = trouble === "Slack asks for a pause" ? 2 : 1;
    await expect.poll(() => bot.slack.callsTo("chat.delete")).toHaveLength(deletes);
    expect(bot.slack.messages().map(({ ts }) => ts)).toEqual([first.ts]);
  },
);

/** Makes the commit of a run's reply take 6 s, and runs `meanwhile` before its worker goes on. */
function slowCommit(meanwhile: () => Promise<unknown> = async () => {}) {
  const { saveProgress } = saving;
  const { now } = Date;
  vi.spyOn(saving, "saveProgress").mockImplementationOnce(async (...args) => {
    const carried = await saveProgress(...args);
    vi.spyOn(Date, "now").mockImplementation(() => now() + 6000);
    await meanwhile();
    return carried;
  });
  onTestFinished(() => void vi.restoreAllMocks());
}

test("a reply whose commit was only slow goes out on its first attempt", async () => {
  const bot = await startBot({});
  slowCommit();
  await bot.slack.mention("U1", "/help");
  await bot.sees("Commands");
  expect((await bot.app.db.query.outbox.findFirst())?.attempts).toBe(1);
});

test("a worker that is replaced between committing its reply and sending it sends nothing", async () => {
  const bot = await startBot({});
  slowCommit(async () => {
    await bot.app.db.execute(MOVE_JOB);
    await bot.sees("Commands");
  });
  await bot.slack.mention("U1", "/help");
  await expect.poll(() => bot.logs.map(({ msg }) => msg)).toContain("a job has moved to another worker");
  expect(bot.slack.callsTo("chat.postMessage")).toHaveLength(1);
});

test("what is posted while a reply is being carried goes after it, and neither goes twice", async () => {
  const bot = await startBot({});
  let resolve = () => {};
  const posted = new Promise<void>((done) => (resolve = done));
  slowCommit(() => posted);
  const asked = await bot.slack.mention("U1", "/help");
  await expect.poll(() => bot.app.db.query.outbox.findMany()).toHaveLength(1);
  await bot.slack.mention("U1", "/approvals", asked);
  await expect.poll(() => bot.app.db.query.outbox.findMany()).toHaveLength(2);
  resolve();
  await bot.sees("Nothing waits");
  expect(bot.slack.messages().map(({ text }) => text)).toEqual([
    expect.stringContaining("Commands"),
    expect.stringContaining("Nothing waits"),
  ]);
});

/** An approved refund whose worker has stood still for 12 s, while it listed the shop's tools. */
async function stalledRefund() {
  const shop = await shopFor("http");
  const bot = await startBot({
    config: { mcpServers: { shop: shop.config } },
    files: {
      "skills/pay/SKILL.md": "---\ndescription: Pays.\ntools: [refund]\n---\n",
      "skills/pay/workflow.yaml": "steps:\n  - { tool: refund, args: { order: A1, amount: 5 } }\n",
    },
  });
  await bot.slack.mention("U1", "/pay");
  const card = await bot.card();

  const writeState = async () => (await bot.app.db.query.writes.findFirst())?.state;
  const { listTools } = Session.prototype;
  let thaw: (() => void) | undefined;
  const listing = vi.spyOn(Session.prototype, "listTools").mockImplementation(async function (signal) {
    if (!thaw && (await writeState()) === "started") await new Promise<void>((resolve) => (thaw = resolve));
    return listTools.call(this, signal);
  });
  onTestFinished(() => listing.mockRestore());
  await bot.slack.click("U1", card, "Approve");
  await expect.poll(() => thaw).toBeDefined();

  const { now } = Date;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 12_000);
  onTestFinished(() => clock.mockRestore());
  const replace = async () => {
    await bot.app.db.execute(MOVE_JOB);
    await bot.sees("The outcome is unknown");
  };
  return { shop, bot, replace, thaw: thaw!, writeState };
}

test("a write that only stalled is sent", async () => {
  const { shop, bot, thaw } = await stalledRefund();
  thaw();
  await bot.sees("Ran:");
  expect(shop.calls("refund")).toHaveLength(1);
});

test("a write is not sent after a takeover, even before the successor has committed", async () => {
  const { shop, bot, thaw, writeState } = await stalledRefund();
  const { loadUnfinished } = loading;
  let resume: (() => void) | undefined;
  const load = vi.spyOn(loading, "loadUnfinished").mockImplementationOnce(async (...args) => {
    await new Promise<void>((resolve) => (resume = resolve));
    return loadUnfinished(...args);
  });
  onTestFinished(() => load.mockRestore());
  await bot.app.db.execute(MOVE_JOB);
  await expect.poll(() => resume).toBeDefined();
  thaw();
  await expect.poll(writeState).toBe("failed");
  await expect.poll(() => bot.logs.map(({ msg }) => msg)).toContain("a job has moved to another worker");
  resume!();
  await bot.sees("it was never sent");
  expect(shop.calls("refund")).toEqual([]);
  // The worker that was replaced must not hand back the job, which would replace its successor in turn.
  expect(bot.logs.filter(({ msg }) => msg.includes("a job failed"))).toEqual([]);
});

test("a write that has been called unknown is not sent, and the chat is told so", async () => {
  const { shop, bot, replace, thaw } = await stalledRefund();
  await replace();
  thaw();
  await bot.sees("it was never sent");
  expect(shop.calls("refund")).toEqual([]);
  await expect.poll(() => bot.slack.messages().flatMap(({ buttons }) => buttons)).toEqual([]);
});

test("a write is not sent after someone has answered that it did not happen", async () => {
  const { shop, bot, replace, thaw, writeState } = await stalledRefund();
  await replace();
  await bot.slack.click("U1", await bot.sees("Did this happen?"), "It did not happen");
  await expect.poll(writeState).toBe("not_happened");
  thaw();
  await expect.poll(async () => (await bot.app.db.query.writes.findFirst())?.result).toBeTruthy();
  expect(shop.calls("refund")).toEqual([]);
});

test("someone who answered that an unsent write happened is corrected", async () => {
  const { shop, bot, replace, thaw } = await stalledRefund();
  await replace();
  await bot.slack.click("U1", await bot.sees("Did this happen?"), "It happened");
  await bot.sees("☑️");
  thaw();
  expect((await bot.sees("did not happen after all")).text).toContain("it was never sent");
  expect(shop.calls("refund")).toEqual([]);
});

function latch() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  onTestFinished(() => resolve());
  return { opened: promise, open: resolve };
}
test("a worker that thaws while it sends one run's reply leaves the next run to its successor", async () => {
  const bot = await startBot({
    script: [
      says("Zero."),
      says("One."),
      calls("pay", { to: "acme", amount: 5, how: "hold" }),
      says("Paid."),
    ],
    config: { policy: [{ tool: "pay", action: "allow" }] },
  });
  const [queued, frozen] = [latch(), latch()];
  const { deliverCarried } = outbox;
  const sending = vi.spyOn(outbox, "deliverCarried").mockImplementation(async (...args) => {
    if (args[2].markdown === "Zero.") await queued.opened;
    await deliverCarried(...args);
    if (args[2].markdown === "One.") await frozen.opened;
  });
  onTestFinished(() => sending.mockRestore());
  const asked = await bot.slack.mention("U1", "/payments zero");
  await eventually(() => expect(sending).toHaveBeenCalled());
  await bot.slack.mention("U1", "/payments one", asked);
  await bot.slack.mention("U1", "/payments pay", asked);
  queued.open();
  await bot.sees("One.");
  await bot.app.db.execute(MOVE_JOB);
  await eventually(() => expect(bot.desk.calls("pay")).toHaveLength(1));

  const { now } = Date;
  vi.spyOn(Date, "now").mockImplementation(() => now() + 6000);
  frozen.open();
  await expect.poll(() => bot.logs.map(({ msg }) => msg)).toContain("a job has moved to another worker");
  const doubts = bot.matching("The outcome is unknown").map(({ text }) => text);
  bot.desk.release();
  await bot.sees("Paid.");
  expect(doubts).toEqual([]);
});
