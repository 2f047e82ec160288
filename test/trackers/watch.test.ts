import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { expectedChanges, ticketNews, trackerSyncs } from "../../src/plugins/tickets/trackers/schema.ts";
import { endOtherWatches } from "../../src/plugins/tickets/trackers/watch/announce.ts";
import { dataTables } from "../../src/store/backup/catalogue.ts";
import { UnknownOutcome } from "../../src/tools/tool.ts";
import { openJira } from "../support/trackers/jira.ts";
import { useDesk } from "../tickets/desk.ts";
import { connected } from "./connected.ts";

const store = useDesk();

/** With one old ticket, and a watch that has begun. */
async function watched(settings?: (projects: any) => object) {
  const backstage = await openJira("Data Center");
  const ticketNo = await backstage.add({ title: "Old" });
  const ops = await connected(store.db, backstage, { settings: settings?.(backstage.projects) });
  expect(await ops.watch()).toBe(false);
  expect(await ops.news()).toEqual([]);
  expect(await ops.watch()).toBe(true);
  return { backstage, ticketNo, ...ops };
}

test("an event has every field, the tracker's readers, and its ticket as the key", async () => {
  const { backstage, sync, tell, events, settings } = await watched(() => ({ roles: ["support"] }));
  const number = await backstage.add({ title: "New", description: "x".repeat(5000), label: "office" });
  await sync();
  await backstage.setStatus(number, "done");
  await sync();
  await tell();

  const [created, closed] = events.emitted;
  expect(created).toMatchObject({ source: "tracker:ops", readers: settings.roles, key: closed!.key });
  expect(created!.body).toMatchObject({
    change: "created",
    changed: [],
    ticket: { number, title: "New", state: "open", assignee: "", labels: ["office"] },
    before: { number: "", state: "", labels: [] },
  });
  expect(created!.body.ticket.description).toHaveLength(2000);
  expect(JSON.stringify(created!.body)).not.toContain("null");
  expect(closed!.body).toMatchObject({
    change: "updated",
    changed: ["status", "state"],
    ticket: { state: "done" },
    before: created!.body.ticket,
  });
});

test("a change is told once, whoever sees it first and whenever the telling crashes", async () => {
  const { backstage, ticketNo, call, news, events, tell, sync } = await watched();
  await backstage.retitle(ticketNo, "Looked up");
  await Promise.all([
    call("query_ticket_status", { ticketNo }),
    sync(),
    call("query_ticket_status", { ticketNo }),
  ]);
  for (const moment of ["beforeCommit", "afterCommit"] as const) {
    events[moment] = () => Promise.reject(new Error("crash"));
    await expect(tell()).rejects.toThrow("crash");
    events[moment] = async () => {};
  }
  await Promise.all([tell(), tell()]);
  expect(await news({ full: true })).toEqual(["updated Looked up title"]);
  expect(await store.db.$count(ticketNews)).toBe(0);
});

test("old tickets are no news: in a new project, a new watch, a restore, or a store that lacked them", async () => {
  const {
    backstage,
    ticketNo,
    settings,
    news,
    watch,
    sync: pull,
  } = await watched(({ main }) => ({ projects: [main] }));
  await backstage.add({ title: "In the second project", project: "second" });
  await backstage.add({ title: "During the restart" });
  settings.projects.push(backstage.projects.second);
  expect(await news()).toEqual(["created During the restart"]);
  await backstage.add({ title: "Now watched", project: "second" });
  expect(await news()).toEqual(["created Now watched"]);

  await backstage.add({ title: "Never told" });
  await pull();
  await endOtherWatches(store.db, []);
  await backstage.add({ title: "Unwatched" });
  await pull();
  expect(await store.db.$count(ticketNews)).toBe(0);
  await backstage.retitle(ticketNo, "Before the watch");
  await watch();
  expect(await news()).toEqual([]);
  expect((await dataTables(store.db)).map(({ name }) => name)).not.toContain("tracker_watches");

  await store.db.update(tickets).set({ status: "Its former name" });
  await store.db.delete(tickets).where(eq(tickets.title, "Unwatched"));
  await store.db.update(trackerSyncs).set({ asOf: new Date(Date.now() + 2 * 86_400_000) });
  expect(await news({ full: true })).toEqual([]);
});

test.each([false, true])("a private ticket never fires, with `private: %s`", async (kept) => {
  const { backstage, ticketNo, news, sync } = await watched(() => ({ private: kept }));
  const secret = await backstage.add({ title: "Secret", private: true });
  await backstage.retitle(ticketNo, "Private by the time it is told");
  await sync();
  await backstage.retitle(secret, "Still secret");
  await backstage.makePrivate(ticketNo);
  expect(await news()).toEqual([]);
});

test("the bot's write is no news when a pull sees it first, but a person's beside it is", async () => {
  const { backstage, ticketNo, proxy, isWrite, propose, call, news } = await watched();
  const assign = await propose("assign_ticket", { ticketNo, assignee: backstage.mei.name });
  const create = await propose("create_ticket", { title: "Ours", project: backstage.projects.main });
  for (const write of [assign, create]) {
    const readBackFails = async () =>
      proxy.spoil({ when: () => true, times: Infinity, answer: { status: 403 } });
    proxy.spoil({ when: isWrite, lose: "response", before: readBackFails });
    await expect(write.run()).rejects.toThrow(UnknownOutcome);
    proxy.mend();
  }
  await backstage.retitle(ticketNo, "Retitled");
  expect(await news()).toEqual(["updated Retitled title"]);

  proxy.spoil({ when: isWrite, answer: { status: 400 } });
  await expect(call("close_ticket", { ticketNo })).rejects.toThrow();
  await backstage.setStatus(ticketNo, "done");
  expect(await news()).toEqual(["updated Retitled status state"]);
  expect(await store.db.$count(expectedChanges)).toBe(0);
});
