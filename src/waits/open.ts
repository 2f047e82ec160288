import { randomInt, randomUUID } from "node:crypto";
import { channelOf, type People } from "../gate/people.ts";
import type { Db } from "../store/database.ts";
import { askersIn } from "../store/messages.ts";
import type { Direct } from "../store/outbox.ts";
import { type Call, midwayOf, type Plan, planOf, type Run } from "../store/records/run.ts";
import { newCode, type Wait } from "../store/records/wait.ts";
import type { NewWait } from "../store/waits.ts";

export type Mailbox = Omit<Direct, "message">;

/** A larger group finds its cards under `/approvals`, rather than all being written to. */
const MOST_COPIES = 25;

const UNDECIDED = {
  verdict: null,
  decidedBy: null,
  decidedAt: null,
  reason: null,
  editedArgs: null,
  answer: null,
  expiresAt: null,
  listId: null,
  line: null,
  leftOut: false,
};

/** What a wait shows. */
type Subject = Pick<Plan, "tool" | "args" | "summary" | "editors" | "personal"> & { toolVersion?: string };

/** A wait that holds this call, by default as it is now planned. Without `lifeMs` it never expires. */
export function newWait(
  run: Run,
  call: Call,
  own: Pick<Wait, "kind" | "terms"> & Partial<NewWait>,
  { tool, toolVersion = "", args, summary, editors = [], personal }: Subject = planOf(call),
): NewWait {
  const { channel, conversationId, user: requester } = run;
  const id = randomUUID();
  const midway = own.kind === "unknown" ? undefined : midwayOf(call);
  // A write that waits midway cannot wait as long as a card would.
  const leftMs = Math.max(1, (midway?.until ?? Infinity) - Date.now());
  return {
    ...{ id, fingerprint: id, code: newCode((limit) => randomInt(limit)), runId: run.id, callId: call.id },
    ...{ channel, conversationId, requester, requesterId: requester.id, createdAt: new Date(), ...UNDECIDED },
    ...{ tool, toolVersion, args, summary, editors, facts: [], votes: [], ...own },
    ...(personal && { terms: { ...own.terms, personal: true } }),
    ...(midway && { terms: { ...own.terms, midway: true } }),
    ...(own.lifeMs && { lifeMs: Math.min(own.lifeMs, leftMs) }),
  };
}

/** A copy of the card for each of `deciders` who has no part in its conversation. */
export async function copiesOf(
  { people, db }: { people: People; db: Db },
  wait: Wait,
  deciders: readonly string[],
): Promise<Direct[]> {
  const others = deciders.filter((id) => !people.isAmong(id, [wait.requesterId]));
  const present = others.length > 0 ? await askersIn(db, wait.conversationId) : [];
  const absent = others.filter((id) => !people.isAmong(id, present));
  const mailboxes = await mailboxesOf(people, absent, wait.id);
  return mailboxes.map((mailbox) => ({ ...mailbox, message: { kind: "card", waitId: wait.id } }));
}

/** Where each of these people can be written to alone, if anywhere. The identity `first` goes before their others. */
export async function mailboxesOf(
  people: People,
  ids: readonly string[],
  topic: string,
  first = "",
): Promise<Mailbox[]> {
  const found = ids.slice(0, MOST_COPIES).map(async (person): Promise<Mailbox[]> => {
    const identities = people.identitiesOf(person);
    for (const id of identities.includes(first) ? [first, ...identities] : identities) {
      const place = people.directoryOf(id)?.directTo(id, topic);
      // Someone who is kept out, or cannot be looked up, is not shown the request either.
      const admission = place && (await people.admit({ id, name: people.personOf(id) }).catch(() => null));
      if (place && admission && !admission.barred)
        return [{ channel: channelOf(id), place, recipient: admission.user }];
    }
    return [];
  });
  return (await Promise.all(found)).flat();
}

export function directTo(mailbox: Mailbox, markdown: string): Direct {
  return { ...mailbox, message: { kind: "reply", markdown } };
}
