import { describe, expect, inject, test } from "vitest";
import { runs } from "../../src/store/schema.ts";
import { ageHeartbeats, serve } from "../support/binary.ts";
import { startBot, strictModel, strictSlack, watching } from "../support/bot.ts";
import { queryPostgres } from "../support/database.ts";
import { createDesk } from "../support/desk.ts";
import { calls, says } from "../support/model-stand-in.ts";

describe.skipIf(inject("database") !== "postgres")("on Postgres (needs TEST_DATABASE_URL)", () => {
  test("twenty copies of a message are one run, and of twenty clicks one counts", async () => {
    const bot = await startBot({ script: [calls("pay", { to: "acme", amount: 5 }), says("Over.")] });
    const asked = await bot.slack.mention("U1", "/payments pay");
    await Promise.all(Array.from({ length: 10 }, asked.redeliver));
    const approvalId = (await bot.card()).buttons[0]!.value;
    const user = { id: "slack:U1", name: "Mei" };
    const actions = Array.from({ length: 20 }, (_, n) => (n % 2 ? "approve" : "deny"));
    const answers = await Promise.all(
      actions.map((action) => bot.app.operations.chat.decide({ approvalId, action, user })),
    );
    await bot.sees("Over.");
    const won = actions.filter((_, index) => answers[index]!.counted);
    expect(won).toHaveLength(1);
    expect(bot.desk.calls()).toHaveLength(won[0] === "approve" ? 1 : 0);
    expect(await bot.app.db.$count(runs)).toBe(1);
  });

  test("a write's result is kept when the database drops every connection meanwhile", async () => {
    const bot = await startBot({
      script: [calls("pay", { to: "acme", amount: 5, how: "hold" }), says("Paid.")],
    });
    await bot.slack.mention("U1", "/payments pay");
    await bot.slack.click("U1", await bot.card(), "Approve");
    await expect.poll(() => bot.desk.calls()).toHaveLength(1);
    const others = "from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
    await queryPostgres(bot.desk.postgresUrl!, `select pg_terminate_backend(pid) ${others}`);
    bot.desk.release();
    await bot.sees("Paid.");
    expect(bot.matching("Done: Pay 5")).toHaveLength(1);
  });

  test("replicas migrate together, and one that was frozen inside a write only reports its result", async () => {
    const slack = await strictSlack("http");
    const { sees, card, matching } = watching(slack);
    const model = await strictModel([calls("pay", { to: "acme", amount: 5, how: "hold" }), says("Paid.")]);
    const desk = await createDesk();
    const env = { ...slack.env, ...model.env };
    const replicas = await Promise.all([serve(desk, { env }), serve(desk, { env })]);
    slack.deliverTo(replicas[0].url);
    await slack.mention("U1", "/payments pay");
    await slack.click("U1", await card(), "Approve");
    await sees("Approved by");
    await expect.poll(() => desk.calls()).toHaveLength(1);

    const { child } = replicas.find((replica) => replica.child.pid === desk.calls()[0].pid)!;
    child.kill("SIGSTOP");
    await ageHeartbeats(desk);
    await sees("The outcome is unknown");
    desk.release();
    child.kill("SIGCONT");
    await sees("Paid.");
    expect(matching("Done: Pay 5")).toHaveLength(1);
    expect(desk.calls()).toHaveLength(1);
  });
});
