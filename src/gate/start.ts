import { isDeepStrictEqual } from "node:util";
import type { User } from "../channel-api/user.ts";
import { pausedBy } from "../store/control.ts";
import type { Db } from "../store/database.ts";
import { storeReply } from "../store/midway.ts";
import { argsAsAnswered } from "../store/records/dialogue.ts";
import { approvalOf, type Call, midwayOf, planOf } from "../store/records/run.ts";
import { lastTwin, lockWrites, markStarted, retriedWrite, type Write, writeOf } from "../store/writes.ts";
import { fingerprintOf, holdOn } from "./holds.ts";
import {
  ASK_THE_REQUESTER,
  type Asking,
  type Authority,
  failingClosed,
  judge,
  type Refusal,
  validVoters,
} from "./judge.ts";

// The second check, just before a call is sent.

/** Why a call may run, for the audit record. */
export type Clearance = { kind: "clear"; rule: string | null; quorum: number; voters: string[] };

export type Start =
  /** Send it, unless it holds the result of the attempt before, or was waiting midway and now has its reply. */
  | { kind: "started"; write: Write }
  | { kind: "paused"; by: User }
  /** The same write is being sent for someone else, and may yet turn out unknown. */
  | { kind: "busy" }
  /** It is the retry of a write that did not happen, and has no approval. */
  | Asking
  | Refusal;

/** Days may have passed since the votes, so the rule and each voter's rights are looked at afresh. */
export function recheck(given: Authority, asker: User, call: Call): Promise<Refusal | Asking | Clearance> {
  // The asker is often the voter too, and a long list should spare the platform's rate limits.
  const authority = { ...given, people: given.people.remembering() };
  const plan = planOf(call);
  const approval = approvalOf(call);
  return failingClosed(authority, async () => {
    const { barred } = await authority.people.admit(asker, true);
    if (barred) return { kind: "refuse", why: authority.words.policy.barred[barred] };
    const judgement = await judge(authority, plan, asker);
    if (judgement.kind === "refuse") return judgement;
    if (judgement.kind === "allow") return { kind: "clear", rule: judgement.rule, quorum: 0, voters: [] };
    const isOutdated = plan.effect === "write" && approval?.id === plan.dialogue?.outdated;
    const approved =
      approval?.verdict === "approved" && !isOutdated && isDeepStrictEqual(approval.args, plan.args);
    const voters = approved ? await validVoters(authority, approval, judgement.terms) : [];
    const { rule, quorum } = judgement.terms;
    return voters.length >= quorum ? { kind: "clear", rule, quorum, voters } : judgement;
  });
}

/**
 * Decides what only the database can, and marks the write as started in the caller's commit. After a
 * crash, that mark is the only evidence that the write may have happened.
 */
export async function startWrite(authority: Authority, tx: Db, userId: string, call: Call): Promise<Start> {
  const plan = planOf(call);
  const { tool, retryOf } = plan;
  // Caps are judged from these.
  const args = argsAsAnswered(plan);
  const fingerprint = fingerprintOf(plan);
  await lockWrites(tx);
  const by = await pausedBy(tx);
  // A pause does not hold back the news that the attempt before has reported.
  if (by && !(await writeOf(tx, call.id))?.result) return { kind: "paused", by };

  const midway = midwayOf(call);
  if (midway) {
    const why = await holdOn(authority, tx, userId, plan, call.id);
    if (why) return { kind: "refuse", why };
    const reply = plan.dialogue?.round?.answers.midway ?? null;
    return { kind: "started", write: await storeReply(tx, call.id, midway, reply, args) };
  }

  let idempotencyKey = call.id;
  if (!call.write) {
    const twin = await lastTwin(tx, fingerprint);
    if (twin?.state === "started") return { kind: "busy" };
    const retried =
      twin && (await retriedWrite(tx, fingerprint, plan, authority.people.identitiesOf(userId)));
    if (retried) {
      if (approvalOf(call)?.verdict !== "approved") return ASK_THE_REQUESTER;
      idempotencyKey = retried.idempotencyKey;
    }
    const ranAfterAll = retryOf && (await writeOf(tx, retryOf))?.state === "done";
    const why = ranAfterAll
      ? authority.words.receipt.twin.happened
      : await holdOn(authority, tx, userId, plan);
    if (why) return { kind: "refuse", why };
  }
  const write = {
    callId: call.id,
    userId,
    tool,
    args,
    fingerprint,
    idempotencyKey,
    state: "started",
  } as const;
  return { kind: "started", write: await markStarted(tx, write) };
}
