import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { openQueue } from "../../src/store/queue.ts";
import { runs } from "../../src/store/schema.ts";
import { expireWaits, lockWaits } from "../../src/store/waits.ts";
import { ageHeartbeats, serve } from "../support/binary.ts";
import { startBot, strictModel, strictSlack, watching } from "../support/bot.ts";
import { queryPostgres } from "../support/database.ts";
import { createDesk } from "../support/desk.ts";
import { silentLog } from "../support/log.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { startReplicas } from "../support/replicas.ts";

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
    expect(bot.matching("Ran: Pay 5")).toHaveLength(1);
  });

  test("replicas migrate together, and one that was frozen inside a write only reports its result", async () => {
    const slack = await strictSlack("http");
    const { sees, card, matching } = watching(slack);
    const model = await strictModel([calls("pay", { to: "acme", amount: 5, how: "hold" }), says("Paid.")]);
    const desk = await createDesk({ empty: true });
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
    expect(matching("Ran: Pay 5")).toHaveLength(1);
    expect(desk.calls()).toHaveLength(1);
  });
});

const FINANCE = ["slack:U2", "dingtalk:u200", "slack:U3", "slack:U4", "slack:U5"];
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, n) => make(n));

/** Two bots on one database, each with its own connections. */
async function startPair(rule: object = {}, config: object = {}) {
  const office = await startReplicas({
    people: { mei: ["slack:U2", "dingtalk:u200"], ann: ["slack:U1", "dingtalk:u100"] },
    roles: { finance: ["mei", "slack:U3", "slack:U4", "slack:U5"], admin: ["slack:U6"] },
    policy: [{ tool: "pay", approvers: ["finance"], ...rule }],
    ...config,
  });
  const pair = [await office.start(), await office.start()];
  const on = (n: number) => pair[n % 2]!;
  return {
    ...office,
    on,
    paid: () =>
      office.desk
        .calls()
        .map(({ args }) => `${args.to} ${args.amount}`)
        .sort(),
    /** Returns one card for each asker. */
    async ask(askers: string[], amount = 100) {
      await Promise.all(askers.map((id, n) => on(n).say(id, `/payments p${n} ${amount}`, `p${n}`)));
      await office.quiet();
      const cards = await office.openCards();
      expect(cards).toHaveLength(askers.length);
      return cards;
    },
    /** The verified audit record. A deadlock that a retry hid would still have been logged. */
    async outcome() {
      await office.quiet();
      expect(office.logs.filter((line) => /deadlock|a job failed/.test(line))).toEqual([]);
      const record = await office.record();
      const of = (event: string, id?: string) =>
        record.filter((row) => row.event === event && (!id || row.approvalId === id));
      return {
        record,
        of,
        verdictsOn: (id: string) => of("verdict", id).map(({ details }) => details.verdict),
      };
    },
  };
}

const byAnn = (count: number) => times(count, () => "slack:U1");
const asPaid = (cards: any[]) => cards.map(({ args }) => `${args.to} ${args.amount}`).sort();

describe.skipIf(inject("database") !== "postgres")("between two replicas (needs TEST_DATABASE_URL)", () => {
  test("when everyone votes at once, by button and by code, the quorum is reached once", async () => {
    const { ask, on, paid, outcome } = await startPair({ quorum: 2 });
    const cards = await ask(byAnn(5));
    await Promise.all(
      cards.flatMap(({ id, code, args }) =>
        FINANCE.flatMap((voter, n) => [
          on(n).decide(voter, "approve", id),
          on(n + 1).say(voter, `approve ${code}`, args.to),
        ]),
      ),
    );
    const { of, verdictsOn } = await outcome();
    for (const { id } of cards) {
      const voters = of("vote", id).map(({ actor }) => actor!.replace("dingtalk:u200", "slack:U2"));
      expect([voters.length, new Set(voters).size, of("refusal", id).length]).toEqual([2, 2, 8]);
      expect(verdictsOn(id)).toEqual(["approved"]);
    }
    expect(paid()).toEqual(asPaid(cards));
  });

  test("one person who votes on two platforms at once counts once", async () => {
    const { ask, on, paid, outcome, openCards } = await startPair({ quorum: 2 });
    const cards = await ask(byAnn(5));
    for (const { id } of cards) {
      const answers = await Promise.all(times(8, (n) => on(n >> 1).decide(FINANCE[n % 2]!, "approve", id)));
      expect(answers.filter(({ counted }) => counted)).toHaveLength(1);
    }
    expect((await outcome()).of("verdict")).toEqual([]);
    expect((await openCards()).map(({ votes }) => votes.length)).toEqual([1, 1, 1, 1, 1]);
    expect(paid()).toEqual([]);
  });

  test.for([
    [
      "a person's total, over both their identities",
      { amount: "double(args.amount)", total: 350 },
      ["slack:U1", "dingtalk:u100"],
    ],
    ["everyone's count", { count: 3, for: "everyone" }, ["slack:U1", "slack:U4", "slack:U5"]],
  ] as const)("writes that start together keep to %s", async ([, cap, askers]) => {
    const { ask, on, paid, outcome } = await startPair({}, { caps: [{ tool: "pay", per: "24h", ...cap }] });
    const cards = await ask(times(12, (n) => askers[n % askers.length]!));
    // A pause lines them all up, so that one commit lets them go.
    await on(0).say("slack:U6", "/pause", "admin");
    await Promise.all(cards.map(({ id }, n) => on(n).decide("slack:U3", "approve", id)));
    await outcome();
    await on(1).say("slack:U6", "/resume", "admin");
    const { of } = await outcome();
    expect(paid()).toHaveLength(3);
    expect(of("refusal").map(({ details }) => details.why)).toEqual(
      times(9, () => expect.stringContaining("cap")),
    );
  });

  test("of an edit and an approval one wins, and no vote passes to the new arguments", async () => {
    const { ask, on, paid, outcome, openCards } = await startPair();
    const cards = await ask(byAnn(12));
    const approved = [];
    for (const [n, card] of cards.entries()) {
      // The head start sweeps from one side to the other.
      const [vote, edit] = await Promise.all([
        sleep(Math.max(0, n - 4) ** 3).then(() => on(n).decide("slack:U3", "approve", card.id)),
        sleep(Math.max(0, 4 - n) ** 4).then(() =>
          on(n + 1).decide("slack:U1", "edit", card.id, { amount: "9000" }),
        ),
      ]);
      expect(vote.counted).toBe(!edit.counted);
      if (vote.counted) approved.push(card);
    }
    const { verdictsOn } = await outcome();
    for (const card of cards)
      expect(verdictsOn(card.id)).toEqual([approved.includes(card) ? "approved" : "edited"]);
    expect(paid()).toEqual(asPaid(approved));
    const renewed = times(cards.length - approved.length, () => ({ args: { amount: 9000 }, votes: [] }));
    expect(await openCards()).toMatchObject(renewed);
    expect([approved.length, renewed.length]).not.toContain(0);
  });

  test("of an expiry and an approval one wins, and the click's answer says which", async () => {
    const { ask, on, paid, outcome, expire, database } = await startPair();
    // The bots sweep only once a second, which would seldom meet a click.
    const queue = await openQueue(database, [], silentLog);
    onTestFinished(queue.close);
    const sweep = () => expireWaits({ db: database.db, queue }, sql`true`);
    const cards = await ask(byAnn(12));
    const approved = [];
    for (const [n, card] of cards.entries()) {
      await expire(card.id, n === 11 ? 60_000 : n * n);
      const [vote] = await Promise.all([
        on(n).decide("slack:U3", "approve", card.id),
        sleep(n * n).then(sweep),
      ]);
      if (vote.counted) approved.push(card);
      else expect(vote.notice).toContain("Expired");
    }
    await expect.poll(async () => (await outcome()).of("verdict")).toHaveLength(cards.length);
    const { verdictsOn } = await outcome();
    for (const card of cards)
      expect(verdictsOn(card.id)).toEqual([approved.includes(card) ? "approved" : "expired"]);
    expect(paid()).toEqual(asPaid(approved));
    expect([0, cards.length]).not.toContain(approved.length);
  });

  test("a vote that waits for the card's lock until after the deadline is too late", async () => {
    const { ask, on, paid, outcome, db } = await startPair();
    const [{ id }] = await ask(byAnn(1));
    const { vote } = await db.transaction(async (tx) => {
      await lockWaits(tx, [{ id }]);
      const vote = on(0).decide("slack:U3", "approve", id);
      const waiters = sql`select from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'`;
      await expect.poll(async () => (await db.execute(waiters)).rows).not.toEqual([]);
      await tx.execute(sql`update waits set expires_at = clock_timestamp()`);
      return { vote };
    });
    expect(await vote).toMatchObject({ counted: false, notice: expect.stringContaining("Expired") });
    await expect.poll(async () => (await outcome()).verdictsOn(id)).toEqual(["expired"]);
    expect(paid()).toEqual([]);
  });

  test("no write starts between a pause and its resume, and none is left behind", async () => {
    const { ask, on, paid, outcome } = await startPair();
    const cards = await ask(byAnn(24));
    for (let round = 0; round < 6; round++) {
      const [late, ...batch] = cards.slice(round * 4, round * 4 + 4);
      await Promise.all(batch.map(({ id }, n) => on(n).decide("slack:U3", "approve", id)));
      await sleep(round * 10);
      await on(round).say("slack:U6", "/pause", "admin");
      await on(round).decide("slack:U3", "approve", late.id);
      // Every other resume races the workers that are just finding the pause.
      if (round % 2 === 0) expect((await outcome()).of("execution")).toHaveLength(paid().length);
      await on(round + 1).say("slack:U6", "/resume", "admin");
    }
    const { record, of } = await outcome();
    const order = record.map(({ event }) => event).filter((event) => /pause|resume|execution/.test(event));
    expect(order.join(" ")).not.toContain("pause execution");
    expect(of("resume").some(({ details }) => details.held > 0)).toBe(true);
    expect(paid()).toEqual(asPaid(cards));
  });
});
