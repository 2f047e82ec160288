import type { CardLine } from "../channel-api/card.ts";
import { wasRestored } from "../store/backup/unfinished.ts";
import type { Db } from "../store/database.ts";
import { approvalOf, type Call, type Plan, type Run } from "../store/records/run.ts";
import type { Wait } from "../store/records/wait.ts";
import { findTwin, openTriggerCards } from "../store/waits.ts";
import { retriedWrite, unknownWrites } from "../store/writes.ts";
import { RESTORE_WORDING } from "../text/wording/restore.ts";
import { fingerprintOf, holdOn } from "./holds.ts";
import {
  ASK_THE_REQUESTER,
  type Asking,
  type Authority,
  findApprovers,
  judge,
  type Refusal,
} from "./judge.ts";
import { REQUESTER } from "./policy/config.ts";

// The first check, when a call is proposed. It decides, and changes nothing.

export type Gate = Authority & { db: Db };

type Twin = Pick<Wait, "code" | "verdict">;

export type Screening =
  | { kind: "allow" }
  | (Asking & { fingerprint: string; approvers: string[]; warnings: CardLine[] })
  | Refusal
  /** Another call stands for it. Only the model is told if that one is of the same run. */
  | { kind: "repeat"; why: string; quietly?: boolean };

/** A call that fits its tool is allowed, refused or put to people. A retry's `plan` is told what it retries. */
export async function screen(gate: Gate, run: Run, call: Call, plan: Plan): Promise<Screening> {
  const { db, people } = gate;
  let judgement = await judge(gate, plan, run.user);
  if (judgement.kind !== "refuse" && plan.effect === "write") {
    if (othersLike(run, call, plan).some((other) => !mayBeRetried(other)))
      return repeatInRun("This exact change has already been dealt with in this request.");
    const why = await holdOn(gate, db, run.user.id, plan);
    if (why) return { kind: "refuse", why };
    const retried = await retriedWrite(db, fingerprintOf(plan), plan, people.identitiesOf(run.user.id));
    if (retried) plan.retryOf = retried.callId;
    // The same refund may be spelt another way, so a person looks while one of theirs is in doubt.
    const inDoubt = (await unknownWrites(db, plan.tool)).map(({ userId }) => userId);
    const needsLook = plan.retryOf || people.isAmong(run.user.id, inDoubt) || (await wasRestored(db, run));
    if (judgement.kind === "allow" && needsLook) judgement = ASK_THE_REQUESTER;
    const proposed = judgement.kind === "allow" && (await proposedByTrigger(gate, run, call, plan));
    if (proposed) return repeatOf(gate, proposed);
  }
  return judgement.kind === "ask" ? screenRequest(gate, run, call, plan, judgement) : judgement;
}

/** A write that has been told something since it passed the gate. Whatever once needed a card needs another. */
export async function screenAnswers(gate: Gate, run: Run, call: Call, plan: Plan): Promise<Screening> {
  let judgement = await judge(gate, plan, run.user);
  const why = judgement.kind !== "refuse" && (await holdOn(gate, gate.db, run.user.id, plan, call.id));
  if (why) return { kind: "refuse", why };
  if (judgement.kind === "allow" && approvalOf(call)) judgement = ASK_THE_REQUESTER;
  return judgement.kind === "ask" ? screenRequest(gate, run, call, plan, judgement) : judgement;
}

/** Whether a call that needs approval gets a card of its own, and who is asked. */
export async function screenRequest(
  gate: Gate,
  run: Run,
  call: Call,
  plan: Plan,
  asking: Asking,
): Promise<Screening> {
  const { db, words, people } = gate;
  const isRead = plan.effect === "read";
  // The run's own cards may not be stored yet.
  const sibling = isRead && othersLike(run, call, plan).find(stands);
  if (sibling) {
    if (sibling.outcome) return repeatInRun("This exact call has already been turned down in this request.");
    return repeatInRun("The same call is made twice in this turn. Use that call's result.");
  }
  // A card that only its requester can decide, or that uses their own account, is no use to anyone else who asks for the same.
  const personal =
    isRead || plan.account?.shared === false || asking.terms.approvers.every((name) => name === REQUESTER);
  const asker = people.personOf(run.user.id);
  // A note or a schedule is another one in each room.
  const askerInRoom = plan.personal && `${asker} ${people.directoryOn(run.channel)?.roomOf(run.address).id}`;
  const fingerprint = fingerprintOf(plan, askerInRoom || (personal ? asker : null));
  const twin = await findTwin(db, { fingerprint, runId: run.id, callId: call.id });
  // Reading again does no harm, and the answer may have changed.
  if (twin && !(isRead && twin.verdict)) return repeatOf(gate, twin);

  const approvers = await findApprovers(gate, asking.terms, {
    requester: run.user,
    editors: plan.editors ?? [],
  });
  if (approvers.kind === "refuse") return approvers;
  const warnings = !isRead && (await wasRestored(db, run)) ? [RESTORE_WORDING[words.language].warning] : [];
  const { length: doubts } = await unknownWrites(db, plan.tool);
  if (doubts > 0) warnings.push(words.card.inDoubt(doubts));
  return { ...asking, fingerprint, approvers: approvers.ids, warnings };
}

/** Someone who says "go ahead" under a trigger's card may be free to make that write, and its button would make it again. */
async function proposedByTrigger({ db }: Gate, run: Run, call: Call, plan: Plan): Promise<Twin | undefined> {
  if (Object.keys(run.waitingRuns).length === 0) return undefined;
  const open = await openTriggerCards(db, run.conversationId, plan.tool);
  return open.find(
    ({ callId, args }) => callId !== call.id && fingerprintOf({ ...plan, args }) === fingerprintOf(plan),
  );
}

function repeatOf({ words }: Gate, { verdict, code }: Twin): Screening {
  return { kind: "repeat", why: words.receipt.twin[verdict ? "approved" : "pending"](code) };
}

function repeatInRun(why: string): Screening {
  return { kind: "repeat", why, quietly: true };
}

function othersLike({ calls }: Run, call: Call, plan: Plan): Call[] {
  return calls.filter(
    (other) => other !== call && other.plan && fingerprintOf(other.plan) === fingerprintOf(plan),
  );
}

function mayBeRetried({ outcome }: Call): boolean {
  return outcome?.kind === "failure" && ["voided", "not_happened"].includes(outcome.code);
}

/** Whether the call's card is still to be acted on, or was turned down. */
function stands(call: Call): boolean {
  if (call.outcome) return call.outcome.kind === "failure" && call.outcome.code === "denied";
  return call.waits.length > 0 && approvalOf(call)?.verdict !== "edited";
}
