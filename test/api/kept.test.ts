import { expect, test } from "vitest";
import { eventually } from "../support/bot.ts";
import { browser, caller, tokenOf, withToken } from "./callers.ts";
import { HOOK_TOKEN, startWithKept } from "./kept.ts";

const ZH = { "accept-language": "zh-CN" };
const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

test("notes and schedules are seen and changed by their owners, and by admins within limits", async () => {
  const { bot } = await startWithKept();
  const [ann, eve, boss] = [withToken(bot, "ann"), withToken(bot, "eve"), withToken(bot, "boss")];
  for (const path of ["notes", "schedules", "schedules/config"])
    expect((await caller(bot).get(`/api/${path}`)).status).toBe(401);
  const page = await browser(bot, { token: tokenOf("ann") });
  expect((await page.post("/api/schedules/S2YEAR/pause", {}, { "x-deskhand": undefined })).status).toBe(403);

  const notes = async (who: typeof ann, query = "") => (await who.get(`/api/notes${query}`)).body;
  expect(await notes(ann, "?page=2")).toMatchObject({ total: 51, notes: [{ id: "N2OLD100" }] });
  expect((await notes(ann, "?q=acme+refunds")).notes).toMatchObject([
    { author: { name: "ann" }, room: null },
  ]);
  expect(await notes(ann, "?q=%25%00")).toMatchObject({ total: 0 });
  expect(await notes(ann, "?page=0")).toMatchObject({ error: { code: "bad_request" } });
  expect(idsOf((await notes(eve)).notes)).toEqual(["N222DESK", "N222PRVT"]);
  expect((await notes(boss)).notes).toMatchObject([{ id: "N222DESK", room: "slack:C1" }]);
  for (const other of [ann, boss])
    expect((await other.send("DELETE", "/api/notes/N222PRVT")).status).toBe(404);
  expect((await boss.send("DELETE", "/api/notes/N222DESK")).status).toBe(200);
  expect((await eve.post("/api/notes", { text: " " })).body.error.code).toBe("not_kept");
  const { note, notice } = (await eve.post("/api/notes", { text: "I prefer tea." }, ZH)).body;
  expect(notice).toMatch(/\p{Script=Han}/u);
  expect(idsOf((await notes(eve)).notes)).toEqual([note.id, "N222PRVT"]);

  const [{ runId }] = await eve.ask("m", "/memory");
  expect(JSON.stringify((await eve.get(`/api/runs/${runId}`)).body)).toContain("My review");
  expect((await boss.get(`/api/runs/${runId}`)).body.timeline).toEqual([]);

  expect((await ann.get("/api/schedules")).body.schedules).toMatchObject([
    { id: "S2FAIL", stopped: "it failed three times in a row", nextAt: null, actions: ["resume", "delete"] },
    { id: "S2YEAR", when: expect.stringContaining("17:00"), nextAt: "2099-07-01T08:00:00.000Z" },
  ]);
  expect((await ann.get("/api/schedules?limit=1", ZH)).body).toMatchObject({
    total: 2,
    schedules: [{ stopped: expect.stringContaining("三次") }],
  });
  for (const path of ["?view=all", "/config"])
    expect((await ann.get(`/api/schedules${path}`)).status).toBe(403);
  const all = (await boss.get("/api/schedules?view=all")).body.schedules;
  expect(all).toContainEqual(expect.objectContaining({ id: "S2DENT", text: null, own: false }));
  expect((await eve.post("/api/schedules/S2YEAR/pause", {})).status).toBe(404);
  expect((await ann.post("/api/schedules/%00/pause", {})).status).toBe(400);
  for (const who of [ann, boss])
    expect((await who.post("/api/schedules/S2YEAR/pause", {})).body.state).toBe("paused");
  expect((await ann.post("/api/schedules/S2FAIL/resume", {})).body).toMatchObject({
    state: "active",
    stopped: null,
  });
  expect((await boss.send("DELETE", "/api/schedules/S2DENT")).status).toBe(200);
  expect((await eve.get("/api/schedules")).body).toEqual({ schedules: [], total: 0 });

  const { body } = await boss.get("/api/schedules/config");
  expect(body).toMatchObject({
    schedules: [{ run: "/help", timezone: "Asia/Tokyo", nextAt: expect.stringContaining("-07-01T00:00") }],
    triggers: [{ name: "alerts", source: "POST /hooks/alerts", runs: 0 }, { quiet: true }],
  });
  expect(JSON.stringify(body)).not.toContain(HOOK_TOKEN);
});

test("a trigger's thread is its reader's, is nobody's message, and appears only if something is posted", async () => {
  const { bot, fire } = await startWithKept();
  const [ann, mei] = [withToken(bot, "ann"), withToken(bot, "mei")];
  await fire("checks", { title: "all is well" });
  await fire("alerts", { title: "Disk full on db1" });
  await eventually(async () =>
    expect((await mei.get("/api/runs")).body.runs).toMatchObject([
      { status: "answered", user: { name: "mei" }, unasked: { kind: "trigger", name: "alerts" } },
      { status: "silent", unasked: { kind: "trigger", name: "checks" } },
    ]),
  );
  const [{ id }] = (await mei.get("/api/runs")).body.runs;
  expect((await mei.get(`/api/runs/${id}`)).body.parts).toMatchObject([
    { kind: "quotation", parts: [{ text: '{\n  "title": "Disk full on db1"\n}' }] },
  ]);
  expect((await mei.get("/api/chat")).body.threads).toEqual([]);
  const { threads } = (await ann.get("/api/chat")).body;
  expect(threads).toMatchObject([{ title: "Disk full on db1 · Trigger: alerts", news: expect.any(String) }]);
  expect(await ann.settled(threads[0].thread)).toMatchObject([
    { kind: "unasked", by: { name: "alerts" }, user: { name: "mei" } },
    { kind: "heading", card: { buttons: [] } },
    { kind: "reply", markdown: "The disk is full.", markable: false, hidden: true },
  ]);

  await ann.post("/api/chat/own", { key: "schedule", text: "hello" });
  expect((await ann.settled("own"))[0]).toMatchObject({ kind: "asked", text: "hello" });
});
