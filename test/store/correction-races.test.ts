// @module-tag slow
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { outbox, waits } from "../../src/store/schema.ts";
import { eventually } from "../support/bot.ts";
import { type ChatRequest, calls, callsAll } from "../support/model-stand-in.ts";
import { payingModel, startReplicas } from "../support/replicas.ts";

const ANN = "slack:U1";

/** Answers by what it is sent, so it does not mind being asked again after a crash. */
function correctingModel(request: ChatRequest) {
  const { role, content } = request.messages.at(-1);
  if (role === "tool" && content.includes('"answer"'))
    return calls("pay", { to: JSON.parse(content).answer, amount: 1 });
  const [, whom] = /ask about (\w+)$/.exec(content) ?? [];
  if (whom) return calls("ask_user", { question: "Whom?", choices: [`${whom}-a`, `${whom}-b`] });
  const [, code, to] = /correct (\w+) for (\w+)$/.exec(content) ?? [];
  if (!code) return payingModel(request);
  return callsAll(["pay", { to, amount: 80 }], ["withdraw_card", { code, replace: true }]);
}

async function startOffice() {
  const policy = [
    { tool: "pay", when: "args.amount < 90", action: "allow" },
    { tool: "pay", approvers: ["slack:U3"] },
  ];
  const office = await startReplicas({ policy }, correctingModel);
  return {
    ...office,
    paidTo: (to: string) =>
      office.desk.calls().flatMap(({ args }) => (args.to.split("-")[0] === to ? args.amount : [])),
    async cardFor(bot: Awaited<ReturnType<typeof office.start>>, text: string, thread: string) {
      await bot.say(ANN, text, thread);
      await office.quiet();
      return (await office.openCards()).at(-1);
    },
  };
}

test("of an approval and a correction that race, exactly one is paid", async () => {
  const { start, cardFor, quiet, paidTo, logs, record } = await startOffice();
  const bot = await start();
  for (let round = 0; round < 8; round++) {
    const to = `p${round}`;
    const { id, code } = await cardFor(bot, `/payments ${to} 100`, to);
    const [, vote] = await Promise.all([
      bot.say(ANN, `correct ${code} for ${to}`, to),
      sleep(round * round * 10).then(() => bot.decide("slack:U3", "approve", id)),
    ]);
    await quiet();
    expect(paidTo(to)).toEqual([vote.counted ? 100 : 80]);
  }
  expect((await record()).filter(({ event }) => event === "verdict")).toHaveLength(8);
  expect(logs.filter((line) => /deadlock|a job failed/.test(line))).toEqual([]);
});

test("of two buttons and a typed answer that race, one counts", async () => {
  const { start, cardFor, quiet, paidTo, db } = await startOffice();
  const bot = await start();
  for (const to of ["p0", "p1", "p2"]) {
    const { id } = await cardFor(bot, `/payments ask about ${to}`, to);
    await Promise.all([
      bot.say(ANN, "2", to),
      bot.decide(ANN, "choice1", id),
      bot.decide(ANN, "choice2", id),
    ]);
    await quiet();
    expect(paidTo(to)).toEqual([1]);
  }
  expect((await db.select().from(waits)).map(({ verdict }) => verdict)).toEqual(Array(3).fill("answered"));
});

test.for(["before", "after"] as const)(
  "a correction is made once, with a crash %s each commit",
  async (when) => {
    const { start, cardFor, quiet, busy, paidTo, db, openCards } = await startOffice();
    let bot = await start();
    let commit = 1;
    for (let crashed = true; crashed; commit++) {
      const to = `p${commit}`;
      const { id, code, conversationId } = await cardFor(bot, `/payments ${to} 100`, to);
      await bot.say(ANN, `correct ${code} for ${to}`, to);
      const { life } = bot;
      life.crashAt = { commit, when };
      await eventually(async () => expect(life.dead || !(await busy())).toBe(true));
      life.crashAt = null;
      crashed = life.dead;
      if (crashed) {
        void bot.stop();
        bot = await start();
      }
      await quiet();

      expect((await bot.decide("slack:U3", "approve", id)).counted).toBe(false);
      // A write that had started is not repeated: a person is asked about it.
      const inDoubt = (await openCards()).find(({ kind }) => kind === "unknown");
      expect(paidTo(to)).toBeOneOf(inDoubt ? [[], [80]] : [[80]]);
      if (inDoubt) await bot.decide(ANN, "happened", inDoubt.id);
      const posted = (await db.select().from(outbox)).filter((row) => row.conversationId === conversationId);
      expect(posted.filter(({ markdown }) => markdown?.includes("Withdrawn to be replaced"))).toHaveLength(1);
    }
    expect(commit).toBeGreaterThan(3);
  },
);
