// Puts today's build where a release was, and checks what must hold however its data came back.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { expect } from "vitest";
import { launch } from "../support/binary.ts";
import { eventually, watching } from "../support/bot.ts";
import { createPostgres, POSTGRES_URL } from "../support/database.ts";
import { ROOT } from "../support/desk.ts";
import type { Recording } from "./make.ts";
import { jsonLines, NOTE, setStage } from "./stage.ts";

export const FORMATS = readdirSync(join(ROOT, "test/released"))
  .filter((name) => /^\d+$/.test(name))
  .map((name) => {
    const folder = join(ROOT, "test/released", name);
    const recording: Recording = JSON.parse(readFileSync(join(folder, "recording.json"), "utf8"));
    return { name, folder, recording };
  });

export const CASES = FORMATS.flatMap((format) =>
  (["embedded", "postgres"] as const).map((database) => ({
    ...format,
    database,
    skip: database === "postgres" && !POSTGRES_URL,
  })),
);

/** The release's desk, with the platforms showing what it posted. The database is still to be filled. */
export async function reopen({ folder, recording, database }: (typeof CASES)[number]) {
  const stage = await setStage(folder, { root: ROOT, launch });
  const { slack, dingtalk, omar } = stage;
  const postgres = database === "postgres" ? await createPostgres({ empty: true }) : undefined;
  Object.assign(stage.env, { DAILY: recording.schedule.cron }, postgres && { DATABASE_URL: postgres.url });

  const { slackMessages, slackModals, dingtalkCards } = structuredClone(recording);
  slack.workspace.stored.push(...slackMessages);
  slack.expireStreams();
  for (const user of Object.keys(slack.workspace.users)) slack.dmOf(user);
  for (const [user, view] of Object.entries(slackModals)) slack.workspace.modals.set(user, view);
  for (const card of dingtalkCards) dingtalk.organisation.deliver({ ...card, guids: new Set() });

  const onSlack = watching(slack);
  const onDingTalk = watching(dingtalk);
  const runs = async (query: string): Promise<any[]> => (await omar.get(`/api/runs?${query}`)).body.runs;

  return {
    ...stage,
    ...{ onSlack, onDingTalk, runs },
    postgresUrl: postgres?.url,
    writesTo: (account: string) => stage.ledger().filter(({ args }) => args.to === account),

    /** The ledger's line for an account's payment, as the release would have written it. */
    payment: (to: string, args?: object, more?: object) => ({
      ...{ tool: "pay", args: { to, amount: 40, note: NOTE, ...args } },
      ...{ user: "slack:U1", key: recording.keys[to], ...more },
    }),

    /** Presses a button on Slack that must not count, and waits for the private answer. */
    async pressInVain(user: string, card: any, label: string) {
      const before = slack.ephemerals.length;
      await slack.click(user, card, label);
      await eventually(() => expect(slack.ephemerals.length).toBeGreaterThan(before));
    },

    /** Says on a "Did this happen?" card that it did not, then asks for the same payment and approves it. */
    async payAfterAll(to: string, inquiry: any) {
      await slack.click("U1", inquiry, "It did not happen");
      await eventually(() =>
        expect(slack.messages().find(({ ts }) => ts === inquiry.ts)?.buttons).toEqual([]),
      );
      const { thread } = await slack.mention("U1", `/payments pay 40 to ${to}`);
      const inThread = watching({ messages: () => slack.messages("C1", thread) });
      await slack.click("U1", await inThread.card(), "Approve");
      await inThread.sees(`Finished with ${to}`);
    },

    /** Asks for a write in the console, which must be refused with no card. */
    async expectRefused(request: string, why: RegExp) {
      const entries = await stage.mei.ask("refused", `/payments ${request}`);
      expect(entries.map(({ kind }) => kind)).not.toContain("card");
      const { timeline } = (await omar.get(`/api/runs/${entries.at(-1).runId}`)).body;
      expect(timeline.findLast(({ kind }: any) => kind === "call").failure).toMatch(why);
    },

    async expectLooseEndsTied() {
      for (const account of ["undelivered", "unconfirmed"])
        await onSlack.sees(`balance of ${account} is 1234`);
      await onDingTalk.sees("balance of unsent is 1234");
      await onSlack.sees("The history of task is ready");
      await eventually(() =>
        expect(slack.messages().flatMap(({ file }) => file?.content ?? [])).toEqual([
          expect.stringContaining("task,12"),
        ]),
      );
    },

    async expectTicketsWhole() {
      const rowsOf = (csv: string) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
      expect(rowsOf(recording.tickets)).toHaveLength(4);
      expect(rowsOf(await stage.exportTickets())).toMatchObject(rowsOf(recording.tickets));
    },

    /** The release's rows are there byte for byte, and the chain verifies through them. Gives the later rows. */
    async expectAuditIntact() {
      expect((await omar.get("/api/audit/verify")).body).toMatchObject({ intact: true });
      const { body } = await omar.get("/api/audit/export");
      expect(body.slice(0, recording.audit.length)).toBe(recording.audit);
      return jsonLines(body.slice(recording.audit.length));
    },

    /** Stops in good order, so that whatever was still to happen has happened, and looks for repeats. */
    async stopAndExpectNothingTwice() {
      await eventually(async () => expect(await runs("status=working")).toEqual([]));
      expect(await runs("status=failed")).toEqual([]);
      expect(await stage.kill("SIGTERM")).toMatchObject({ code: 0 });
      const accounts = stage.ledger().map(({ args }) => args.to);
      expect(accounts).toEqual([...new Set(accounts)]);
      for (const text of ["balance of undelivered", "balance of unconfirmed", "history of task is ready"])
        expect(onSlack.matching(text), text).toHaveLength(1);
      expect(onDingTalk.matching("balance of unsent")).toHaveLength(1);
      expect([...slack.violations, ...dingtalk.violations, ...stage.model.violations]).toEqual([]);
    },

    async close() {
      await stage.close();
      await postgres?.drop();
    },
  };
}

export type Reopened = Awaited<ReturnType<typeof reopen>>;
