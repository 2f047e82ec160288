import { rowOf } from "../../src/store/notes/change.ts";
import { notes } from "../../src/store/notes/schema.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { startBot } from "../support/bot.ts";
import { says } from "../support/model-stand-in.ts";
import { caller, clientsNamed, withToken } from "./callers.ts";

export const HOOK_TOKEN = "token-of-the-alerts-hook";

const personOf = (name: string) => ({ id: `client:${name}`, name });
const toAnn = { token: HOOK_TOKEN, to: "client:ann", as: "mei" };

/** Ann has 51 notes and two schedules, and Eve a note, a room's note and a reminder. Boss is an admin. */
export async function startWithKept() {
  const bot = await startBot({
    config: {
      clients: clientsNamed("ann", "eve", "mei", "boss"),
      people: { mei: ["client:mei"] },
      roles: { admin: ["client:boss"] },
      schedules: [{ cron: "0 9 1 7 *", run: "/help", to: "slack:C1", as: "mei", timezone: "Asia/Tokyo" }],
      triggers: {
        alerts: { ...toAnn, key: "body.title", run: "Triage this alert." },
        checks: { ...toAnn, quiet: true, run: "Say so only if this needs attention." },
      },
    },
    script: ({ messages }) =>
      says(JSON.stringify(messages).includes("all is well") ? "" : "The disk is full."),
  });
  const note = (id: string, by: string, text: string, room?: string) => {
    const scope = room
      ? { kind: "room" as const, id: room, address: null }
      : { kind: "person" as const, identities: [] };
    return { ...rowOf({ scope, text }, personOf(by)), id };
  };
  await bot.app.db
    .insert(notes)
    .values([
      ...Array.from({ length: 50 }, (_, at) => note(`N2OLD${100 + at}`, "ann", `Parcel ${at} is insured.`)),
      note("N222ACME", "ann", "Refunds for <b>Acme</b> go to Finance EU."),
      note("N222PRVT", "eve", "My review is on Monday."),
      note("N222DESK", "eve", "值班表在二楼。", "slack:C1"),
    ]);
  const schedule = (id: string, by: string, text: string) => ({
    ...{ id, key: id, ownerId: `client:${by}`, owner: personOf(by), text, kind: "request" as const },
    ...{ posting: { kind: "room" as const, room: "slack:C1" }, cron: "0 17 1 7 *", timezone: "Asia/Tokyo" },
    dueAt: new Date("2099-07-01T08:00:00Z"),
  });
  await bot.app.db.insert(schedules).values([
    schedule("S2YEAR", "ann", "Post the Support report"),
    { ...schedule("S2FAIL", "ann", "Check the backups"), state: "stopped", stoppedFor: "failures" },
    {
      ...schedule("S2DENT", "eve", "See the dentist"),
      kind: "reminder",
      cron: null,
      posting: { kind: "direct" },
    },
  ]);
  const hooks = caller(bot, () => ({ authorization: `Bearer ${HOOK_TOKEN}` }));
  return {
    bot,
    fire: (name: string, body: object) => hooks.post(`/hooks/${name}`, body),
    /** One that is overdue goes off as soon as it is resumed. */
    async remindAnn(thread: string, text: string) {
      const place = { thread: `${thread} client:ann`, address: { user: "client:ann" } };
      await bot.app.db.insert(schedules).values({
        ...schedule("S2SOON", "ann", text),
        ...{ kind: "reminder", cron: null, dueAt: new Date(), state: "paused" },
        posting: { kind: "console", place },
      });
      await withToken(bot, "ann").post("/api/schedules/S2SOON/resume", {});
    },
  };
}
