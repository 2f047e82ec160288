import { sql } from "drizzle-orm";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { appendAudit } from "../../src/store/audit/append.ts";
import { allowPauses, type Db } from "../../src/store/database.ts";
import { lockWrites } from "../../src/store/writes.ts";
import { openTestDatabase } from "../support/database.ts";

const LOCKS = {
  writes: lockWrites,
  audit: (tx: Db) => appendAudit(tx, [{ event: "vote", actor: "a", details: {} }]),
};

test("a lock is refused outside a transaction, where it would guard nothing", async () => {
  const { db, close } = await openTestDatabase(inject("database"));
  onTestFinished(close);
  await expect(lockWrites(db)).rejects.toThrow("outside a transaction");
});

describe.skipIf(inject("database") !== "postgres")("on Postgres (needs TEST_DATABASE_URL)", () => {
  test.for(["writes", "audit"] as const)(
    "a frozen waiter loses its place for the %s lock, and a live one waits on",
    async (name) => {
      const { db, close } = await openTestDatabase("postgres");
      onTestFinished(close);
      const happened: string[] = [];
      const [held, frozen, thaw] = [signal(), signal(), signal()];

      const holder = db.transaction(async (tx) => {
        await allowPauses(tx);
        await LOCKS[name](tx);
        held.give();
        await frozen.given;
        happened.push("holder");
      });
      await held.given;
      const live = db.transaction(async (tx) => {
        await LOCKS[name](tx);
        happened.push("live");
      });
      // Its first request reaches the database, and it never reads the answer until it thaws.
      const sleeper = db.transaction(async (tx) => {
        await allowPauses(tx);
        const execute = tx.execute.bind(tx);
        Object.assign(tx, {
          async execute(query) {
            const answer = await execute(query);
            frozen.give();
            await thaw.given;
            return answer;
          },
        });
        await LOCKS[name](tx);
        happened.push("thawed");
      });

      await Promise.all([holder, live]);
      const { rows } = await db.execute(sql`select from pg_locks l join pg_database d on d.oid = l.database
        where locktype = 'advisory' and datname = current_database()`);
      expect(rows).toEqual([]);
      thaw.give();
      await sleeper;
      expect(happened).toEqual(["holder", "live", "thawed"]);
    },
  );
});

function signal() {
  let give = () => {};
  const given = new Promise<void>((resolve) => {
    give = resolve;
  });
  return { give, given };
}
