import type { Connections } from "../../connections/connections.ts";
import type { Store } from "../../store/queue.ts";
import { openWaitOf, type Run } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { afterSignInsUnderWay } from "../../store/sign-in-waits.ts";
import { endWaits, withIds } from "../../store/waits.ts";
import { signInOf } from "../../waits/kinds/sign-in.ts";
import { openSignIns } from "./ask.ts";

/** What was pressed on a card holds for each call that shares it. Their waits are brought up to date. */
export async function endFollowers({ db, queue }: Store, run: Run, shown: Wait): Promise<void> {
  const { verdict, decidedBy, reason } = shown;
  if (!verdict || verdict === "signedIn" || signInOf(shown).follows) return;
  const followers = openSignIns(run, shown.tool).filter((wait) => signInOf(wait).follows);
  if (followers.length === 0) return;
  const settlement = { verdict, decidedBy: decidedBy ?? undefined, reason: reason ?? undefined };
  const ended = await db.transaction((tx) => endWaits(tx, queue, withIds(followers), settlement));
  for (const now of ended) Object.assign(followers.find(({ id }) => id === now.id) ?? {}, now);
}

/** A grant that arrived just before a wait was committed could not end it. Call this after the commit. */
export async function endIfSignedIn(
  { store: { db, queue }, connections }: { store: Store; connections: Connections },
  runs: readonly Run[],
): Promise<void> {
  const waiting = runs
    .flatMap(({ calls }) => calls.flatMap((call) => openWaitOf(call) ?? []))
    .filter(({ kind }) => kind === "signIn");
  if (waiting.length === 0) return;
  await afterSignInsUnderWay(db);
  const served: Wait[] = [];
  for (const wait of waiting) {
    const serving = await connections.serving(wait.tool, wait.requesterId);
    if (serving && !serving.lapsed && serving.grantId !== signInOf(wait).failedGrant) served.push(wait);
  }
  if (served.length > 0)
    await db.transaction((tx) => endWaits(tx, queue, withIds(served), { verdict: "signedIn" }));
}
