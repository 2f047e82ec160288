// @module-tag slow
// A release's backup, restored by today's build. The release may have gone on after it, so no old yes is acted on.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, watching } from "../support/bot.ts";
import { prepareDataDir } from "../support/database.ts";
import { DAY_MS } from "./databases.ts";
import { CASES, type Reopened, reopen } from "./reopen.ts";

const UNFINISHED = ["pending", "edited", "voted", "workflow", "paused", "started", "repeatable"];

for (const each of CASES) {
  const { name, folder, recording, database, skip } = each;
  const { cards, schedule } = recording;
  const dueTimesSoFar = () => Math.floor((Date.now() - schedule.firedAt) / DAY_MS);

  describe.skipIf(skip)(`format ${name}, restored from its backup into ${database}`, () => {
    let bot: Reopened;
    let dueBeforeRestore: number;
    beforeAll(async () => {
      bot = await reopen(each);
      // The file's checksum covers its dates, so they cannot be moved.
      bot.env.RETENTION = "36500d";
      if (!bot.postgresUrl) await prepareDataDir(join(bot.dir, ".deskhand"));
      dueBeforeRestore = dueTimesSoFar();
      await bot.command("restore", join(folder, "backup.gz"));
      await bot.serve();
    });
    afterAll(() => bot?.close());

    const inquiryAbout = (to: string) =>
      eventually(() => {
        const inquiry = watching(bot.slack)
          .matching(`to ${to}`)
          .find(({ channel, buttons }) => channel === "C1" && buttons[0]?.label === "It happened");
        if (!inquiry) throw new Error(`Nobody is asked whether the payment to ${to} happened.`);
        return inquiry;
      });

    test("the audit chain verifies, and goes on with the restore", async () => {
      expect((await bot.expectAuditIntact()).map(({ event }) => event)).toContain("restore");
    });

    test("the tickets are whole", () => bot.expectTicketsWhole());

    test("undelivered replies arrive, and the task finishes", () => bot.expectLooseEndsTied());

    test("writes are paused, and each unfinished one is asked about", async () => {
      expect((await bot.omar.get("/api/session")).body.pausedBy).toEqual(expect.any(String));
      for (const to of UNFINISHED) await inquiryAbout(to);
    });

    describe("with writes resumed", () => {
      beforeAll(async () => void (await bot.omar.ask("resume", "/resume")));

      test("the old Approve buttons are answered, and run nothing", async () => {
        for (const to of ["pending", "edited", "approved", "denied"])
          await bot.pressInVain("U1", cards[to], "Approve");
        expect(await bot.dingtalk.click("u100", cards.dingtalk, "Approve")).toMatchObject({ acked: true });
        expect(await bot.mei.decide(cards.console, "approve")).toMatchObject({ counted: false });
        expect(bot.ledger()).toEqual([]);
      });

      test("a write that did not happen is made under its old key", async () => {
        await bot.payAfterAll("unknown", cards.unknown);
        await bot.payAfterAll("pending", await inquiryAbout("pending"));
        expect(bot.ledger()).toEqual([bot.payment("unknown"), bot.payment("pending")]);
      });

      test("the chain verifies with its new rows, and nothing has happened twice", async () => {
        await bot.expectAuditIntact();
        await bot.stopAndExpectNothingTwice();
        expect(bot.slack.messages("C2").length).toBeLessThanOrEqual(1 + dueTimesSoFar() - dueBeforeRestore);
        expect(bot.ledger().filter(({ args }) => !["unknown", "pending"].includes(args.to))).toEqual([]);
      });
    });
  });
}
