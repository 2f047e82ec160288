import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { startClaim } from "../../src/store/dispatcher.ts";
import { startBot } from "../support/bot.ts";

test("a claim goes stale before its job can move to another replica", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const isFresh = startClaim();
  expect(isFresh()).toBe(true);
  vi.advanceTimersByTime(8000);
  expect(isFresh()).toBe(false);
});

test("a Slack message that gets out after its sender was replaced is taken back", async () => {
  const { fetch } = globalThis;
  let thaw: (() => void) | undefined;
  const network = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    if (!thaw && String(url).endsWith("chat.postMessage"))
      await new Promise<void>((resolve) => (thaw = resolve));
    return fetch(url, init);
  });
  onTestFinished(() => network.mockRestore());
  const bot = await startBot({});
  await bot.slack.mention("U1", "/help");
  await expect.poll(() => thaw).toBeDefined();

  await bot.app.db.execute(sql`update pgboss.job set state = 'retry' where name = 'deliver-slack'`);
  const first = await bot.sees("Commands");
  await expect.poll(async () => (await bot.app.db.query.outbox.findFirst())?.state).toBe("sent");
  thaw!();

  await expect.poll(() => bot.slack.callsTo("chat.delete")).toHaveLength(1);
  expect(bot.slack.messages().map(({ ts }) => ts)).toEqual([first.ts]);
});
