import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { outbox } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { calls, fails, says } from "../support/model-stand-in.ts";

const config = {
  clients: { boss: { token: "boss-token-0123456789" }, clerk: { token: "clerk-token-0123456789" } },
  roles: { admin: ["client:boss"] },
};

async function start(options = {}) {
  const bot = await startBot({ config, ...options });
  const ask = (who: "boss" | "clerk", path: string, body?: string) =>
    fetch(`${bot.app.url}/api${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${config.clients[who].token}`, "content-type": "text/csv" },
      body,
    });
  const json = async (...request: Parameters<typeof ask>): Promise<any> => (await ask(...request)).json();
  return { bot, ask, json };
}

test("the overview, the skills and the audit record count what happened, for admins alone", async () => {
  const { bot, ask, json } = await start({
    script: [calls("pay", { to: "acme", amount: 5 }), says("Paid."), fails(401, "no")],
  });
  expect((await json("boss", "/overview")).totals).toEqual({
    runs: 0,
    failures: 0,
    tokens: 0,
    cachedTokens: 0,
    medianApprovalMs: null,
    pending: 0,
  });
  await bot.slack.mention("U1", "/payments pay");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("Paid.");
  await bot.slack.mention("U1", "/payments again");
  await bot.sees("could not get an answer");

  const { points, totals, channels } = await json("boss", "/overview?days=1");
  expect(points).toHaveLength(24);
  expect(totals).toMatchObject({ runs: 2, failures: 1, pending: 0, medianApprovalMs: expect.any(Number) });
  expect(totals.tokens).toBeGreaterThan(0);
  expect(channels.slack.ready).toBe(true);
  const payments = async (who: "boss" | "clerk") =>
    (await json(who, "/skills")).skills.find(({ name }: any) => name === "payments");
  expect(await payments("boss")).toMatchObject({
    runs: 2,
    failed: 1,
    tools: expect.arrayContaining([{ name: "pay", effect: "write" }]),
  });
  expect(await payments("clerk")).toMatchObject({ runs: 0 });

  const { rows } = await json("boss", "/audit");
  expect(rows.map(({ event }: any) => event)).toEqual(["result", "execution", "verdict", "vote", "request"]);
  expect(rows.at(-1).details).toMatchObject({ args: { amount: 5 } });
  expect(await json("boss", "/audit/verify")).toEqual({
    intact: true,
    message: expect.stringContaining(rows[0].hash),
  });
  expect((await (await ask("boss", "/audit/export?format=csv")).text()).trim().split("\r\n")).toHaveLength(6);
  for (const path of ["/overview", "/audit", "/audit/verify", "/audit/export", "/tickets"])
    expect((await ask("clerk", path)).status).toBe(403);
});

test("an upload is imported like a file, and a bad one names its row and changes nothing", async () => {
  const { ask, json } = await start();
  const today = DateTime.utc().toISODate();
  const csv = `Ref;Problem;Opened\nA-1;Printer jam;${today}\n`;
  const path = "/tickets/import?name=t.csv&map=id=Ref&map=title=Problem&map=created=Opened";
  expect((await ask("clerk", path, csv)).status).toBe(403);
  expect((await json("boss", path, `${csv}A-2;Fan;soon`)).error.message).toMatch(/row 3.*soon/is);
  expect(await json("boss", `${path}&preview=true`, csv)).toMatchObject({
    applied: false,
    added: 1,
    warnings: ["resolved-date", "status", "priority"].map((name) =>
      expect.stringContaining(`No ${name} column`),
    ),
  });
  expect((await ask("boss", `${path}&preview=maybe`, csv)).status).toBe(400);
  expect((await json("boss", "/tickets")).figures.total).toBe(0);
  expect(await json("boss", path, csv)).toMatchObject({ added: 1, updated: 0 });
  expect((await json("boss", "/tickets")).figures).toMatchObject({ total: 1, opened: 1 });
  expect((await json("boss", "/audit")).rows).toMatchObject([
    { event: "import", actor: expect.stringContaining("boss"), details: { file: "t.csv", added: 1 } },
  ]);
});

test("guessing a token is slowed on /mcp too, and a sign-in link is not kept once it is sent", async () => {
  const { bot } = await start();
  const statuses = [];
  for (let tries = 0; tries < 12; tries++) {
    statuses.push(
      (await fetch(`${bot.app.url}/mcp`, { method: "POST", headers: { authorization: "Bearer wrong" } }))
        .status,
    );
  }
  expect([statuses[0], statuses.at(-1)]).toEqual([401, 429]);

  await bot.slack.mention("U1", "/console");
  await bot.sees("#link=");
  await expect
    .poll(async () => JSON.stringify(await bot.app.db.select().from(outbox)))
    .not.toContain("#link=");
});
