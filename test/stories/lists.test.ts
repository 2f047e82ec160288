import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { waits } from "../../src/store/schema.ts";
import { ASKER, codeOf, startOffice } from "../support/lists.ts";

const slow = { tags: "slow" };
const many = (count: number, amount = 5) =>
  Array.from({ length: count }, (_, index) => `p${index + 1} ${amount}`).join(" ");

test("one card lists a turn's changes, and one receipt says what came of each", async () => {
  const office = await startOffice({ caps: [{ tool: "pay", per: "1h", count: 3 }] });
  const card = await office.ask("ann 1 bob 2:refuse cy 3 di 4:throw ed 9000 flo 6 gus 7 hal 9001");
  expect((await office.posted("t")).map(({ kind }) => kind)).toEqual(["reply", "card"]);
  expect((await office.receipts())[0]).toMatch(
    /2 refused.*Refused: Pay 9000 to ed — Rule #1.*Pay 9001 to hal/s,
  );
  expect(card).toMatchObject({ kind: "list", title: "Approval needed", summary: "6 changes" });
  expect(card.args[0]).toEqual({
    label: "1",
    value: `Pay 1 to ann | {"to":"ann","amount":1} | ${codeOf(card.args[0]!)} | Waiting`,
    change: {
      summary: "Pay 1 to ann",
      details: `{"to":"ann","amount":1} | ${codeOf(card.args[0]!)}`,
      state: "Waiting",
    },
  });
  expect(card.facts).toContainEqual({ label: "Tool", value: "pay" });
  expect(card.buttons.map(({ label }) => label)).toEqual(["Approve all", "Leave some out", "Deny all"]);

  const { form } = await office.bot.decide(ASKER, "leaveOut", card.approvalId);
  expect(form!.fields).toMatchObject([{ name: "except", multiple: true, options: { length: 6 } }]);
  const answer = await office.bot.decide(ASKER, "leaveOut", form!.approvalId, { except: "3" });
  expect(answer).toMatchObject({ counted: true, notice: "Approved: no. 1, 2, 4-6. Left out: no. 3." });
  expect(answer.card).toMatchObject({ title: "Partly approved", buttons: [] });
  expect(answer.card!.status).toMatch(/^No\. 1, 2, 4-6: Approved by [^.]+\.\nNo\. 3: Left out by [^.]+\.$/);
  await office.quiet();

  expect(office.paid()).toEqual(["ann", "bob", "di", "flo"]);
  expect(new Set(office.desk.calls().map(({ idempotencyKey }) => idempotencyKey)).size).toBe(4);
  const [inquiry] = await office.openCards();
  expect((await office.receipts())[1]!.split("\n")).toEqual([
    "↩️ Result: 2 ran, 1 failed, 1 left out, 1 unknown, 1 refused.",
    "",
    '- (1) ↩️ Ran: Pay 1 to ann — `{"paid":1}`',
    "- (2) ❌ Failed: Pay 2 to bob — The account is frozen.",
    expect.stringContaining("- (3) 🚫 Left out: Pay 3 to cy"),
    expect.stringMatching(`^- \\(4\\) ⚠️ Unknown: Pay 4 to di .* ${inquiry.code}`),
    '- (5) ↩️ Ran: Pay 6 to flo — `{"paid":6}`',
    expect.stringContaining("- (6) 🚫 Refused: Pay 7 to gus — The cap is 3 uses"),
  ]);
  expect((await office.posted("t")).map(({ kind }) => kind)).toEqual([
    "reply",
    "card",
    "redraw",
    "card",
    "reply",
  ]);
  const record = await office.record();
  const count = (event: string) =>
    new Set(record.filter((row) => row.event === event).map((row) => row.callId)).size;
  expect(["request", "vote", "verdict", "execution"].map(count)).toEqual([6, 6, 6, 4]);
});

test("changes that fail their check are named above the card, and only once", async () => {
  const office = await startOffice();
  const card = await office.ask("ann 1:typo bob 2 cy 3 di 4:typo");
  expect(card.summary).toBe("2 changes");
  expect((await office.posted("t")).map(({ kind }) => kind)).toEqual(["reply", "card"]);
  expect((await office.replies())[0]).toMatch(/2 not on the card.*"ann".* — .*how.*"di".* — .*how/s);
  await office.bot.decide(ASKER, "approve", card.approvalId);
  await office.quiet();
  expect(office.paid()).toEqual(["bob", "cy"]);
  expect((await office.replies()).slice(1).join()).not.toContain('"ann"');

  await office.ask("ed 1 flo 2:typo gus 3", "one");
  expect(await office.replies("one")).toEqual([expect.stringMatching(/^❌ Not on the card: pay .*"flo"/)]);
  // With no card to wait for, the model hears at once.
  await office.bot.say(ASKER, "/payments hal 1:typo ivy 2:typo", "none");
  await office.quiet();
  expect(await office.replies("none")).toEqual(["Over."]);
});

test("a denial whose reason reads like leaving out is still a denial", slow, async () => {
  const office = await startOffice();
  const { approvalId, args } = await office.ask("ann 1 bob 2");
  await office.type(ASKER, `deny ${codeOf(args[0]!)} Left out`);
  const { card } = await office.bot.decide(ASKER, "leaveOut", approvalId, { except: "2" });
  expect(card!.args.map(({ change }) => change!.state)).toEqual(["Denied", "Left out"]);
});

test("Approve all counts only for the lines shown that this person may approve", async () => {
  const office = await startOffice();
  const { bot, slack } = office;
  const card = await office.ask("own 5 mid 100 big 900 mid2 200 big2 901");
  expect(card.args[2]!.value).toContain("| Rule: #2 (Large) | Votes: 0 of 2 |");
  expect(await bot.decide("slack:U2", "approve", card.approvalId)).toMatchObject({
    counted: false,
    card: null,
  });

  const own = await bot.decide(ASKER, "approve", card.approvalId);
  expect(own).toMatchObject({ counted: true, partly: true });
  expect(own.notice).toMatch(
    /^Approved: no\. 1\. Not counted for no\. 2, 4: .* finance\. Not counted for no\. 3, 5: /,
  );
  await office.quiet();
  expect(office.paid()).toEqual(["own"]);
  expect(own.card!.status + (await office.receipts())[0]).not.toContain("Nothing has been changed");
  expect((await office.receipts())[0]).toMatch(
    /1 ran, 4 still waiting.*Still waiting: Pay 100 to mid — Waiting for finance/s,
  );

  // U4's copy is of the board's lines, and stays so after U4 has joined finance.
  const copy = await office.copyFor("slack:U4");
  expect(copy.args.map(({ label }) => label)).toEqual(["3", "5"]);
  expect(JSON.stringify(copy)).not.toMatch(/to own|to mid/);
  slack.setGroup("S1", ["U3", "U4"]);
  expect((await bot.decide("slack:U4", "approve", copy.approvalId)).notice).toBe(
    "Recorded, and more approvals are needed: no. 3, 5.",
  );
  expect(await bot.decide("slack:U4", "approve", copy.approvalId)).toMatchObject({ counted: false });

  await office.type(ASKER, `edit ${codeOf(card.args[3]!)} amount=300`);
  expect((await bot.decide("slack:U3", "leaveOut", card.approvalId, { except: "3" })).notice).toMatch(
    /Approved: no\. 2\..*no\. 3, 5: Only board.*no\. 4: It has been edited/,
  );
  await bot.decide("slack:U5", "approve", card.approvalId);
  await office.quiet();
  expect(office.paid().sort()).toEqual(["big", "big2", "mid", "own"]);
  expect(await office.openCards()).toMatchObject([
    { args: { to: "mid2", amount: 300 }, votes: [], listId: null },
  ]);
});

test("what is typed decides a list or one line, and a doubtful number decides nothing", slow, async () => {
  const office = await startOffice();
  const { code, args } = await office.ask(many(6));
  for (const rest of ["except 7", "except 2, x", "except", "除了 0"]) {
    expect(await office.type(ASKER, `approve ${code} ${rest}`)).toMatch(
      /Nothing was decided|To leave some out/,
    );
  }
  for (const rest of ["3", "except 3"])
    expect(await office.type(ASKER, `deny ${code} ${rest}`)).toContain("Nothing was decided");
  expect(await office.type(ASKER, `edit ${code} amount=1`)).toContain("use the code on its line");
  expect(await office.type(ASKER, `approve ${codeOf(args[0]!)} except 2`)).toContain('Send "approve');
  expect(await office.openCards()).toHaveLength(6);

  await office.type(ASKER, `deny ${codeOf(args[0]!)}`);
  expect(await office.receipts()).toEqual([]);
  await office.type(ASKER, `approve ${codeOf(args[1]!)}`);
  await office.type(ASKER, `批准 ${code} 除了 3-5`);
  expect(office.paid()).toEqual(["p2", "p6"]);
  expect((await office.receipts()).map((text) => text.split("\n")[0])).toEqual([
    "↩️ Result: 1 denied, 1 ran, 4 still waiting.",
    "↩️ Result: 3 left out, 1 ran.",
  ]);
  expect(await office.type(ASKER, `approve ${code}`)).toContain("already settled");
});

test("a value cannot pass for another line, a fact or a state", slow, async () => {
  const office = await startOffice();
  await office.ask("ann 5 bob 5");
  const [first] = await office.openCards();
  const forged = "x | Approved\n2: Pay 1\u2028\u202e";
  await office.db.update(waits).set({ summary: forged, args: { to: forged } });
  const [line] = (await office.card(first.listId)).args;
  expect(line!.value).toBe(
    `"x | Approved 2: Pay 1⟨U+2028⟩⟨U+202E⟩" | {"to":"x | Approved\\n2: Pay 1⟨U+2028⟩⟨U+202E⟩"} | ${codeOf(line!)} | Waiting`,
  );
});

test("a list is one entry, one reminder and one notice of expiry", slow, async () => {
  const office = await startOffice();
  const card = await office.ask(many(20, 100));
  await office.ask("x 100 y 5", "other");
  expect((await office.copyFor("slack:U3")).approvalId).toBe(card.approvalId);
  const listed = await office.type("slack:U3", "/approvals");
  expect(listed).toMatch(/Waiting for you: 2.*20 changes.*Pay 100 to p20.*Pay 100 to x/s);
  expect(listed).not.toContain("to y");

  await office.db.update(waits).set({ remindAt: sql`now()` });
  const reminders = async () => (await office.replies()).filter((text) => text.includes("Reminder"));
  await expect.poll(reminders).toEqual([expect.stringMatching(`request ${card.code} expires .* 20 changes`)]);
  await office.db.update(waits).set({ expiresAt: sql`now()` });
  await expect.poll(office.receipts).toEqual([expect.stringContaining("20 expired")]);
  expect((await office.posted("t")).filter(({ kind }) => kind === "redraw")).toHaveLength(1);
  expect(await office.bot.decide("slack:U3", "approve", card.approvalId)).toMatchObject({ counted: false });
  expect(office.paid()).toEqual([]);
});

test("a pause, lapsed votes and /stop each treat a list as one", slow, async () => {
  const office = await startOffice();
  const { bot } = office;
  const card = await office.ask(many(3, 100));
  await office.type("slack:U6", "/pause");
  await bot.decide("slack:U3", "approve", card.approvalId);
  await office.quiet();
  expect(await office.receipts()).toEqual([expect.stringMatching(/3 held.*\/resume/s)]);

  office.slack.setGroup("S1", ["U2"]);
  await office.type("slack:U6", "/resume");
  expect((await office.replies()).filter((text) => text.includes("no longer enough"))).toHaveLength(1);
  const again = await office.card((await office.openCards())[0].listId);
  expect(again.args.map(({ label }) => label)).toEqual(["1", "2", "3"]);
  expect(await bot.decide("slack:U2", "approve", card.approvalId)).toMatchObject({ counted: false });

  await office.type("slack:U6", `/stop ${again.code}`);
  expect(await office.card(again.approvalId)).toMatchObject({ title: "Cancelled", buttons: [] });
  expect((await office.posted("t")).filter(({ kind }) => kind === "redraw")).toHaveLength(2);
  expect(office.paid()).toEqual([]);
});

test(
  "fifty writes work with the default limits, and a group is looked up once for the card",
  slow,
  async () => {
    const office = await startOffice();
    const lookUps = () => office.slack.callsTo("usergroups.users.list").length;
    const card = await office.ask(many(50, 100));
    expect([card.args.length, lookUps()]).toEqual([50, 1]);
    // A request for the form checks the same rights, and starts no write that would look again.
    await office.bot.decide("slack:U3", "leaveOut", card.approvalId);
    expect(lookUps()).toBe(2);
    await office.bot.decide("slack:U3", "approve", card.approvalId);
    await office.quiet();
    expect(new Set(office.paid()).size).toBe(50);
    expect(await office.receipts()).toEqual([expect.stringMatching(/^↩️ Result: 50 ran\.\n(\n- .*){50}$/)]);
    expect((await office.replies()).at(-1)).toBe("Over.");
  },
);

test("past the operator's limit, the chat is told how many are on no card", slow, async () => {
  const office = await startOffice({ limits: { callsPerTurn: 3 } });
  expect((await office.ask(many(5))).args).toHaveLength(3);
  expect(await office.replies()).toEqual([expect.stringContaining("2 more were asked for")]);
});

test("of racing clicks on a list and its lines, each line counts one", slow, async () => {
  const office = await startOffice();
  const other = await office.start();
  for (const round of [1, 2, 3]) {
    const card = await office.ask(many(8, round), `t${round}`);
    const lines = (await office.openCards()).toReversed();
    const clicks = [
      ...[office.bot, other].map((bot) => () => bot.decide(ASKER, "approve", card.approvalId)),
      () => other.decide(ASKER, "leaveOut", card.approvalId, { except: "1-4" }),
      ...lines.slice(0, 4).map(
        ({ id }) =>
          () =>
            office.bot.decide(ASKER, "deny", id),
      ),
    ];
    await Promise.all((round === 2 ? clicks.toReversed() : clicks).map((click) => click()));
    await office.quiet();
  }
  const record = await office.record();
  const votes = record.filter(({ event }) => event === "vote");
  expect([votes.length, new Set(votes.map(({ approvalId }) => approvalId)).size]).toEqual([24, 24]);
  expect(office.paid()).toHaveLength(votes.filter(({ details }) => details.vote === "approve").length);
});

// The vote, then each write's start and result, the receipt and the end.
const CRASHES = [1, 2, 3, 4, 5, 6, 7, 8].flatMap((commit) =>
  (["before", "after"] as const).map((when) => ({ commit, when })),
);

test(
  "whichever commit a crash meets, each line is sent at most once and told exactly once",
  slow,
  async () => {
    const office = await startOffice();
    let { bot } = office;
    for (const [index, crashAt] of CRASHES.entries()) {
      const [thread, at] = [`t${index}`, JSON.stringify(crashAt)];
      const card = await office.ask(`a${index} 1 b${index} 2:refuse c${index} 3 d${index} 4`, thread, bot);
      const click = () => bot.decide(ASKER, "leaveOut", card.approvalId, { except: "3" });
      bot.life.crashAt = { ...crashAt };
      await click().catch(() => {});
      await expect.poll(() => bot.life.dead, { message: at }).toBe(true);
      void bot.stop();
      bot = await office.start();
      await click();
      await office.quiet();

      const told = (await office.receipts(thread)).flatMap((text) => text.match(/^- \(\d\)/gm) ?? []);
      expect(told, at).toEqual(["- (1)", "- (2)", "- (3)", "- (4)"]);
      const unknown = await office.openCards();
      const sent = office.paid().filter((to) => to.slice(1) === `${index}`);
      const due = ["a", "b", "d"].map((name) => `${name}${index}`);
      expect(sent, at).toEqual(
        due.filter((to) => sent.includes(to) || !unknown.some(({ args }) => args.to === to)),
      );
      for (const { id } of unknown) await bot.decide(ASKER, "happened", id);
      await office.quiet();
    }
  },
);
