import { and, desc, eq, inArray, isNull, lt, notInArray, or, sql } from "drizzle-orm";
import type { User } from "../../channel-api/user.ts";
import { withoutIds } from "../../parts/attachments.ts";
import { authorsIn, contextOf, type Part } from "../../parts/part.ts";
import type { Db } from "../database.ts";
import type { Call, RunEnd } from "../records/run.ts";
import { runs } from "../schema.ts";
import { idStartsWith, stepsOf } from "./runs.ts";

/** What an eval case is made from, as plain JSON. Nothing in it is masked yet. */
export interface RecordedRun {
  id: string;
  text: string;
  context: Part[];
  /** The asker's earlier messages in the conversation since `/new`, oldest first. */
  before: string[];
  skill: string | null;
  end: RunEnd | null;
  /** A program's single call, whose text only describes it. */
  direct: boolean;
  calls: Pick<Call, "request" | "plan" | "outcome">[];
  /** The asker, the others in the conversation, and those who voted or edited. */
  involved: (Pick<User, "name"> & Partial<User>)[];
  /** The names of everyone who has asked anything, since a mention is stored as a bare name. */
  askers: string[];
}

const EARLIER_MESSAGES = 5;
const EARLIER_RUNS = 200;
/** Steps through an index from person to person, where `distinct` would read every run. */
const ONE_RUN_A_PERSON = sql`(with recursive asker as ((select user_id, "user" from runs order by user_id limit 1)
  union all select next.* from asker, lateral (select user_id, "user" from runs
    where user_id > asker.user_id order by user_id limit 1) next) table asker) askers`;

/** The runs whose id starts so. Two are enough to tell that it is ambiguous. */
export async function runIdsFrom(db: Db, start: string): Promise<string[]> {
  const rows = await db.select({ id: runs.id }).from(runs).where(idStartsWith(start)).limit(2);
  return rows.map(({ id }) => id);
}

/** `owners` are the identities whose runs the reader may see, or null for everyone's. */
export async function recordedRun(db: Db, id: string, owners: string[] | null): Promise<RecordedRun | null> {
  const run = await db.query.runs.findFirst({
    where: and(eq(runs.id, id), owners ? inArray(runs.userId, owners) : undefined),
  });
  if (!run) return null;
  const history = await db.query.runs.findMany({
    columns: { user: true, text: true, parts: true, earlier: true, end: true },
    where: and(
      eq(runs.conversationId, run.conversationId),
      lt(runs.seq, run.seq),
      or(isNull(runs.end), notInArray(runs.end, ["refused", "control"])),
    ),
    orderBy: desc(runs.seq),
    limit: EARLIER_RUNS,
  });
  history.reverse();
  const { calls } = await stepsOf(db, id);
  const askers = await db.select({ user: sql<User>`"user"` }).from(ONE_RUN_A_PERSON);

  return {
    ...{ id, text: run.text, skill: run.skill, end: run.end, direct: run.workflow?.direct ?? false },
    context: withoutIds(contextOf(run)),
    before: history
      .slice(history.findLastIndex(({ end }) => end === "reset") + 1)
      .filter(({ user, text }) => user.id === run.userId && text.trim() !== "")
      .slice(-EARLIER_MESSAGES)
      .map(({ text }) => text),
    calls: calls.map(({ request, plan, outcome, write }) => ({
      request,
      plan,
      outcome: outcome ?? write?.result ?? null,
    })),
    involved: [
      ...[run, ...history].flatMap((each) => [
        each.user,
        ...authorsIn(contextOf(each)).map((name) => ({ name })),
      ]),
      ...calls
        .flatMap(({ waits }) => waits)
        .flatMap(({ votes, editors, decidedBy }) => [
          ...votes.map(({ user }) => user),
          ...editors,
          ...(decidedBy ? [decidedBy] : []),
        ]),
    ],
    askers: askers.map(({ user }) => user.name),
  };
}
