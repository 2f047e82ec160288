// @module-tag slow
import { join } from "node:path";
import { like } from "drizzle-orm";
import { expect, inject, onTestFinished, test } from "vitest";
import { startApp } from "../../src/app/start.ts";
import { openWorkspace } from "../../src/app/workspace.ts";
import { loadConfig } from "../../src/config/load.ts";
import { checkChatSchedules } from "../../src/doctor/chat-schedules.ts";
import { createBackups } from "../../src/store/backup/dump.ts";
import { removeOldSchedules } from "../../src/store/schedules/retention.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { troubledSchedules } from "../../src/store/schedules/troubled.ts";
import { runs } from "../../src/store/schema.ts";
import { restoreInto } from "../backup/sample.ts";
import { eventually, startBot } from "../support/bot.ts";
import { createDesk } from "../support/desk.ts";
import { silentLog } from "../support/log.ts";
import { fails, says } from "../support/model-stand-in.ts";
import { asking, comeDue, makeDue, plant, ringUntil, rowOf, schedulingModel } from "../support/schedules.ts";

const inRoom = (text: string, room = "slack:C1") =>
  ({ kind: "request", text, posting: { kind: "room", room } }) as const;

test("an outage only delays one; an owner who has left or lost the room stops it, and the admins are told", async () => {
  const { slack, sees, matching, app } = await startBot({ config: { roles: { admin: ["slack:U3"] } } });
  const { db } = app;
  await plant(db, "A2AA2A", { text: "the biopsy" });
  slack.fail("users.info", "service_unavailable", { times: Infinity });
  await makeDue(db, "A2AA2A", 3_600_000);
  await ringUntil(db, "A2AA2A", { state: "active", heldSince: expect.any(Date), lastRunId: null });
  expect(await checkChatSchedules(() => troubledSchedules(db))).toMatchObject([
    { message: expect.stringContaining("(A2AA2A) is overdue") },
  ]);
  slack.recover();
  await ringUntil(db, "A2AA2A", { heldSince: null, lastStatus: "answered" });

  slack.setUser("U1", { deleted: true });
  expect(await comeDue(db, "A2AA2A")).toMatchObject({ state: "stopped", stoppedFor: "owner" });
  expect(await sees("Reminder A2AA2A has stopped, because its owner has left")).toMatchObject({
    channel: slack.dmOf("U3"),
  });
  await slack.command("U3", "/deskhand schedules all");
  await sees(/A2AA2A.*\(private\).*Mei.*stopped, because/s);
  expect(matching("biopsy")).toMatchObject([{ channel: slack.dmOf("U1") }]);

  await plant(db, "B2BB2B", { ...inRoom("/time", "slack:GOUT"), owner: { id: "slack:U2", name: "Bo" } });
  expect(await comeDue(db, "B2BB2B")).toMatchObject({ stoppedFor: "room", lastRunId: null });
  await eventually(() =>
    expect(
      matching("B2BB2B (/time) has stopped")
        .map(({ channel }) => channel)
        .sort(),
    ).toEqual([slack.dmOf("U2"), slack.dmOf("U3")].sort()),
  );
  expect(await checkChatSchedules(() => troubledSchedules(db))).toMatchObject([
    { status: "warning", message: expect.stringContaining("(A2AA2A) stopped because its owner has left") },
    { message: expect.stringContaining("B2BB2B") },
  ]);

  for (const [id, state] of [
    ["C2CC2C", "active"],
    ["D2DD2D", "paused"],
    ["E2EE2E", "done"],
  ] as const)
    await plant(db, id, { state });
  await removeOldSchedules(db, 86_400_000);
  expect(await db.$count(schedules)).toBe(5);
  await db.update(schedules).set({ changedAt: new Date(0) });
  await removeOldSchedules(db, 86_400_000);
  expect((await db.select().from(schedules)).map(({ id }) => id).sort()).toEqual(["C2CC2C", "D2DD2D"]);
});

test("three failures in a row stop it at once, and it resumes from now; with no admin, its room hears that its owner left", async () => {
  let works = false;
  const { slack, sees, app } = await startBot({ script: () => (works ? says("All is well.") : fails(400)) });
  const { db } = app;
  await plant(db, "A2AA2A", inRoom("check the queue"));
  expect(await comeDue(db, "A2AA2A")).toMatchObject({ failures: 1, lastStatus: "failed" });
  works = true;
  expect(await comeDue(db, "A2AA2A")).toMatchObject({ failures: 0, lastStatus: "answered" });

  await db.update(schedules).set({ text: "/removed-since now" });
  for (const state of ["active", "active", "stopped"])
    expect(await comeDue(db, "A2AA2A")).toMatchObject({ state, lastStatus: "refused" });
  await sees("did not run. There is no command /removed-since");
  const notice = await sees(/failed three times in a row.*schedules resume A2AA2A/s);
  expect(notice.channel).toBe(slack.dmOf("U1"));
  await makeDue(db, "A2AA2A", 86_400_000);
  await slack.command("U1", "/deskhand schedules resume A2AA2A");
  await sees("is active again");
  const resumed = await rowOf(db, "A2AA2A");
  expect(resumed).toMatchObject({ state: "active", failures: 0, stoppedFor: null });
  expect(+resumed.dueAt).toBeGreaterThan(Date.now());

  await plant(db, "B2BB2B", { owner: { id: "slack:U2", name: "Bo" } });
  slack.fail("chat.postMessage", "channel_not_found", { times: Infinity });
  expect(await comeDue(db, "B2BB2B")).toMatchObject({ failures: 1, lastStatus: "undelivered" });
  slack.recover();

  slack.setUser("U1", { deleted: true });
  await comeDue(db, "A2AA2A");
  expect(await sees("its owner has left")).toMatchObject({ channel: "C1" });
});

/** A server on another desk's database, between the same stand-ins. */
async function serve(dir: string, env: Record<string, string>, first?: (database: any) => Promise<unknown>) {
  const config = await loadConfig({ cwd: dir, env });
  const workspace = await openWorkspace(config, silentLog);
  if (workspace.kind !== "own") throw new Error("The database is held.");
  await first?.(workspace.database);
  const app = await startApp(config, workspace.database, silentLog, true);
  onTestFinished(() => app.stop());
  return workspace.database.db;
}

test("after a restore, a repeating one goes on from then, a reminder is sent late, and a request that may have run asks", async () => {
  const bot = await startBot();
  const overdue = { dueAt: new Date(Date.now() - 3_600_000) };
  await plant(bot.app.db, "A2AA2A", overdue);
  await plant(bot.app.db, "B2BB2B", { ...overdue, cron: null });
  await plant(bot.app.db, "C2CC2C", { ...overdue, cron: null, ...inRoom("/time") });
  const file = join(bot.desk.dir, "backup.gz");
  await createBackups(bot.app.db).write(file);

  const desk = await createDesk({ empty: true });
  const db = await serve(desk.dir, { ...bot.slack.env, ...desk.env }, (database) =>
    restoreInto(database, file),
  );
  await bot.sees(/about B2BB2B.*This is late/s);
  await bot.sees("C2CC2C (/time) has stopped, because Deskhand was restored");
  expect(await rowOf(db, "A2AA2A")).toMatchObject({ state: "active", lastRunId: null });
  expect(bot.slack.messages()).toHaveLength(2);
  await comeDue(db, "A2AA2A");
  await bot.sees("about A2AA2A");
});

test("after a restore, a reminder's open card is cancelled, and nobody is asked whether it happened", async () => {
  const bot = await startBot({ script: schedulingModel });
  await bot.slack.dm("U1", asking("set_reminder", { text: "call Acme", delay: "1h" }));
  await bot.card("Remind you");
  const file = join(bot.desk.dir, "backup.gz");
  await createBackups(bot.app.db).write(file);

  const desk = await createDesk({ empty: true });
  await serve(desk.dir, { ...bot.slack.env, ...bot.model.env, ...desk.env }, (database) =>
    restoreInto(database, file),
  );
  await bot.sees("ask again if you still want it");
  expect(bot.matching("outcome is unknown")).toEqual([]);
});

test.runIf(inject("database") === "postgres")(
  "two replicas run each due time once, however many timers ring",
  async () => {
    const { slack, desk, app } = await startBot();
    await serve(desk.dir, { ...slack.env, ...desk.env });
    const ids = [..."ABCDEFGHJKMN"].map((letter) => `${letter}2AA2A`);
    const due = { dueAt: new Date() };
    for (const [index, id] of ids.entries())
      await plant(app.db, id, { ...due, ...(index % 2 && inRoom("/time")) });
    await Promise.all(ids.map((id) => ringUntil(app.db, id, { lastStatus: "answered" })));
    expect(await app.db.$count(runs, like(runs.key, "schedule %"))).toBe(ids.length);
    expect(slack.messages()).toHaveLength(ids.length);
  },
);
