// @module-tag slow
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { examine } from "../../src/doctor/examine.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { connectionAttempts, grants } from "../../src/store/connections/schema.ts";
import { withToken } from "../api/callers.ts";
import { eventually, startBot, watching } from "../support/bot.ts";
import { KEY, NEXT_KEY, startWithSignIns } from "../support/connections.ts";
import { says } from "../support/model-stand-in.ts";

type Bot = Awaited<ReturnType<typeof startWithSignIns>>;

const MEI = { id: "7", name: "mei", email: "Mei@example.test" };
const LINK = /https:\/\/\w+\.example\.test[^\s>)"\\]+/;
const REMINDER = /^One more step to connect crm/;

/** Does something, and gives the bot's next message. */
async function answerTo<T>(platform: { messages(): T[] }, act: () => unknown): Promise<T> {
  const before = platform.messages().length;
  await act();
  return eventually(() => platform.messages()[before] ?? expect.fail("No answer yet."));
}

function talking(bot: Bot) {
  const { slack } = bot;
  const answerFor = (user: string, act: () => unknown) =>
    answerTo(
      { messages: () => slack.messages(slack.dmOf(user)).filter(({ text }) => !REMINDER.test(text)) },
      act,
    );
  const tell = (user: string, text: string) =>
    answerFor(user, () => slack.command(user, `/deskhand ${text}`));
  return {
    answerFor,
    /** In a channel, though the answer is private. */
    tell,
    linkFor: async (user: string, service = "crm") =>
      linkIn(await tell(user, `connections connect ${service}`)),
  };
}

const linkIn = (message: object) => LINK.exec(JSON.stringify(message))![0];

test("an account is connected only once something shows that it is the link's owner's", async () => {
  const people = { tomas: ["slack:U5", "crm:55"] };
  const bot = await startWithSignIns({ script: [says("Nothing to it.")], config: { people } });
  const { slack } = bot;
  const { answerFor, tell, linkFor } = talking(bot);

  // The list is private, and its buttons are their reader's alone.
  await slack.command("U1", "/deskhand connections");
  await bot.sees("in a direct message");
  const menu = await bot.card("crm: not connected");
  expect(menu.channel).toBe(slack.dmOf("U1"));
  expect(menu.buttons.map(({ label }) => label)).toEqual(["Connect crm"]);
  await slack.click("U2", menu, "Connect crm");
  await expect.poll(() => JSON.stringify(slack.ephemerals)).toContain("someone else's");
  const link = linkIn(await answerFor("U1", () => slack.click("U1", menu, "Connect crm")));

  // Her profile has the account's address. The link outlives a restart, and works once.
  await bot.restart();
  expect((await fetch(bot.addressFor(link, MEI), { method: "HEAD" })).status).toBe(200);
  const visits = await Promise.all([bot.visit(link, MEI), bot.visit(link, MEI)]);
  expect(visits.map(({ status }) => status).sort()).toEqual([200, 410]);
  expect(visits.map(({ page }) => page).join()).toContain("crm is connected as mei.");
  expect(Object.fromEntries(visits[0].headers)).toMatchObject({
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
  });

  // Omar forwards his links. Revoking what Mei's visit gave might end her own grant too.
  expect((await bot.visit(await linkFor("U2"), MEI)).page).toContain("is someone else");
  expect((await bot.visit(await linkFor("U2"), { id: "55" })).page).toContain("is someone else");
  await expect.poll(bot.revoked).toEqual(["token-of-55"]);
  const forwarded = await bot.visit(await linkFor("U2"), { id: "66", name: "<i>aiko</i>" });
  expect(forwarded.page).toContain("If you are not Omar Haddad, close this page.");
  expect(forwarded.page).not.toContain("<i>");
  expect((await tell("U6", `connections ${forwarded.code}`)).text).toContain("it is cancelled");
  expect((await tell("U2", `connections ${forwarded.code}`)).text).toContain("used or has expired");
  const guessed = await bot.visit(await linkFor("U2"), { id: "67" });
  for (const _ of Array(4))
    expect((await tell("U2", "connections A0AA0A")).text).toMatch(/not the code.*send it again\.$/);
  expect((await tell("U2", "connections A0AA0A")).text).toMatch(
    /too many times.*deskhand connections connect crm/,
  );
  expect((await tell("U2", `connections ${guessed.code}`)).text).toContain("used or has expired");
  await expect.poll(bot.revoked).toEqual(["token-of-55", "token-of-66", "token-of-67"]);

  // His own account takes the code once, and is known after that. `people` names Tomas's.
  const own = await bot.visit(await linkFor("U2"), { id: "8", name: "omar" });
  expect(await bot.everythingKept()).not.toMatch(/token-of-\d|verifier-of|DHSIGN-/);
  await expect
    .poll(() => bot.matching(REMINDER).map(({ channel }) => channel))
    .toEqual(Array(3).fill(slack.dmOf("U2")));
  const miscopied = await answerFor("U2", () => slack.mention("U2", own.code!.slice(0, -1)));
  expect(miscopied.text).toContain("Send the whole address or code");
  const said = await slack.mention("U2", `It says ${own.code}`);
  await bot.sees("crm is connected as omar.");
  expect((await bot.visit(await linkFor("U2"), { id: "8" })).page).toContain("crm is connected");
  expect((await bot.visit(await linkFor("U5"), { id: "55" })).page).toContain("crm is connected");

  // With no public address. Slack wraps the address and escapes it.
  const paste = (user: string, address: string) =>
    answerFor(user, () => slack.mention(user, `<${address.replaceAll("&", "&amp;")}>`, said));
  const stolen = bot.addressFor(await linkFor("U2"), { id: "68" });
  expect((await paste("U6", stolen)).text).toContain("it is cancelled");
  expect((await paste("U2", stolen)).text).toContain("used or has expired");
  // A slow service holds up neither the acknowledgement nor the same person's commands.
  const linked = await bot.stall("begin", () => slack.command("U6", "/deskhand connections connect crm"));
  expect((await tell("U6", "connections")).text).toContain("not connected");
  const hers = linkIn(await answerFor("U6", linked));
  const address = bot.addressFor(hers, { id: "69", name: "aiko" });
  expect((await paste("U6", address.split("&")[0]!)).text).toContain("Send the whole address or code");
  const finished = await bot.stall("finish", () => slack.mention("U6", address, said));
  expect((await tell("U6", "connections")).text).toContain("not connected");
  expect(await bot.everythingKept()).not.toMatch(/state=dh|code=/);
  expect((await answerFor("U6", finished)).text).toContain("connected as aiko.");
  await slack.mention("U2", `What was all that? <${(await linkFor("U2")).replaceAll("&", "&amp;")}>`, said);
  await bot.sees("Nothing to it.");
  expect(JSON.stringify(bot.model.requests)).toContain("It says [secret]");
  expect(JSON.stringify(bot.model.requests) + (await bot.everythingKept())).not.toMatch(
    /token-of-\d|DHSIGN-|state=dh|code=/,
  );

  const declined = await bot.visit(await linkFor("U1"), {}, { error: "access_denied" });
  expect([declined.status, declined.page]).toEqual([400, expect.stringContaining("was declined")]);
  const failed = await bot.visit(await linkFor("U1"), {}, { code: "a-code-that-is-refused" });
  expect(failed.page).toContain("failed: &lt;b&gt;[secret]");
  expect((await tell("UGUEST", "connections connect crm")).text).not.toMatch(LINK);

  await slack.click("U1", await tell("U1", "connections"), "Disconnect crm");
  await bot.sees("crm is disconnected, and its sign-in is deleted and revoked.");
  expect(bot.revoked()).toContain("token-of-7");
  bot.desk.write("down", "");
  expect((await tell("U1", "connections")).text).toContain("not connected; the service is down");
  expect((await tell("U6", "connections disconnect crm")).text).toContain("it remains at the service");
  expect((await tell("U1", "connections now")).text).toContain("connections connect NAME");
  const inChannel = new Set(
    slack
      .messages("C1")

      .map(({ text }) => text),
  );
  expect([...inChannel]).toEqual(["I have answered in a direct message.", "Nothing to it."]);
  const events = (await bot.app.db.select().from(audit)).map(
    ({ event, details }) => JSON.parse(details).proof ?? event,
  );
  expect(events.filter((event) => event !== "refusal")).toEqual([
    "email",
    "code",
    "earlier",
    "people",
    "address",
    "disconnect",
    "disconnect",
  ]);
  expect(events.filter((event) => event === "refusal")).toHaveLength(7);
});

test("admins manage the shared account and everyone's connections, which outlive a change of keys", async () => {
  const people = { mei: ["slack:U1", "dingtalk:u100"] };
  const bot = await startWithSignIns({ platforms: ["slack", "dingtalk"], config: { people } });
  const { dingtalk, desk } = bot;
  const { tell, linkFor } = talking(bot);
  const [boss, clerk] = [withToken(bot, "boss"), withToken(bot, "clerk")];
  const doctor = async () =>
    (await examine({ cwd: desk.dir, env: desk.env }))
      .flatMap(({ check, status, message }) => (check === "connections" ? `${status} ${message}` : []))
      .join("\n");
  expect(await doctor()).toMatch(
    /^ok .*\nwarning There is no publicUrl.*\nwarning .* wiki is not signed in\.$/,
  );

  expect((await tell("U1", "connections connect wiki")).text).toContain("only an admin");
  const demoted = await linkFor("U4", "wiki");
  const abandoned = await linkFor("U2");
  await bot.visit(await linkFor("U2"), { id: "8" });
  await bot.app.db.update(connectionAttempts).set({ expiresAt: sql`now()` }).where(sql`service = 'crm'`);
  expect((await bot.visit(abandoned, { id: "8" })).status).toBe(410);
  await bot.restart(() => desk.configure({ roles: { admin: ["client:boss"] } }));
  expect((await bot.visit(demoted, { id: "1" })).page).toContain("only an admin");
  await expect.poll(bot.revoked).toEqual(["token-of-8"]);
  expect(await bot.app.db.$count(connectionAttempts)).toBe(0);

  // In the console's chat, only its asker gets the link.
  expect(JSON.stringify(await boss.ask("t", "/connections connect wiki"))).toMatch(LINK);
  expect((await bot.backUp()).text).not.toContain("state=dh");
  expect((await clerk.post("/api/connections/link", { service: "wiki" })).status).toBe(400);
  const { url } = (await boss.post("/api/connections/link", { service: "wiki" })).body;
  const { code } = await bot.visit(url, { id: "1", name: "robot" });
  expect((await boss.post("/api/connections/proof", { text: code })).body).toEqual({
    notice: "wiki is connected as robot for everyone.",
  });
  expect((await tell("U1", "connections disconnect wiki")).text).toContain("only an admin");

  // What Mei connects on DingTalk is hers on Slack too.
  await dingtalk.dm("u100", "/connections");
  const menu = await watching(dingtalk).card("connected as robot");
  await bot.visit(linkIn(await answerTo(dingtalk, () => dingtalk.click("u100", menu, "Connect crm"))), MEI);
  expect((await tell("U1", "connections")).text).toContain("crm: connected as mei");

  const useKeys = (...keys: string[]) =>
    bot.restart(() => Object.assign(desk.env, { DESKHAND_SECRET_KEY: keys.join(", ") }));
  await useKeys(NEXT_KEY);
  expect((await tell("U1", "connections")).text).toContain("crm: needs signing in again");
  expect(await doctor()).toMatch(
    /^warning No key opens 2 stored sign-ins.*wiki was encrypted with a key that is missing/s,
  );
  await useKeys(NEXT_KEY, KEY);
  await expect.poll(doctor).toContain("ok Only the first key");
  Object.assign(desk.env, { DESKHAND_SECRET_KEY: "" });
  expect(await doctor()).toContain("error There is no key");
  Object.assign(desk.env, { DESKHAND_SECRET_KEY: NEXT_KEY });

  const { others } = (await boss.get("/api/connections")).body;
  expect(others).toEqual([
    {
      ...{
        id: expect.any(String),
        at: expect.any(String),
        by: { id: "dingtalk:u100", name: expect.any(String) },
      },
      ...{ service: "crm", shared: false, account: "mei", scope: "read write", lapsed: false },
    },
  ]);
  expect((await clerk.get("/api/connections")).body.others).toEqual([]);
  expect((await clerk.send("DELETE", `/api/connections/${others[0].id}`)).status).toBe(404);
  expect((await boss.send("DELETE", `/api/connections/${others[0].id}`)).status).toBe(200);
  await expect.poll(bot.revoked).toContain("token-of-7");

  for (const _ of Array(10)) await bot.visit(abandoned, {});
  expect((await bot.visit(abandoned, {})).status).toBe(429);
  expect((await bot.visit(await linkFor("U1"), MEI)).status).toBe(200);
  await expect(useKeys()).rejects.toThrow(/crm, wiki with.*openssl rand -hex 32/);
});

test("a skill named connections keeps the command", async () => {
  const skill = "---\nname: connections\ndescription: Count database connections.\n---\nCount them.";
  const bot = await startWithSignIns({
    script: [says("Twelve.")],
    files: { "skills/connections/SKILL.md": skill },
  });
  const help = await answerTo(bot.slack, () => bot.slack.command("U1", "/deskhand help"));
  expect(help.text.match(/deskhand connections/g)).toHaveLength(1);
  await bot.slack.mention("U1", "/connections");
  await bot.sees("Twelve.");
});

test("where nobody signs in, a plugin keeps its own callback", async () => {
  const plugin = `import { definePlugin } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    const routes = [{ method: "GET", path: "/oauth/callback", handle: (_, response) => response.end("mine") }];
    export default definePlugin({ name: "own", setup: () => ({ routes }) });`;
  const bot = await startBot({
    files: { "own.mjs": plugin },
    config: { plugins: [{ module: "./own.mjs" }] },
  });
  expect(await (await fetch(`${bot.app.url}/oauth/callback?state=1`)).text()).toBe("mine");
  await bot.slack.mention("U1", "connections");
  await bot.sees("No service here needs you to sign in.");
});

test("a schedule's text disconnects nobody", async () => {
  const bot = await startWithSignIns();
  await bot.visit(await talking(bot).linkFor("U1"), MEI);
  const schedules = [
    { cron: "* * * * * *", run: "/connections disconnect crm", to: "slack:C2", as: "slack:U1" },
  ];
  await bot.restart(() => bot.desk.configure({ schedules }));
  await expect.poll(() => bot.slack.messages("C2")).not.toEqual([]);
  expect([await bot.app.db.$count(grants), bot.revoked()]).toEqual([1, []]);
});
