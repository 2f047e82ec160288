import { type Json, objectOf } from "../json/json.ts";
import { backoff } from "../runtime/backoff.ts";
import type { Db } from "../store/database.ts";
import { post, showAgain } from "../store/outbox.ts";
import type { Occurrence } from "../store/records/occurrence.ts";
import { setTimer } from "../store/timers.ts";
import { changeFiring, type Firing, findFiring, lockTrigger } from "../store/triggers/firings.ts";
import { plain } from "../text/markdown.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import type { Wording } from "../text/wording/wording.ts";
import { begin } from "./begin.ts";
import type { Trigger } from "./config.ts";
import { changesBetween } from "./fields.ts";
import { headingOf } from "./heading.ts";
import type { TriggerNeeds } from "./needs.ts";

// What comes under a firing's key is only noted. A timer then brings the thread up to date, ever less often, so that a
// storm costs the platform a few calls.

const PACE = { firstMs: 1_000, longestMs: 5 * 60_000 };
const KEPT_IDS = 100;
const SHOWN_CHANGES = 20;

/** The caller holds the trigger's lock. Returns the new count. */
export async function noteRepeat(
  { store, language }: TriggerNeeds,
  tx: Db,
  firing: Firing,
  occurrence: Occurrence,
): Promise<number> {
  const { id, latest, updates, notices, updatedAt } = firing;
  const count = firing.count + 1;
  const change: Partial<Firing> = { count, lastAt: new Date() };
  if (occurrence.id) change.seen = [...firing.seen, occurrence.id].slice(-KEPT_IDS);
  if (occurrence.digest !== latest.digest) {
    const say = TRIGGER_WORDING[language];
    const found = changesBetween(subjectOf(latest), subjectOf(occurrence), say.missing);
    const lines = found.length > 0 ? found : [say.hiddenChange];
    change.latest = occurrence;
    change.changes = [...firing.changes, ...lines.slice(0, SHOWN_CHANGES)].slice(-SHOWN_CHANGES);
    change.changeCount = firing.changeCount + lines.length;
  }
  // A first change is news, however many copies came before it.
  const dueAt = Math.max(
    Date.now() + PACE.firstMs,
    +updatedAt + backoff(change.latest ? notices : updates, PACE),
  );
  if (!firing.dueAt || dueAt < +firing.dueAt) {
    change.dueAt = new Date(dueAt);
    await setTimer(tx, store.queue, "firing", id, dueAt - Date.now());
  }
  await changeFiring(tx, id, change);
  return count;
}

/** Redraws a firing's count, and posts what has changed. */
export async function showRepeats(
  needs: TriggerNeeds,
  triggers: readonly Trigger[],
  id: string,
): Promise<void> {
  const { store, words } = needs;
  const name = (await findFiring(store.db, id))?.firing.trigger;
  if (!name) return;
  await store.db.transaction(async (tx) => {
    await lockTrigger(tx, name);
    const found = await findFiring(tx, id);
    if (!found?.firing.dueAt) return;
    const { firing, run, hasPosted } = found;
    const { changeCount, latest } = firing;
    const updates = firing.updates + 1;
    const changes = changeCount > 0 ? changesOf(firing, words) : undefined;
    const trigger = triggers.find((each) => each.name === name);
    // What changed while a quiet run was finding nothing gets a run of its own.
    const rerun =
      !hasPosted && run.end && changes && trigger && (await begin(needs, tx, trigger, latest, changes));
    if ((!hasPosted && !run.end) || (rerun && rerun.status === "ceiling")) {
      await changeFiring(tx, id, { updates });
      return setTimer(tx, store.queue, "firing", id, backoff(updates, PACE));
    }
    const notices = firing.notices + (changes ? 1 : 0);
    await changeFiring(tx, id, {
      dueAt: null,
      changes: [],
      changeCount: 0,
      updates,
      notices,
      updatedAt: new Date(),
    });
    if (!hasPosted) return;
    await showAgain(tx, store.queue, run, headingOf(firing, words));
    if (changes) await post(tx, store.queue, run, [{ kind: "reply", markdown: changes }]);
  });
}

function subjectOf({ body, subject }: Occurrence): Json {
  return subject ? (objectOf(body)[subject] ?? null) : body;
}

function changesOf({ changes, changeCount }: Firing, words: Wording): string {
  const say = TRIGGER_WORDING[words.language];
  const more = changeCount > changes.length && say.moreChanges(words.number(changeCount - changes.length));
  return [say.changed, changes.map((line) => `- ${plain(line)}`).join("\n"), more]
    .filter(Boolean)
    .join("\n\n");
}
