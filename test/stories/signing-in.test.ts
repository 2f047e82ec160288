// @module-tag slow
import { rmSync } from "node:fs";
import { join } from "node:path";
import { eq, isNull, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { openEmbedded } from "../../src/store/embedded.ts";
import { runs, waits } from "../../src/store/schema.ts";
import { withToken } from "../api/callers.ts";
import { restoreInto } from "../backup/sample.ts";
import { eventually } from "../support/bot.ts";
import { startWithSignIns } from "../support/connections.ts";
import { prepareDataDir } from "../support/database.ts";
import { sendHook, TOKEN } from "../support/hooks.ts";
import { silentLog } from "../support/log.ts";
import { callsAll, says } from "../support/model-stand-in.ts";

const MEI = { id: "mei", email: "mei@example.test" };
const OMAR = { id: "omar", email: "omar@example.test" };
const LINK =
  /https:\/\/board\.example\.test\/authorize\?state=dh\w+&(?:amp;)?code_challenge=_a_b_-c\*&\S+?end=here/;

const skill = (name: string, tools: string) =>
  `---\nname: ${name}\ndescription: For tests.\ntools: [${tools}]\nmetadata: { requires: "board__*" }\n---\nGo.\n`;
const command = (name: string, tool: string) => ({
  [`skills/${name}/SKILL.md`]: skill(name, tool),
  [`skills/${name}/workflow.yaml`]: `inputs: [{ name: id }]\nsteps:\n  - { tool: ${tool}, args: { id: "{{ input.id }}" } }\n`,
});

async function startBoard({ mode = "each", config = {}, ...options }: Record<string, any> = {}) {
  const bot = await startWithSignIns({
    ...options,
    config: { plugins: [{ module: "./services.mjs", options: { board: mode } }], ...config },
    files: {
      "skills/board/SKILL.md": skill("board", '"board__*"'),
      ...{
        ...command("cards", "board__cards"),
        ...command("close", "board__close"),
        ...command("purge", "board__purge"),
      },
    },
  });
  const linksIn = (messages: object[]) =>
    messages.flatMap((each) => LINK.exec(JSON.stringify(each))?.[0].replaceAll("&amp;", "&") ?? []);
  const linksOf = (user: string) =>
    linksIn(bot.slack.messages().filter(({ channel }) => channel === bot.slack.dmOf(user)));
  return Object.assign(bot, {
    linksIn,
    linksOf,
    /** The link that is sent to this person as their `count`th. */
    link: (user: string, count: number) =>
      eventually(
        () =>
          linksOf(user)[count - 1] ??
          expect.fail(`No link ${count} after ${bot.slack.messages().at(-1)?.text}`),
      ),
    acts: () => bot.desk.calls().flatMap(({ tool, id, as }) => (as ? `${tool} ${id} ${as}` : [])),
    settled: () => expect.poll(() => bot.app.db.$count(runs, isNull(runs.end))).toBe(0),
  });
}

test("a turn's calls share one private link, go on after a restart, and use nobody else's account", async () => {
  const guesses = callsAll(
    ["board__cards", { id: "1" }],
    ["board__cards", { card: 2 }],
    ["board__sign_in", {}],
  );
  const bot = await startBoard({ script: [says("Hello."), guesses, says("Still waiting.")] });
  const offered = () =>
    bot.model.requests
      .at(-1)!
      .tools.map((tool: any) => tool.function.name)
      .filter((name: string) => name.startsWith("board"));
  await bot.slack.mention("U1", "/payments hello");
  await bot.sees("Hello.");
  expect(bot.desk.calls()).toEqual([]);
  expect(bot.logs.filter(({ msg }) => /no tool/.test(msg))).toEqual([]);

  const asked = await bot.slack.mention("U1", "/board my cards");
  const card = await bot.card("Waiting for Mei Chen");
  expect(offered()).toEqual(["board__sign_in"]);
  await bot.link("U1", 1);
  await bot.slack.click("U2", card, "Send a new link");
  await expect.poll(() => JSON.stringify(bot.slack.ephemerals)).toContain("Only Mei Chen");
  await bot.slack.click("U1", card, "Send a new link");
  const link = await bot.link("U1", 2);

  // Replying under the link brings the model its message, but not the link.
  await bot.slack.reply("U1", "what is this?", await bot.sees("Your request waits"));
  await bot.sees("Still waiting.");
  await bot.restart();
  expect(JSON.stringify(bot.model.requests) + (await bot.everythingKept())).not.toContain("state=dh");
  bot.model.push(says("Here they are."));
  await bot.visit(link, MEI);
  await bot.sees("Here they are.");
  const results = bot.model.requests
    .at(-1)!
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
  expect(results).toEqual(
    [/cards 1 as mei/, /bad_arguments/, /has signed in/].map((text) => expect.stringMatching(text)),
  );
  expect(offered()).toEqual(["board__cards", "board__close", "board__purge"]);
  expect(bot.linksIn(bot.slack.messages())).toHaveLength(2);
  expect(bot.matching("This needs a sign-in").filter(({ channel }) => channel === card.channel)).toHaveLength(
    2,
  );

  // Omar, in her thread, has neither her list nor her account. He cancels, stops, and lets one expire.
  await bot.slack.mention("U2", "/cards 3", asked);
  await bot.slack.click("U2", await bot.card("Waiting for Omar"), "Cancel");
  await bot.sees("Cancelled by Omar");
  await bot.slack.mention("U2", "/cards 4", asked);
  await bot.card("Waiting for Omar");
  expect((await bot.app.operations.chat.waitingFor({ id: "slack:U2", name: "Omar" })).cards).toEqual([]);
  await bot.slack.mention("U2", "/stop", asked);
  await bot.sees(/Ended .* with no sign-in/);
  await bot.slack.mention("U2", "/close 5", asked);
  await bot.card("Waiting for Omar");
  await bot.slack.mention("U2", "never mind", asked);
  await bot.settled();
  await bot.slack.mention("U2", "/cards 6", asked);
  await bot.card("Waiting for Omar");
  await bot.app.db.update(waits).set({ expiresAt: sql`now()` }).where(isNull(waits.verdict));
  await bot.sees("Nobody signed in to board in time");

  // His grant arrives after his next call has failed, and before its wait is stored.
  const earlier = await bot.link("U2", 4);
  const goOn = await bot.stall("begin", () => bot.slack.mention("U2", "/cards 7", asked));
  await bot.visit(earlier, OMAR);
  goOn();
  await bot.sees("cards 7 as omar");

  // A read that is declined says why once, and a program is told what to do.
  await bot.slack.mention("U5", "/cards 8");
  await bot.visit(await bot.link("U5", 1), {}, { error: "access_denied" });
  expect((await bot.sees("was declined")).text).toMatch(
    /I could not go on\. The sign-in to board was declined\.$/,
  );
  const call = { user: { id: "slack:U5", name: "Tomas" }, tool: "whoami", args: {} };
  expect(await bot.app.operations.toolCalls.call(call)).toMatchObject({
    status: { state: "failed", message: expect.stringContaining("/connections connect board") },
  });
  expect([bot.matching("was declined").length, bot.linksOf("U5").length]).toEqual([1, 1]);
  expect(bot.acts()).toEqual(["cards 1 mei", "cards 7 omar"]);
});

test("an approved write acts once, with the account that its card named", async () => {
  const bot = await startBoard({
    config: { policy: [{ tool: "board__*", effect: "write", action: "ask", approvers: ["slack:U2"] }] },
  });
  const approve = async (text: string) => bot.slack.click("U2", await bot.card(text), "Approve");
  const signIn = async (user: string, account: object) => {
    const count = bot.linksOf(user).length + 1;
    await bot.slack.command(user, "/deskhand connections connect board");
    await bot.visit(await bot.link(user, count), account);
  };

  await bot.slack.mention("U1", "/purge P1");
  await bot.visit(await bot.link("U1", 1), MEI);
  await expect
    .poll(() => bot.matching("Account: Mei Chen's own board account (mei@example.test)"))
    .toHaveLength(2);
  // The approver's own list differs, and hers is not loaded after the restart.
  await bot.restart();
  await signIn("U2", { ...OMAR, version: "2", wide: true });
  await bot.slack.mention("U2", "/cards 1");
  await bot.sees("cards 1 as omar");
  await approve("P1");
  await bot.link("U1", 2);
  await bot.slack.command("U1", "/deskhand connections connect board");
  const wider = await bot.link("U1", 3);
  expect(wider).toContain("scope=read+wide");
  await bot.restart();
  await bot.visit(wider, { ...MEI, wide: true });
  await bot.sees("purge P1 as mei");
  const sent = await bot.app.db.select().from(audit).where(eq(audit.event, "execution"));
  expect(JSON.parse(sent.at(-1)!.details).account).toMatchObject({ ...MEI, service: "board", shared: false });

  await bot.slack.mention("U1", "/close C1");
  await bot.card("C1");
  await signIn("U1", { ...MEI, id: "mei-at-home" });
  await approve("C1");
  await bot.sees("The board account has changed");

  // Her own list does void her card.
  await bot.slack.mention("U1", "/close C2");
  await bot.card("C2");
  await signIn("U1", { ...MEI, id: "mei-at-home", version: "2" });
  const before = bot.linksOf("U1").length;
  await bot.slack.mention("U1", "/cards private");
  await bot.sees("board__close has changed");
  for (const round of [1, 2, 3])
    await bot.visit(await bot.link("U1", before + round), { ...MEI, id: "mei-at-home" });
  await bot.sees("several times");
  expect(bot.acts()).toEqual(["cards 1 omar", "purge P1 mei"]);
});

test("a retry keeps its key for its own account, and an approval passes to no later nameless one", async () => {
  const bot = await startBoard({ config: { policy: [{ tool: "board__close", action: "allow" }] } });
  const { slack } = bot;
  const finish = async (user: string, count: number, account: object) => {
    const { code } = await bot.visit(await bot.link(user, count), account);
    if (code) await slack.command(user, `/deskhand connections ${code}`);
  };
  const connect = async (user: string, count: number, account: object) => {
    await slack.command(user, "/deskhand connections connect board");
    await finish(user, count, account);
  };
  await connect("U1", 1, { id: "mei", nameless: true });
  await connect("U2", 1, OMAR);
  await bot.sees("board is connected");

  await slack.mention("U1", "/close lost");
  const doubt = await bot.card("Did this happen?");
  await slack.mention("U2", "/close lost");
  await bot.sees("The same change was tried before");
  bot.desk.release();
  await slack.click("U1", doubt, "It did not happen");
  await bot.settled();
  await slack.mention("U2", "/close lost");
  await bot.sees("close lost as omar");
  await slack.mention("U1", "/close lost");
  await slack.click("U1", await bot.card("own board account"), "Approve");
  await bot.sees("close lost as mei");
  const [hers, his, again] = bot.desk.calls("close").map(({ key }) => key);
  expect([his === hers, again]).toEqual([false, hers]);

  await slack.mention("U1", "/purge P1");
  await slack.click("U1", await bot.card("P1"), "Approve");
  await finish("U1", 2, { id: "mei", nameless: true });
  // That sign-in was the write's own, so it was sent again, and still lacks the scope.
  await bot.link("U1", 3);
  await slack.command("U4", "/deskhand pause");
  await bot.sees("All writes are paused");
  await finish("U1", 3, { id: "mei", nameless: true, wide: true });
  await bot.sees("Held, because");
  await connect("U1", 4, { id: "other", nameless: true, wide: true });
  await expect.poll(() => bot.matching("board is connected")).toHaveLength(4);
  await slack.command("U4", "/deskhand resume");
  await bot.sees("The board account has changed");
  expect(bot.desk.calls("purge")).toEqual([]);
});

test("a shared account is for an admin to sign in, who in the console is shown the link in their own chat", async () => {
  const bot = await startBoard({ mode: "shared" });
  for (const user of ["U1", "U2"]) await bot.slack.mention(user, "/close C1");
  await expect.poll(() => bot.matching("An admin must first sign in to board")).toHaveLength(2);
  await bot.sees("needs board");

  const boss = withToken(bot, "boss");
  await boss.ask("t", "/close C2");
  const chat = () => boss.settled("t");
  const linkInChat = () =>
    eventually(async () => bot.linksIn(await chat())[0] ?? expect.fail("No link yet."));
  await linkInChat();
  const timeline = await boss.get(`/api/runs/${(await chat())[0].runId}`);
  expect(JSON.stringify(timeline.body)).toMatch(/Sign-in needed.*signing_in|signing_in.*Sign-in needed/);
  expect(JSON.stringify([timeline.body, bot.logs])).not.toContain("state=dh");
  const backup = await bot.backUp();
  expect(backup.text).toMatch(/^(?!.*state=dh).*signIn/s);

  // After a restore the request still waits, in his inbox, where he asks for a new link.
  await bot.restart(async () => {
    const folder = join(bot.desk.dir, ".deskhand");
    rmSync(folder, { recursive: true });
    await prepareDataDir(folder);
    const database = (await openEmbedded(folder, silentLog))!;
    await restoreInto(database, backup.file).finally(database.close);
  });
  const { questions } = (await boss.get("/api/approvals?view=waiting")).body;
  expect(questions).toMatchObject([{ card: { signIn: true, facts: [{ label: "Request waits until" }] } }]);
  expect(await boss.decide(questions[0].card, "answer")).toMatchObject({ counted: true });
  const { code } = await bot.visit(await linkInChat(), { id: "robot", email: "robot@example.test" });
  expect(JSON.stringify(await chat())).toContain("One more step to connect board");
  await boss.post("/api/connections/proof", { text: code });
  await expect
    .poll(async () => JSON.stringify(await chat()))
    .toContain("The shared board account (robot@example.test)");
  expect(await bot.everythingKept()).not.toContain("state=dh");
  await bot.slack.mention("U1", "/cards 1");
  await bot.sees("cards 1 as robot");
  expect(bot.matching("needs board").map(({ channel }) => channel)).toEqual([bot.slack.dmOf("U4")]);
  expect(bot.linksIn(bot.slack.messages())).toEqual([]);
});

test("a schedule waits once for its owner and a stranger gets no link, on DingTalk and in Chinese", async () => {
  const schedules = [{ cron: "* * * * * *", run: "/cards 1", to: "dingtalk:u100", as: "dingtalk:u100" }];
  const bot = await startBoard({
    platforms: ["dingtalk"],
    config: { schedules, language: "zh", access: { guests: true, outsiders: true } },
  });
  await expect.poll(() => bot.app.db.$count(runs, eq(runs.end, "stopped"))).toBeGreaterThan(1);
  await bot.restart(() => bot.desk.configure({ schedules: [] }));
  await bot.card("需要先登录 board");
  const letter = await bot.sees("你的定时任务");
  expect(bot.dingtalk.messages()).toHaveLength(2);

  await bot.dingtalk.dm("u100", /\/connections connect board/.exec(letter.text)![0]);
  const link = await eventually(() => bot.linksIn(bot.dingtalk.messages())[1] ?? expect.fail("No link yet."));
  await bot.dingtalk.dm("u100", (await bot.visit(link, { id: "mei" })).code!);
  await bot.sees("cards 1 as mei");
  await bot.dingtalk.mention("stranger", "/cards 2");
  await bot.sees("无法确认你在本组织中的身份");
  await bot.settled();
  expect(bot.acts()).toEqual(["cards 1 mei"]);
});

test("a trigger uses its person's account only once they have agreed, and never waits for a sign-in", async () => {
  const trigger = { token: TOKEN, run: "/cards", input: { id: "body.id" }, to: "slack:C1", as: "slack:U1" };
  const bot = await startBoard({ config: { triggers: { alerts: trigger } } });
  const fire = (id: string) => sendHook(bot.app.url, "alerts", { id });
  await bot.slack.mention("U1", "/cards own");
  await bot.visit(await bot.link("U1", 1), MEI);
  await bot.sees("cards own as mei");

  await fire("1");
  await bot.sees("has not let the trigger alerts use their board account");
  await bot.slack.dm("U2", "/connections allow alerts");
  await bot.sees("No trigger named alerts runs as you");
  await bot.slack.dm("U1", "/connections");
  await bot.slack.click("U1", await bot.card("may not use your accounts"), "Allow alerts");
  await bot.sees("is posted in slack:C1");
  await fire("2");
  await bot.sees("cards 2 as mei");

  await bot.slack.dm("U1", "/connections disallow alerts");
  await bot.sees("may no longer use your accounts");
  await fire("3");
  await expect.poll(() => bot.matching("has not let the trigger")).toHaveLength(2);
  await bot.settled();
  expect([bot.acts(), bot.linksOf("U1").length]).toEqual([["cards own mei", "cards 2 mei"], 1]);
});
