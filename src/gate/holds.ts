import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { Db } from "../store/database.ts";
import { argsAsAnswered } from "../store/records/dialogue.ts";
import type { Plan } from "../store/records/run.ts";
import { lastTwin, recentWrites } from "../store/writes.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { Authority } from "./judge.ts";
import { covers, type Excess, excessOver } from "./policy/rules.ts";

type Write = Pick<Plan, "tool" | "args" | "dialogue">;

/** Why earlier writes rule this one out, if they do. It is final only under the lock on writes. */
export async function holdOn(
  authority: Authority,
  db: Db,
  userId: string,
  write: Write,
  ownCallId?: string,
): Promise<string | null> {
  const { policy, people, words } = authority;
  // Whoever asks, and with whichever account, it may touch the same thing.
  if ((await lastTwin(db, fingerprintOf(write)))?.state === "unknown") return words.receipt.twin.unknown;
  for (const cap of policy.caps.filter(({ tool }) => covers(tool, write.tool))) {
    const whose = cap.for === "person" ? people.identitiesOf(userId) : null;
    const earlier = (await recentWrites(db, cap.per, whose)).filter(
      ({ tool, callId }) => covers(cap.tool, tool) && callId !== ownCallId,
    );
    const excess = excessOver(
      cap,
      earlier.map(({ args }) => args),
      argsAsAnswered(write),
    );
    if (excess) return explainExcess(excess, words);
  }
  return null;
}

/** The same for one tool with the same arguments, in any order. */
export function fingerprintOf({ tool, args }: Write, person: string | null = null): string {
  return createHash("sha256")
    .update(stringify([person, tool, args]))
    .digest("hex");
}

function explainExcess(excess: Excess, { policy, duration, number }: Wording): string {
  const { cap } = excess;
  if (excess.kind === "broken") return policy.capBroken(excess.why);
  const scope = policy.capScope[cap.for](cap.tool.join(", "), duration(cap.per));
  return excess.kind === "count"
    ? policy.capCount(scope, number(cap.count ?? 0))
    : policy.capTotal(scope, number(cap.total ?? 0), number(excess.used));
}
