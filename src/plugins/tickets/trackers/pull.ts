import { and, desc, eq, inArray, notInArray, sql } from "drizzle-orm";
import { hasCode } from "../../../runtime/errors.ts";
import type { Db } from "../../../store/database.ts";
import type { Desk } from "../desk.ts";
import { tickets } from "../schema.ts";
import type { TrackerSettings } from "./config.ts";
import type { Hold } from "./hold.ts";
import type { Pull } from "./schema.ts";
import { hide, idIn, refOf, saveFound, saveSeen, shownIn } from "./store.ts";
import { covered, surplusOver, sweep } from "./sweep.ts";
import type { Project, TicketRef, Tracker } from "./tracker.ts";
import { watchProjects } from "./watch/notice.ts";

/** One process's turn at one tracker. */
export interface Turn extends Pick<Desk, "db" | "timezone"> {
  settings: TrackerSettings;
  tracker: Tracker;
  hold: Hold;
}

/** A change may be stamped a little before it shows in a search. */
const OVERLAP_MS = 5 * 60_000;
/** Pulling everything costs less than fifty requests below this, so it need not wait. */
const SMALL_STORE = 5_000;
const LARGE_SWEEPS_APART_MS = 3_600_000;
/** Leaves most of an hourly quota to the pulls and to people. */
const COMMENTS_AT_ONCE = 100;

/** What decides which tickets the store should hold. */
export function coverageOf({ kind, url, projects, private: withPrivate }: TrackerSettings): string {
  return JSON.stringify([kind, url, projects.toSorted(), withPrivate]);
}

/** Finishes the pull that is under way, or makes a new one. */
export async function pull(turn: Turn, wish: { full: boolean; acceptLoss: boolean }): Promise<void> {
  const { tracker, hold } = turn;
  const { now } = await tracker.identify();
  const projects = await tracker.projects();
  await followSettings(turn, projects);
  const { pull: begun, cursor } = hold.row;
  const full = wish.full || !cursor;
  const state: Pull =
    begun && (begun.full || !full)
      ? begun
      : {
          ...{ full, finished: [], page: null, read: 0, total: null },
          known: full ? [] : await storedProjects(turn),
          began: hold.takenAt.toISOString(),
          nextCursor: new Date(now.getTime() - OVERLAP_MS).toISOString(),
        };
  for (const project of projects) {
    if (!state.finished.includes(project.key))
      await pullProject(turn, state, projects, project, state.known.includes(project.key) ? cursor : null);
  }
  // A token that expired on the way may have listed nothing, with no error.
  await tracker.identify();

  const began = new Date(state.began);
  const done = { pull: null, cursor: new Date(state.nextCursor), asOf: began, error: null, failedAt: null };
  const watch = (tx: Db): Promise<void> => watchProjects(tx, turn.settings.name, state.finished, began);
  if (state.full) {
    const missing = await sweep(turn, projects, began, wish.acceptLoss);
    const { surplus } = await surplusOver(turn, projects);
    return hold.commit({ ...done, sweptAt: began, missing, surplus }, watch);
  }
  const { stored, surplus } = await surplusOver(turn, projects);
  const isAffordable =
    stored < SMALL_STORE || began.getTime() - Number(hold.row.sweptAt) > LARGE_SWEEPS_APART_MS;
  // No tracker's list of changes shows what was deleted or moved away, but its count falls.
  await hold.commit({ ...done, ...(surplus > hold.row.surplus && isAffordable && { sweptAt: null }) }, watch);
}

/** Reads the comments that the pages left out, for the tickets that changed last. */
export async function pullComments({ db, settings, tracker, hold, timezone }: Turn): Promise<void> {
  const { id, number, project, updatedAt, commentsAsOf } = tickets;
  const behind = await db
    .select({ id, number, project })
    .from(tickets)
    .where(and(shownIn(settings.name), sql`${commentsAsOf} is distinct from ${updatedAt}`))
    .orderBy(desc(updatedAt))
    .limit(COMMENTS_AT_ONCE);
  for (const ticket of behind) {
    const ref = refOf(ticket);
    // One that the tracker cannot show must not hold up the rest.
    const found = await tracker.get(ref).catch(async (error: unknown) => {
      if (!hasCode(error, "tracker_refused") && !hasCode(error, "tracker_down")) throw error;
      await tracker.identify();
      return null;
    });
    await hold.commit({}, async (tx) => {
      // Whether one is gone or has left its project is for a sweep to decide.
      if (found?.id === ref.id && found.project === ref.project)
        await saveSeen(tx, settings, [found], timezone);
      await tx
        .update(tickets)
        .set({ commentsAsOf: sql`${updatedAt}` })
        .where(eq(id, ticket.id));
    });
  }
}

async function followSettings({ settings, hold }: Turn, projects: Project[]): Promise<void> {
  const coverage = coverageOf(settings);
  if (hold.row.coverage === coverage) return;
  const [kind = settings.kind, url = settings.url] = JSON.parse(hold.row.coverage ?? "[]") as string[];
  // Another server has other tickets under the same ids.
  const hasMoved = kind !== settings.kind || url !== settings.url;
  const afresh = { coverage, cursor: null, pull: null, sweptAt: null, ...(hasMoved && { asOf: null }) };
  await hold.commit(afresh, async (tx) => {
    const own = eq(tickets.tracker, settings.name);
    const keys = projects.map(({ key }) => key);
    if (hasMoved) await tx.delete(tickets).where(own);
    if (settings.projects.length > 0) await hide(tx, and(own, notInArray(tickets.project, keys)));
    // Private ones may now be wanted.
    await tx.update(tickets).set({ commentsAsOf: null }).where(own);
  });
}

async function storedProjects({ db, settings }: Turn): Promise<string[]> {
  const { project, tracker } = tickets;
  const rows = await db.selectDistinct({ project }).from(tickets).where(eq(tracker, settings.name));
  return rows.flatMap((row) => row.project ?? []);
}

async function followMoves(turn: Turn, moved: TicketRef[], projects: Project[]): Promise<void> {
  const { db, settings, tracker, hold, timezone } = turn;
  const { id, number, project } = tickets;
  const ids = moved.map((ticket) => idIn(settings.name, ticket.id));
  const shown = and(inArray(id, ids), shownIn(settings.name));
  for (const stored of (await db.select({ id, number, project }).from(tickets).where(shown)).map(refOf)) {
    const found = covered(await tracker.get(stored), projects);
    await hold.commit({}, (tx) => saveFound(tx, settings, { stored, found }, timezone));
  }
}

async function pullProject(
  turn: Turn,
  state: Pull,
  projects: Project[],
  project: Project,
  since: Date | null,
): Promise<void> {
  const { settings, tracker, hold, timezone } = turn;
  let cursor = state.page?.project === project.key ? state.page.cursor : null;
  do {
    const { tickets: seen, moved = [], next, total } = await tracker.page(project, since, cursor);
    if (next !== null && next === cursor)
      throw new Error(`The pages of ${project.key} go round in a circle.`);
    if (moved.length > 0) await followMoves(turn, moved, projects);
    if (cursor === null) state.total = total === undefined ? null : state.read + total;
    cursor = next;
    state.read += seen.length + moved.length;
    state.page = cursor === null ? null : { project: project.key, cursor };
    if (cursor === null) state.finished.push(project.key);
    await hold.commit({ pull: state, error: null, failedAt: null }, (tx) =>
      saveSeen(tx, settings, seen, timezone),
    );
  } while (cursor !== null);
}
