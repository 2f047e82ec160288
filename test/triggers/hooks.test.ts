import { createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import { sql } from "drizzle-orm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/config/load.ts";
import { examine } from "../../src/doctor/examine.ts";
import type { Json } from "../../src/json/json.ts";
import { runs } from "../../src/store/schema.ts";
import { firings } from "../../src/store/triggers/schema.ts";
import { changesBetween, mainLines } from "../../src/triggers/fields.ts";
import { clientsNamed } from "../api/callers.ts";
import { startBot } from "../support/bot.ts";
import { createDesk } from "../support/desk.ts";
import { alert, sendHook, TOKEN } from "../support/hooks.ts";

const hook = { token: TOKEN, run: "/time", to: "slack:C1", as: "slack:U1" };
const sign = (text: string, key = TOKEN) => createHmac("sha256", key).update(text).digest("hex");
const bearer = { authorization: `Bearer ${TOKEN}` };

test("a hook is proved by its token or a signature, read as its sender wrote it, and refused with the remedy", async () => {
  const issues = { ...hook, when: 'headers["x-github-event"] == "issues" && body.action == "opened"' };
  const bot = await startBot({ config: { triggers: { any: { ...hook, key: "body.id" }, issues } } });
  const send = (body: string, headers: Record<string, string>, name = "any") =>
    sendHook(bot.app.url, name, body, headers);
  const now = Math.floor(Date.now() / 1000);
  const grafana = (body: string, time: number) => ({
    "x-grafana-alerting-signature": sign(`${time}:${body}`),
    "x-grafana-alerting-timestamp": String(time),
  });

  const body = '{ "id": 1843920571162349571,\n "title": "磁盘" }';
  for (const headers of [
    {},
    { authorization: "Bearer wrong" },
    { "x-hub-signature-256": `sha256=${sign(body, "wrong")}` },
    { "x-hub-signature-256": `sha256=${sign(JSON.stringify(JSON.parse(body)))}` },
    { "x-hub-signature-256": "sha256=" },
    grafana(body, now - 600),
  ])
    expect(await send(body, headers)).toMatchObject({
      code: 401,
      error: expect.stringContaining("Bearer TOKEN"),
    });
  expect((await send("{}", bearer, "other")).code).toBe(404);
  for (const type of ["application/json", "application/x-www-form-urlencoded"])
    expect((await send('{"id":', { ...bearer, "content-type": type })).code).toBe(400);
  expect((await send(JSON.stringify("x".repeat(2_200_000)), bearer)).code).toBe(413);
  const inGbk = (type: string) =>
    fetch(`${bot.app.url}/hooks/any`, {
      method: "POST",
      headers: { ...bearer, "content-type": type },
      body: Buffer.from("b4c5c5cc", "hex"),
    });
  expect((await inGbk("text/plain")).status).toBe(400);
  expect((await fetch(`${bot.app.url}/hooks/any`)).status).toBe(405);
  expect(await bot.app.db.$count(runs)).toBe(0);

  expect(await send(body, { "x-grafana-alerting-signature": sign(body) })).toMatchObject({ code: 202 });
  expect(await send(body, grafana(body, now))).toEqual({ code: 200, status: "repeat", count: 2 });
  // A number is a key to its last digit, and a body that lacks the key is told apart by the whole of it.
  for (const other of [
    '{"id":1843920571162349572}',
    "",
    "[1]",
    `${"[".repeat(9_000)}${"]".repeat(9_000)}`,
    '{"a":"\\u0000\\ud800"}',
  ])
    expect(await send(other, bearer)).toMatchObject({ code: 202 });
  await send(`Backup failed with ${TOKEN}`, { ...bearer, "content-type": "text/plain" });
  await bot.sees("body: Backup failed with");
  await inGbk("text/plain; charset=GBK");
  await bot.sees("body: 磁盘");
  await bot.sees("id: 1843920571162349572");

  const github = (event: string, delivery: string, payload: object) => {
    const form = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
    const headers = {
      "x-github-event": event,
      "x-github-delivery": delivery,
      "x-hub-signature-256": `sha256=${sign(form)}`,
    };
    return send(form, { ...headers, "content-type": "application/x-www-form-urlencoded" }, "issues");
  };
  const opened = {
    action: "opened",
    issue: { id: 5, number: 7, title: "Login fails", user: { login: "sample" } },
  };
  expect(await github("ping", "a", { zen: "Hello." })).toEqual({ code: 200, status: "ignored" });
  expect(await github("push", "b", {})).toEqual({ code: 200, status: "ignored" });
  expect(await github("issues", "c", {})).toMatchObject({
    code: 422,
    error: expect.stringContaining("has("),
  });
  expect(await github("issues", "d", opened)).toMatchObject({ code: 202 });
  await bot.sees(/action: opened\s+number: 7\s+title: Login fails/);
  await bot.app.db.update(firings).set({ startedAt: sql`now() - interval '3 days'` });
  expect(await github("issues", "d", opened)).toEqual({ code: 200, status: "duplicate" });
  expect(
    JSON.stringify([bot.logs, bot.slack.messages(), await bot.app.db.select().from(firings)]),
  ).not.toContain(TOKEN);
});

test.for([
  [{ triggers: { a: { ...hook, token: undefined } } }, /give a token, for POST/],
  [{ triggers: { a: { ...hook, to: undefined } } }, /triggers\.a\.to: name the conversation/],
  [{ triggers: { a: { ...hook, when: "payload.x" } } }, /triggers\.a\.when: this expression is broken/],
  [{ triggers: { a: { ...hook, as: "mie" } }, people: { mei: "slack:U1" } }, /"mie" is neither.*mei/],
  [{ triggers: { a: { ...hook, token: "$ALERTS_TOKEN" } } }, /in braces/],
  [{ triggers: { "a b": hook } }, /name the trigger with/],
  [
    { triggers: { alerts: hook }, policy: [{ tool: "pay", trigger: "alert" }] },
    /"alert" is not a trigger \(alerts\)/,
  ],
] as const)("%j is refused with the remedy", async ([config, message]) => {
  const { dir } = await createDesk({ config, env: { DATABASE_URL: "postgres://127.0.0.1/unused" } });
  await expect(loadConfig({ cwd: dir, env: {} })).rejects.toThrow(message);
});

test("doctor says which triggers could not start", async () => {
  const own = { ...hook, to: "client:ava", as: "client:ava" };
  const triggers = {
    good: { ...own, run: "/ticket", input: { ticket: "body.id" } },
    short: { ...own, token: "abcdefgh" },
    deaf: { ...own, token: undefined, on: "tracker:ops" },
    stray: { ...own, input: { colour: "body.id" } },
    control: { ...own, run: "/pause" },
    lost: { ...own, to: "slack:C1" },
    typo: { ...own, to: "client:eva" },
    away: { ...own, as: "slack:U1" },
  };
  const { dir } = await createDesk({ config: { triggers, clients: clientsNamed("ava") } });
  const findings = (await examine({ cwd: dir, env: {} })).filter(({ check }) =>
    /triggers|targets/.test(check),
  );
  expect(findings.filter(({ status }) => status !== "ok").map(({ message }) => message)).toEqual([
    "The token of the trigger short is short enough to guess.",
    "The trigger deaf is on tracker:ops, which nothing watches.",
    'Trigger stray runs "/time", which has no input colour.',
    'Trigger control runs "/pause", and there is no command /pause.',
    'Trigger away runs "/time" as slack:U1, who has nowhere to approve its cards.',
    "Trigger lost posts to slack:C1, but slack is not set up.",
    "Trigger typo posts to the console of client:eva, who cannot sign in.",
  ]);
});

test("a heading names what an alert is about", () => {
  expect(mainLines(alert()).map(({ label, value }) => `${label}: ${value}`)).toEqual([
    "status: firing",
    "alertname: DiskFull",
    "instance: db-1",
    "severity: critical",
    "summary: Disk is 97% full",
  ]);
});

const group = {
  ...alert(),
  commonLabels: {},
  commonAnnotations: {},
  alerts: ["db-1", "db-2"].map((instance) => ({
    labels: { instance, severity: "critical" },
    annotations: { summary: `Full on ${instance}` },
  })),
};

test("a heading names every host of a group", () => {
  expect(mainLines(group).map(({ label, value }) => `${label}: ${value}`)).toEqual([
    "status: firing",
    "alertname: DiskFull",
    "instance (2): db-1; db-2",
    "severity: critical",
    "summary (2): Full on db-1; Full on db-2",
  ]);
});

test("the manual's trigger triages a group; a payload without its input fails, and soon gives up its key", async () => {
  const manual = await readFile(new URL("../../docs/triggers.md", import.meta.url), "utf8");
  const { alerts } = parse(/```yaml\n(.*?)```/s.exec(manual)![1]!).triggers;
  const bot = await startBot({ config: { triggers: { alerts: { ...alerts, ...hook, run: alerts.run } } } });
  const send = (body: object) => sendHook(bot.app.url, "alerts", body);
  await send({ ...group, alerts: undefined });
  await bot.sees("this payload did not give /alert-triage");
  expect(await bot.app.db.select().from(runs)).toMatchObject([{ end: "failed" }]);
  expect(await send(group)).toMatchObject({ status: "repeat" });

  await bot.app.db.update(firings).set({ startedAt: new Date(Date.now() - 6 * 60_000) });
  expect(await send(group)).toMatchObject({ status: "started" });
  expect((await bot.card("Full on db-1")).text).toContain("Full on db-2");
  await bot.app.db.update(firings).set({ startedAt: sql`${firings.startedAt} - interval '6 minutes'` });
  expect(await send(group)).toMatchObject({ status: "repeat" });
});

test("any payload makes a few short lines, and differs from itself in nothing", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.string({ minLength: 1 }), (value, added) => {
      const body = value as Json;
      const lines = mainLines(body).map(({ label, value }) => label + value);
      expect(lines.length).toBeLessThanOrEqual(8);
      expect(lines.filter((line) => /[\n\r\u2028\u2029]/.test(line))).toEqual([]);
      expect(changesBetween(body, body, "")).toEqual([]);
      expect(changesBetween([body], [body, added], "")).toHaveLength(1);
    }),
    { seed: 16, numRuns: 200 },
  );
});
