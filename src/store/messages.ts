import { and, eq, notLike, type SQL, sql, type WithSubquery } from "drizzle-orm";
import type { IncomingMessage, Place } from "../channel-api/channel.ts";
import { withoutHandles } from "../parts/attachments.ts";
import { keptParts } from "../parts/keep.ts";
import { partsOfUploads } from "../parts/uploads.ts";
import { storeUploads } from "./contents.ts";
import type { Db } from "./database.ts";
import { blanks, insertFor, prepared } from "./prepared.ts";
import type { ConversationRef, Store } from "./queue.ts";
import { type RunEnd, type StartedWorkflow, TRIGGER_KEY } from "./records/run.ts";
import type { Unasked } from "./records/unasked.ts";
import { conversations, runs } from "./schema.ts";

export interface RunRef extends ConversationRef {
  id: string;
}

/** A message, or what a schedule or a trigger sends in the place of one. */
export type NewRun = IncomingMessage & { unasked?: Unasked };

/** Also locks the conversation, so that its runs are numbered in the order of their commits. */
const opening = (db: Db) =>
  db
    .insert(conversations)
    .values(blanks(conversations, "channel", "thread", "address"))
    .onConflictDoUpdate({
      target: [conversations.channel, conversations.thread],
      set: { activeAt: sql`now()` },
    })
    .returning({ id: conversations.id });

const upsertConversation = prepared("upsert_conversation", opening);

/** Programs' reads, schedules and triggers have limits of their own or none, and must not use up a person's. */
const WITHIN_RATE = sql`${sql.placeholder("perMinute")}::bigint is null or ${sql.placeholder("perMinute")}::bigint > (
  select count(*) from ${runs} where ${runs.userId} = ${sql.placeholder("userId")}
    and ${runs.createdAt} > now() - interval '1 minute'
    and ${runs.channel} <> 'client' and ${runs.unasked} is null and ${runs.end} is distinct from 'refused')`;

type Add = (db: Db, message: NewRun, end: RunEnd | null, perMinute?: number) => Promise<RunRef | null>;

function adding(name: string, job?: SQL): Add {
  const row = {
    ...blanks(runs, "channel", "key", "origin", "user", "userId", "text", "parts", "workflow", "end"),
    ...blanks(runs, "followUp", "unasked"),
    conversationId: sql`opened.id`,
    endedAt: sql`case when ${sql.placeholder("end")}::text is not null then now() end`,
  };
  const insert = sql`${insertFor(runs, row, job ? sql`opened where ${WITHIN_RATE}` : sql`opened`)}
    on conflict (channel, key) do nothing returning id, conversation_id`;
  const ref = { id: sql<string>`id`, conversationId: sql<string>`conversation_id` };
  const add = prepared(name, (db) => {
    const steps: WithSubquery[] = [db.$with("opened").as(opening(db)), db.$with("added", {}).as(insert)];
    if (job) steps.push(db.$with("queued", {}).as(job));
    return db
      .with(...steps)
      .select(ref)
      .from(sql`added`);
  });
  return async (db, message, end, perMinute) => {
    const { channel, user, call, followUp = false, uploads = [], unasked } = message;
    const workflow: StartedWorkflow | undefined = call && {
      definition: { inputs: [], steps: [{ tool: call.tool, args: call.args }], whenRouted: false },
      input: {},
      direct: true,
    };
    const given = [...keptParts(message.parts), ...keptParts(partsOfUploads(uploads))];
    const parts = end ? withoutHandles(given) : given;
    const values = { userId: user.id, parts, workflow, end, perMinute: perMinute ?? null };
    const store = async (tx: Db): Promise<RunRef | null> => {
      const [run] = await add(tx, { ...message, ...values, followUp, unasked });
      if (run && !end) await storeUploads(tx, run.id, uploads);
      return run ? { ...run, channel } : null;
    };
    return uploads.length > 0 ? db.transaction(store) : store(db);
  };
}

/** Stores a message as a run, or returns null if it is stored already. */
export const insertRun: Add = adding("add_run");

const withJob = new Map<string, Add>();

/** The same with its job, in one statement. Null too if its author has sent `perMinute` already. */
export async function queueRun(store: Store, message: NewRun, perMinute?: number): Promise<RunRef | null> {
  const { channel } = message;
  const job = withJob.has(channel) ? undefined : await store.queue.insertion(channel, sql`added`);
  const add = withJob.get(channel) ?? adding(`queue_run_${withJob.size}`, job);
  withJob.set(channel, add);
  const run = await add(store.db, message, null, perMinute);
  if (run) void store.queue.announce("advance", channel);
  return run;
}

export async function openConversation(tx: Db, channel: string, { thread, address }: Place): Promise<string> {
  const [conversation] = await upsertConversation(tx, { channel, thread, address });
  if (!conversation) throw new Error("An upsert returned no row.");
  return conversation.id;
}

export async function hasRun(
  db: Db,
  { channel, key }: Pick<IncomingMessage, "channel" | "key">,
): Promise<boolean> {
  return (await db.$count(runs, and(eq(runs.channel, channel), eq(runs.key, key)))) > 0;
}

export async function hasAskedIn(db: Db, { channel, thread, user }: IncomingMessage): Promise<boolean> {
  const found = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(
      and(
        eq(conversations.channel, channel),
        eq(conversations.thread, thread),
        eq(runs.userId, user.id),
        notLike(runs.key, `${TRIGGER_KEY}%`),
      ),
    )
    .limit(1);
  return found.length > 0;
}

/** Whether a run whose key is `prefix` and a number is unfinished, and came before this message. */
export async function anyAheadOf(
  { db, queue }: Store,
  prefix: string,
  message?: Pick<IncomingMessage, "channel" | "key">,
): Promise<boolean> {
  const own =
    message && sql`select seq from ${runs} where channel = ${message.channel} and key = ${message.key}`;
  // Unlike `like`, a range uses the index in every collation.
  const { rows } = await db.execute(sql`select from ${runs}
    where channel in ${queue.channels} and key between ${`${prefix} 0`} and ${`${prefix} a`} and "end" is null
      and ${own ? sql`seq < all (${own})` : sql`true`} limit 1`);
  return rows.length > 0;
}

export function findRun(db: Db, id: string): Promise<RunRef | undefined> {
  const columns = { id: true, channel: true, conversationId: true } as const;
  return db.query.runs.findFirst({ columns, where: eq(runs.id, id) });
}

export async function askersIn(db: Db, conversationId: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ id: runs.userId })
    .from(runs)
    .where(eq(runs.conversationId, conversationId));
  return rows.map(({ id }) => id);
}

/** If someone has already written at the new place, that stays a conversation of its own. */
export async function moveConversation(tx: Db, conversation: ConversationRef, place: Place): Promise<void> {
  const taken = sql`exists (select from ${conversations} other
    where other.channel = ${conversation.channel} and other.thread = ${place.thread})`;
  await tx
    .update(conversations)
    .set({
      address: place.address,
      thread: sql`case when ${taken} then ${conversations.thread} else ${place.thread} end`,
    })
    .where(eq(conversations.id, conversation.conversationId));
}
