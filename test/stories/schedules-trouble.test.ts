// @module-tag slow
import { like } from "drizzle-orm";
import { expect, inject, test } from "vitest";
import { checkChatSchedules } from "../../src/doctor/chat-schedules.ts";
import { removeOldSchedules } from "../../src/store/schedules/retention.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { troubledSchedules } from "../../src/store/schedules/troubled.ts";
import { runs } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { fails, says } from "../support/model-stand-in.ts";
import { comeDue, makeDue, plant, ringAll, ringUntil, rowOf } from "../support/schedules.ts";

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
