import { pino } from "pino";
import { rowOf } from "../../src/store/notes/change.ts";
import { notes } from "../../src/store/notes/schema.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { openQueue } from "../../src/store/queue.ts";
import { insertRow } from "../../src/store/schedules/rows.ts";
import { arm } from "../../src/store/schedules/timers.ts";
import { nextTime } from "../../src/text/cron.ts";
import { query } from "../rig/postgres.ts";
import { sampleNote, sampleSchedule } from "./sample.ts";

/** Where the office asks. */
const ROOM = "slack:C1";
const BATCH = 1000;

const personOf = (number: number) => ({
  id: `slack:U${1000 + (number % 1000)}`,
  name: `Person ${number % 1000}`,
});

/** Stores notes, and schedules with their timers, with the functions that a chat uses. */
export async function fill(url: string, sizes: { notes: number; schedules: number }): Promise<void> {
  const log = pino({ level: "silent" });
  const database = await openPostgres(url, log);
  const queue = await openQueue(database, [], log);
  const rows = Array.from({ length: sizes.notes }, (_, number) => ({
    id: `N2${number.toString(36).toUpperCase().padStart(6, "0")}`,
    ...rowOf({ scope: { kind: "room", id: ROOM }, text: sampleNote(number) }, personOf(number)),
  }));
  while (rows.length > 0) await database.db.insert(notes).values(rows.splice(0, BATCH));
  await database.db.transaction(async (tx) => {
    for (let number = 0; number < sizes.schedules; number++) {
      const { cron, text } = sampleSchedule(number);
      const owner = personOf(number);
      const timing = { cron, timezone: "UTC", dueAt: new Date(nextTime(cron, "UTC", Date.now())) };
      const what = { kind: "request", text, quiet: false, posting: { kind: "room", room: ROOM } } as const;
      const added = await insertRow(
        tx,
        { key: `sample ${number}`, owner, ...what, ...timing },
        [owner.id],
        Infinity,
      );
      await arm(tx, queue, added!.row);
    }
  });
  await queue.close();
  await database.close();
  // Or autovacuum would do it while something is timed.
  await query(url, "vacuum analyze");
}

/** The same schedules, as a config has them. */
export function schedulesInConfig(count: number): object[] {
  return Array.from({ length: count }, (_, number) => {
    const { cron, text } = sampleSchedule(number);
    return { cron, timezone: "UTC", run: text, to: ROOM, as: personOf(number).id };
  });
}
