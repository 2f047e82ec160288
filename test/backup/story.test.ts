// @module-tag slow
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBackups } from "../../src/store/backup/dump.ts";
import { openEmbedded } from "../../src/store/embedded.ts";
import { startBot } from "../support/bot.ts";
import { prepareDataDir } from "../support/database.ts";
import { silentLog } from "../support/log.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { restoreInto } from "./sample.ts";

test("a write approved after the backup is unknown after a restore, and is not made again", async () => {
  const payment = { to: "acme", amount: 5 };
  const bot = await startBot({
    config: { policy: [{ tool: "pay", action: "allow" }] },
    script: [calls("pay_safely", payment), says("Paid.")],
  });
  await bot.slack.mention("U1", "/payments pay acme");
  const card = await bot.card();
  const file = join(bot.desk.dir, "backup.gz");
  await createBackups(bot.app.db).write(file);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid.");

  await bot.restart(async () => {
    const folder = join(bot.desk.dir, ".deskhand");
    rmSync(folder, { recursive: true });
    await prepareDataDir(folder);
    const database = (await openEmbedded(folder, silentLog))!;
    await restoreInto(database, file).finally(database.close);
  });
  const inquiry = await bot.card("Did this happen?");
  await bot.sees("in which this was still pending");
  expect((await bot.sees(/Cancelled\. Deskhand was restored/)).buttons).toEqual([]);

  // The run's next write may have been made too, so it is asked about although a rule allows it.
  bot.model.push(calls("pay", { to: "globex", amount: 1 }));
  await bot.slack.click("U1", inquiry, "It happened");
  await bot.slack.click("U1", await bot.card("may already have been made"), "Approve");
  await bot.sees("deskhand restore");
  expect(bot.desk.calls()).toMatchObject([{ tool: "pay_safely", args: payment }]);
});
