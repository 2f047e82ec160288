import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { sessions, signInLinks } from "../../src/store/console/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { browser, caller, clientsNamed, tokenOf, withToken } from "./callers.ts";

const config = { clients: clientsNamed("mei", "boss"), roles: { admin: ["client:boss"] } };
const ADMINS_ONLY = ["overview", "tickets", "audit", "audit/verify", "audit/export", "approvals?view=all"];

test("nothing is open, and a token's session is guarded and ends with the token", async () => {
  const bot = await startBot({ config: { ...config, publicUrl: "https://desk.example" } });
  const stranger = caller(bot);
  for (const path of [
    "session",
    "chat",
    "chat/a",
    "runs",
    "approvals",
    "skills",
    "files/A",
    "x",
    ...ADMINS_ONLY,
  ]) {
    const refusal = { status: 401, body: { error: { code: "signed_out" } } };
    expect(await stranger.get(`/api/${path}`), path).toMatchObject(refusal);
  }
  const { headers } = await stranger.get("/");
  expect(headers["content-security-policy"]).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
  expect(headers).toMatchObject({ "x-content-type-options": "nosniff", "referrer-policy": "no-referrer" });
  const elsewhere = { host: "other.example" };
  for (const path of ["/", "/api/session"]) expect((await stranger.get(path, elsewhere)).status).toBe(403);
  expect((await stranger.get("/healthz", elsewhere)).status).toBe(200);

  const token = { token: tokenOf("mei") };
  const proxied = await stranger.post("/api/session", token, {
    host: "desk.example",
    origin: "https://desk.example",
  });
  expect(proxied.headers["set-cookie"][0]).toMatch(/HttpOnly; Secure; SameSite=Strict/);
  expect((await stranger.post("/api/session", token, { origin: "https://other.example" })).status).toBe(403);

  const mei = await browser(bot, token);
  expect(JSON.stringify(await bot.app.db.select().from(sessions))).not.toContain(mei.cookie.split("=")[1]);
  for (const path of ADMINS_ONLY) {
    expect((await mei.get(`/api/${path}`)).status, path).toBe(403);
    expect((await withToken(bot, "boss").get(`/api/${path}`)).status, path).toBe(200);
  }
  const question = { key: "k", text: "/help" };
  for (const lacking of [
    { origin: undefined },
    { origin: "http://localhost:1" },
    { "x-deskhand": undefined },
  ]) {
    expect((await mei.post("/api/chat/a", question, lacking)).body.error.code).toBe("cross_site");
  }
  expect((await mei.post("/api/chat/a", "{")).body.error.code).toBe("bad_request");
  expect((await mei.post("/api/chat/a", { key: "k", text: "x".repeat(2 ** 20) })).body.error.code).toBe(
    "too_large",
  );
  expect((await mei.post("/api/session/person", { id: "client:boss" })).status).toBe(403);

  const leaving = await browser(bot, token);
  await leaving.send("DELETE", "/api/session");
  expect((await leaving.get("/api/session")).status).toBe(401);

  const boss = await browser(bot, { token: tokenOf("boss") });
  await bot.restart(() => bot.desk.configure({ clients: { ...config.clients, mei: { token: "another" } } }));
  expect((await mei.get("/api/session")).status).toBe(401);
  expect((await boss.get("/api/session")).body).toMatchObject({ user: { id: "client:boss" }, admin: true });

  for (let tries = 0; tries < 10; tries++)
    expect((await withToken(bot, "nobody").get("/api/runs")).status).toBe(401);
  expect((await stranger.post("/api/session", { token: tokenOf("boss") })).status).toBe(429);
  expect((await boss.get("/api/session")).status).toBe(200);
  await bot.app.db.update(sessions).set({ expiresAt: sql`now()` });
  expect((await boss.get("/api/session")).status).toBe(401);
});

test("/console sends a link by DM that works once, and that nobody else can read", async () => {
  const bot = await startBot({ config });
  const linkNumber = async (count: number) => {
    await bot.slack.mention("U1", "/console");
    await eventually(() => expect(bot.matching("#link=")).toHaveLength(count));
    const message = bot.matching("#link=").at(-1);
    expect(message.channel).toBe(bot.slack.dmOf("U1"));
    return /#link=(\w+)/.exec(message.text)![1]!;
  };
  const link = await linkNumber(1);
  const boss = withToken(bot, "boss");
  const [run] = (await boss.get("/api/runs")).body.runs;
  const { body: detail } = await boss.get(`/api/runs/${run.id}`);
  expect(detail.timeline).toMatchObject([
    { kind: "reply", markdown: expect.stringContaining("direct message") },
  ]);
  expect(JSON.stringify([detail, (await boss.get("/api/audit")).body, bot.logs])).not.toContain(link);

  const tries = await Promise.all([1, 2, 3].map(() => caller(bot).post("/api/session", { link })));
  expect(tries.map(({ status }) => status).sort()).toEqual([200, 401, 401]);

  const late = await linkNumber(2);
  await bot.app.db.update(signInLinks).set({ expiresAt: sql`now()` });
  expect((await caller(bot).post("/api/session", { link: late })).body.error.code).toBe("bad_link");
  expect((await boss.ask("a", "/console")).at(-1).markdown).toContain("cannot send you a direct message");

  const u1 = await browser(bot, { link: await linkNumber(3) });
  expect((await u1.get("/api/runs")).body.runs).toHaveLength(3);
  expect((await u1.ask("a", "/approvals")).at(-1).kind).toBe("reply");
  await bot.restart(() => bot.slack.setUser("U1", { deleted: true }));
  expect((await u1.get("/api/session")).body.error.code).toBe("barred");
});

test("the demo's link works only from this machine, and its two people feel four eyes", {
  tags: "slow",
}, async () => {
  const bot = await startBot({ config: { ...config, demo: true, publicUrl: "https://desk.example" } });
  const link = bot.app.demoUrl!.split("#link=")[1];
  const visitor = await browser(bot, { link });
  for (const remote of [
    { host: "desk.example" },
    { "x-forwarded-for": "192.0.2.1" },
    { forwarded: "for=x" },
  ]) {
    expect((await caller(bot).post("/api/session", { link }, remote)).body.error.code).toBe("demo_elsewhere");
    expect((await visitor.get("/api/session", remote)).status).toBe(401);
  }
  const [, second] = (await visitor.get("/api/session")).body.samplePeople;
  expect((await withToken(bot, "mei").post("/api/session/person", { id: second.id })).status).toBe(403);
  expect((await visitor.post("/api/session/person", { id: "client:boss" })).status).toBe(403);

  const suggested: string[] = (await visitor.get("/api/chat")).body.suggestions.map(({ text }: any) => text);
  expect(suggested.slice(0, 4)).toEqual([
    "/refund ORD-1001",
    "/weekly-report",
    "/assign T20250615001 me",
    "/refund ORD-1002",
  ]);
  for (const [index, text] of suggested.entries()) {
    expect(JSON.stringify(await visitor.ask(`t${index}`, text)), text).not.toMatch(/Usage|needs a model/);
  }

  let last = (await visitor.settled("t3")).at(-1);
  while (last.mayApprove) {
    await visitor.decide(last.card, "approve");
    last = (await visitor.settled("t3")).at(-1);
  }
  expect(await visitor.decide(last.card, "approve")).toMatchObject({ counted: false });
  expect((await visitor.post("/api/session/person", { id: second.id })).body).toMatchObject({
    admin: false,
    waiting: 1,
  });
  expect(await visitor.decide(last.card, "approve")).toMatchObject({ counted: true });

  await browser(bot, { link });
  await visitor.post("/api/session/person", {
    id: (await visitor.get("/api/session")).body.samplePeople[0].id,
  });
  const file = (await visitor.ask("export", "/export-tickets")).find(({ kind }) => kind === "file");
  const download = await visitor.get(file.url);
  expect(download.headers["content-disposition"]).toMatch(/^attachment/);
  expect(download.body).toContain("T20250615001");
  expect((await withToken(bot, "mei").get(file.url)).status).toBe(404);

  await bot.restart();
  expect((await visitor.get("/api/session")).status).toBe(401);
});
