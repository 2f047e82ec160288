// @module-tag slow
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createDeskhand, definePlugin } from "../../src/index.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { clientsNamed } from "../api/callers.ts";
import { eventually, startBot, strictModel } from "../support/bot.ts";
import { createDesk } from "../support/desk.ts";
import {
  asking,
  comeDue,
  makeDue,
  plant,
  ringUntil,
  schedulingModel as script,
} from "../support/schedules.ts";

const inConsole = (id: string) =>
  ({
    owner: { id, name: "Ann" },
    posting: { kind: "console", place: { thread: `t ${id}`, address: { user: id } } },
  }) as const;

test("one runs only for an owner whom the config or a platform still vouches for", async () => {
  const { db } = (await startBot({ config: { clients: clientsNamed("ann") } })).app;
  await plant(db, "A2AA2A", inConsole("client:ann"));
  expect(await comeDue(db, "A2AA2A")).toMatchObject({ lastStatus: "answered" });
  await plant(db, "B2BB2B", inConsole("client:removed"));
  expect(await comeDue(db, "B2BB2B")).toMatchObject({ stoppedFor: "owner", lastRunId: null });
  await plant(db, "C2CC2C", inConsole("acme:ann"));
  await makeDue(db, "C2CC2C");
  await ringUntil(db, "C2CC2C", { heldSince: expect.any(Date), lastRunId: null });
});

test("while DingTalk cannot say whether its owner has left, it waits", async () => {
  const { app, dingtalk } = await startBot({ platforms: ["dingtalk"] });
  await plant(app.db, "A2AA2A", { owner: { id: "dingtalk:u999gone", name: "Gone" } });
  dingtalk.intercept("getUser", 503, "down", { times: 2 });
  await makeDue(app.db, "A2AA2A");
  await ringUntil(app.db, "A2AA2A", { state: "stopped", stoppedFor: "owner", lastRunId: null });
});

test("a single reminder that fails is told with its words, and comes when it is resumed", async () => {
  const { app, slack, sees, matching } = await startBot();
  await plant(app.db, "A2AA2A", { cron: null, text: "file the return" });
  slack.fail("chat.postMessage", "channel_not_found", { times: 1 });
  expect(await comeDue(app.db, "A2AA2A")).toMatchObject({ state: "stopped", stoppedFor: "failed" });
  await sees("Reminder A2AA2A (file the return) has stopped");
  await slack.dm("U1", "/schedules resume A2AA2A");
  await ringUntil(app.db, "A2AA2A", { state: "done", lastStatus: "answered" });
  expect(matching("Reminder: file the return")).toHaveLength(1);
});

test("the same request in two rooms makes two, and an admin reads no private one", async () => {
  const { app, slack, sees, matching } = await startBot({
    script,
    config: { roles: { admin: ["slack:U3"] } },
  });
  const request = asking("schedule_request", { text: "/time", cron: "0 9 * * 1" });
  for (const channel of ["C1", "C2"]) {
    await slack.mention("U1", request, { channel });
    await eventually(() => expect(matching("Schedule: /time").at(-1)).toMatchObject({ channel }));
  }
  await plant(app.db, "B2BB2B", { kind: "request", text: "any news on my biopsy?" });
  await slack.dm("U3", "/schedules all");
  await sees(/B2BB2B.*\(private\)/s);
  expect(matching("biopsy")).toEqual([]);
});

test("on a channel with no directory, none can be set and no private words are listed", async () => {
  const sent: string[] = [];
  let inbox: any;
  let db: any;
  const channel: any = {
    name: "acme",
    start(given: unknown) {
      inbox = given;
    },
    stop: async () => {},
    health: () => ({ ready: true, detail: "" }),
    async send({ id, content }: any) {
      sent.push(JSON.stringify(content));
      return { ref: { id } };
    },
  };
  const acme = definePlugin({
    name: "acme",
    setup(_, host) {
      db = host.db;
      return { channels: [channel] };
    },
  });
  const desk = await createDesk({ config: { people: { mei: ["acme:mei", "slack:U1"] } } });
  const own = { DESKHAND_DATA_DIR: join(desk.dir, ".deskhand"), DESKHAND_LOG_LEVEL: "silent" };
  const env = { ...(await strictModel(script)).env, ...desk.env, ...own };
  const bot = await createDeskhand({ config: join(desk.dir, "deskhand.yaml"), plugins: [acme], env });
  onTestFinished(bot.stop);
  await bot.start();
  const lobby = { channel: "acme", thread: "lobby", address: {}, origin: {} };
  const say = (text: string) =>
    inbox.message({ ...lobby, key: text, text, user: { id: "acme:mei", name: "Mei" } });

  await say(asking("set_reminder", { text: "call Acme", delay: "1h" }));
  await eventually(() => expect(sent.join()).toContain("cannot post here by itself"));
  expect(await db.$count(schedules)).toBe(0);
  await plant(db, "A2AA2A", { text: "the biopsy" });
  await say(asking("list_schedules"));
  await eventually(() => expect(sent.join()).toContain("A2AA2A"));
  expect(sent.join()).not.toContain("biopsy");
});
