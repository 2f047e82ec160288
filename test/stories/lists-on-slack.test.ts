// @module-tag slow
import { expect, onTestFinished, test, vi } from "vitest";
import { People } from "../../src/gate/people.ts";
import { eventually, startBot } from "../support/bot.ts";
import { BANDS } from "../support/lists.ts";
import { chunk, raw } from "../support/model-stand-in.ts";
import { payingModel } from "../support/replicas.ts";

test("leaving some out is kept while its author is looked up, and no later Approve all overtakes it", async () => {
  const bot = await startBot({ script: payingModel, config: BANDS });
  const { chat } = bot.app.operations;
  bot.slack.setGroup("S1", ["U2", "U3"]);
  await bot.slack.mention("U1", "/payments ann 100 bob 100 cy 100");
  const approvalId = (await bot.card("3 changes")).buttons[0]!.value;
  const second = (await bot.app.db.query.waits.findMany()).find(({ line }) => line === 2)!;

  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const { admit } = People.prototype;
  vi.spyOn(People.prototype, "admit").mockImplementation(async function (user, fresh) {
    if (user.id === "slack:U3") await answered;
    return admit.call(this, user, fresh);
  });
  onTestFinished(answer);

  const [slow, quick] = [
    { id: "slack:U3", name: "U3" },
    { id: "slack:U2", name: "U2" },
  ];
  const kept = { counted: false, kept: true };
  const values = { except: "2" };
  expect(await chat.decide({ approvalId, action: "leaveOut", values, user: slow }, 50)).toMatchObject(kept);
  expect(await chat.decide({ approvalId, action: "approve", user: quick })).toMatchObject(kept);
  expect(await chat.decide({ approvalId: second.id, action: "approve", user: quick })).toMatchObject(kept);
  expect(bot.desk.calls()).toEqual([]);

  answer();
  await bot.sees("Approved: no. 1, 3. Left out: no. 2.");
  await bot.sees("Over.");
  await eventually(() => expect(bot.matching("already settled")).toHaveLength(2));
  expect(bot.desk.calls().map(({ args }) => args.to)).toEqual(["ann", "cy"]);
});

test("a reply that is cut short in the middle of its calls makes none, and says so", async () => {
  const call = {
    index: 0,
    id: "a",
    type: "function",
    function: { name: "pay", arguments: '{"to":"ann","amount":5}' },
  };
  const bot = await startBot({ script: () => raw([chunk({ tool_calls: [call] }), chunk({}, "length")]) });
  await bot.slack.mention("U1", "/payments everyone");
  await bot.sees("none of its calls was made");
  expect(await bot.app.db.query.waits.findMany()).toEqual([]);
});
