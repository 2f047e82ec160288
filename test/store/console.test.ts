import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { findApprovals } from "../../src/store/console/approvals.ts";
import { recordedRun, runIdsFrom } from "../../src/store/console/recorded-run.ts";
import { findRuns } from "../../src/store/console/runs.ts";
import type { Db } from "../../src/store/database.ts";
import { calls, conversations, runs, turns, waits } from "../../src/store/schema.ts";
import { figuresFrom, runsBySkill } from "../../src/store/statistics.ts";
import { findWaiting } from "../../src/store/waiting.ts";
import { openTestDatabase, POSTGRES_URL } from "../support/database.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const person = (name: string) => ({ id: `slack:${name}`, name });
const [ann, bob] = [person("ann"), person("bob")];
const ago = (ms: number) => new Date(Date.now() - ms);

describe.for(POSTGRES_URL ? (["embedded", "postgres"] as const) : (["embedded"] as const))(
  "on %s",
  (kind) => {
    let database: Awaited<ReturnType<typeof openTestDatabase>>;
    let db: Db;
    let conversationId: string;
    beforeAll(async () => {
      database = await openTestDatabase(kind);
      db = database.db;
    });
    afterAll(() => database.close());
    beforeEach(async () => {
      await db.delete(conversations);
      conversationId = randomUUID();
      await db
        .insert(conversations)
        .values({ id: conversationId, channel: "slack", thread: "t", address: {} });
    });

    async function addRun({ user = ann, ...fields }: Partial<typeof runs.$inferInsert> = {}) {
      const id = fields.id ?? randomUUID();
      const message = { conversationId, channel: "slack", key: id, origin: {}, text: "hello" };
      await db.insert(runs).values({ ...message, id, user, userId: user.id, ...fields });
      return id;
    }
    const addTurn = (runId: string, index: number, inputTokens: number) =>
      db.insert(turns).values({
        runId,
        index,
        author: "model",
        content: "",
        inputTokens,
        outputTokens: 1,
        cachedTokens: index ? 3 : null,
      });

    async function addWait({ requester = ann, ...fields }: Partial<typeof waits.$inferInsert> = {}) {
      const [id, runId] = [randomUUID(), await addRun({ user: requester })];
      const request = { id, name: "pay", arguments: "{}" };
      await db.insert(calls).values({ id, runId, turn: 0, position: 0, request, state: "waiting" });
      await db.insert(waits).values({
        ...{
          id,
          runId,
          conversationId,
          callId: id,
          code: id,
          fingerprint: id,
          kind: "approval",
          channel: "slack",
        },
        ...{ requester, requesterId: requester.id, tool: "pay", toolVersion: "1", args: {}, summary: "Pay" },
        ...fields,
      });
      return { id, runId };
    }

    test("the figures equal a count of the rows, through every change, folded or not", async () => {
      // Days as they begin in Kathmandu, at a quarter past six in UTC.
      const today = Math.floor((Date.now() - 18.25 * HOUR) / DAY) * DAY + 18.25 * HOUR;
      const starts = [2, 1, 0].map((days) => new Date(today - days * DAY));
      const sum = (figures: number[]) => figures.reduce((all, each) => all + each, 0);
      async function check() {
        const rows = await db.query.runs.findMany({ with: { turns: true } });
        const count = (some: typeof rows) => ({
          runs: some.length,
          failures: some.filter(({ end }) => end === "failed" || end === "handed_off").length,
          tokens: sum(
            some.flatMap((run) => [run.otherTokens, ...run.turns.map((turn) => turn.inputTokens + 1)]),
          ),
          cachedTokens: sum(
            some.flatMap((run) => [
              run.otherCachedTokens,
              ...run.turns.map((turn) => turn.cachedTokens ?? 0),
            ]),
          ),
        });
        const within = (from: Date, ms: number) =>
          rows.filter(({ createdAt }) => createdAt >= from && +createdAt < +from + ms);
        expect(await figuresFrom(db, starts)).toMatchObject({
          periods: starts.map((start) => count(within(start, DAY))),
          total: count(within(starts[0]!, 3 * DAY)),
        });
        for (const owners of [null, [bob.id]]) {
          const counted = await runsBySkill(db, 2 * DAY, owners);
          for (const skill of ["pay", "look"]) {
            const some = within(ago(2 * DAY), 3 * DAY).filter(
              (run) => run.skill === skill && (!owners || owners.includes(run.userId)),
            );
            expect(counted.find((row) => row.skill === skill)).toEqual({
              ...{ skill, runs: some.length },
              failed: some.filter(({ end }) => end === "failed").length,
              unhelpful: some.filter(({ helpful }) => helpful === false).length,
            });
          }
        }
      }
      const edges = starts.flatMap((start) => [new Date(+start - 1), start]);
      const spread = Array.from({ length: 24 }, (_, n) => ago((3 * n + 0.5) * HOUR));
      const ids: string[] = [];
      for (const [n, createdAt] of [...spread, ...edges].entries()) {
        ids.push(await addRun({ createdAt, user: n % 2 ? ann : bob, skill: ["pay", "look", null][n % 3] }));
        await addTurn(ids[n]!, 0, 100 + n);
      }
      const changes = [
        { end: "failed" },
        { end: "handed_off", skill: "look" },
        { helpful: false },
        { helpful: null },
        { otherTokens: 50, otherCachedTokens: 20 },
        { createdAt: ago(30 * HOUR), otherTokens: 60 },
      ] as const;
      for (const [round, change] of changes.entries()) {
        for (const id of ids.filter((_, n) => n % (round + 4) === 1)) {
          await db.update(runs).set(change).where(eq(runs.id, id));
          await addTurn(id, round + 1, 7);
        }
        await check();
        if (round % 2 === 0) await db.execute(sql`select fold_run_changes()`);
      }
      for (const id of ids.slice(7, 11)) await db.delete(runs).where(eq(runs.id, id));
      await check();
      await db.execute(sql`select recount_runs()`);
      await check();
      await db.delete(conversations);
      expect((await figuresFrom(db, starts)).total).toMatchObject({ runs: 0, failures: 0, tokens: 0 });
    });

    test("the time to approve is a median, of each period and of all", async () => {
      const start = Math.floor(Date.now() / HOUR) * HOUR - 3 * HOUR;
      for (const [hour, tookMs] of [
        [0, 1000],
        [0, 2000],
        [2, 90_000],
      ] as const) {
        const decidedAt = new Date(start + hour * HOUR);
        await addWait({ verdict: "approved", decidedAt, createdAt: new Date(+decidedAt - tookMs) });
      }
      const { periods, total } = await figuresFrom(
        db,
        [0, 1, 2].map((hour) => new Date(start + hour * HOUR)),
      );
      expect([...periods, total].map((each) => each.medianApprovalMs)).toEqual([1500, null, 90_000, 2000]);
    });

    test("a search finds the same through its index as without it", async () => {
      const id = "abcdef12-3456-4000-8000-000000000000";
      await addRun({
        id,
        text: "客户要退款，订单 B-17。ありがとう",
        user: { id: "dingtalk:u7", name: "陈梅" },
      });
      await addRun({ text: `${"物流".repeat(30)}发票 Überweisung 款退`, user: person("Mei") });
      const found = {
        退款: 1,
        款: 2,
        发票: 1,
        陈梅: 1,
        "订单 b-17": 1,
        "退款，订": 1,
        退款订: 0,
        がと: 1,
        berweis: 1,
        MEI: 1,
        "dingtalk:": 1,
        ABCDEF12: 1,
        "abcdef12-35": 0,
        abcdef1: 0,
        nowhere: 0,
      };
      for (const indexed of [true, false]) {
        await db.transaction(async (tx) => {
          for (const scan of indexed ? ["seqscan", "indexscan"] : ["bitmapscan"])
            await tx.execute(sql.raw(`set local enable_${scan} = off`));
          for (const [q, count] of Object.entries(found))
            expect(await findRuns(tx, { owners: null, q }, 9), q).toHaveLength(count);
        });
      }
      expect(
        (await db.execute(sql`select 1 from pg_indexes where indexname = 'runs_words'`)).rows,
      ).toHaveLength(1);
      expect([await runIdsFrom(db, "abcdef12-3"), await runIdsFrom(db, "nonsense")]).toEqual([[id], []]);
      expect((await recordedRun(db, id, null))?.askers.sort()).toEqual(["Mei", "陈梅"]);
    });

    test("each unfinished run is in the list of its status", async () => {
      const [waiting, stopped, decided] = [
        await addWait(),
        await addWait(),
        await addWait({ verdict: "denied" }),
      ];
      await db.update(runs).set({ stopped: true }).where(eq(runs.id, stopped.runId));
      const [fresh] = [await addRun(), await addRun({ end: "answered" })];
      for (const [status, ids] of [
        ["waiting", [waiting.runId]],
        ["working", [fresh, decided.runId, stopped.runId]],
      ] as const)
        expect(await findRuns(db, { owners: null, status }, 9)).toMatchObject(
          ids.map((id) => ({ id, status })),
        );
    });

    test("the count of what waits for someone equals its list, whatever part they had in each", async () => {
      const terms = { approvers: ["finance"], quorum: 2, rule: null };
      const impostor = { id: "slack:eve", name: `\0","id":"${bob.id}` };
      const theirs = [
        await addWait({ terms }),
        await addWait({ terms, requester: impostor }),
        await addWait({ terms, votes: [{ user: person("cy"), at: "" }] }),
        await addWait({ requester: bob }),
      ];
      await addWait();
      await addWait({ terms, requester: bob });
      await addWait({ terms, editors: [bob] });
      await addWait({ terms, votes: [{ user: bob, at: "" }] });
      await addWait({ terms, kind: "pause" });
      const decided = await addWait({ terms, verdict: "denied", decidedBy: bob });

      const among = await findWaiting(db, [bob.id], async ({ requesterId, editors, votes, terms }) =>
        terms.approvers.includes("requester")
          ? requesterId === bob.id
          : ![requesterId, ...editors.map(({ id }) => id), ...votes.map(({ user }) => user.id)].includes(
              bob.id,
            ),
      );
      expect(among.count).toBe(4);
      const first = await findApprovals(db, { among }, 3);
      const rest = await findApprovals(db, { among, before: first[2]!.id }, 3);
      expect([...first, ...rest].map(({ id }) => id).sort()).toEqual(theirs.map(({ id }) => id).sort());
      expect(await findApprovals(db, { involving: [bob.id], open: true }, 9)).toHaveLength(4);
      expect(await findApprovals(db, { involving: [bob.id], open: false }, 9)).toMatchObject([decided]);
    });
  },
);
