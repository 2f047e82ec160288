import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "safe-stable-stringify";
import {
  countValidVotes,
  explainExcess,
  failingClosed,
  findApprovers,
  type Judgement,
  judge,
  type Refusal,
} from "../approvals/judge.ts";
import { REQUESTER } from "../core/policy/config.ts";
import { ASK_REQUESTER, covers, excessOver } from "../core/policy/rules.ts";
import { type Call, type Plan, planOf } from "../core/run.ts";
import { findTwin } from "../store/approvals.ts";
import { pausedBy } from "../store/control.ts";
import type { Db } from "../store/database.ts";
import { insertWrite, lastTwin, lockWrites, recentWrites, writeOf } from "../store/writes.ts";
import { postCard } from "./cards.ts";
import { gatherFacts } from "./facts.ts";
import type { Work } from "./work.ts";

// Nothing runs that has not passed here: once when it is proposed, and again just before it is sent.

type Asking = Extract<Judgement, { kind: "ask" }>;

const ASK_AGAIN: Asking = { kind: "ask", terms: ASK_REQUESTER, expiresIn: undefined };

/** A call that fits its tool is refused, becomes ready, or becomes a card. */
export async function gate(work: Work, call: Call, plan: Plan): Promise<void> {
  const { run, services } = work;
  const { db } = services.store;
  work.update(call, { plan });
  let judgement = await judge(services, plan, run.user);
  if (judgement.kind === "refuse") return work.refuse(call, "refused", judgement.why);

  if (plan.effect === "write") {
    if (run.calls.some((other) => other !== call && repeats(other, plan))) {
      const why = "This exact change has already been dealt with in this request.";
      return work.refuse(call, "repeated", why, { quietly: true });
    }
    const twin = await lastTwin(db, fingerprintOf(plan));
    const obstacle =
      twin?.state === "unknown" ? services.words.receipt.twin.unknown : await capExcess(work, db, plan);
    if (obstacle) return work.refuse(call, "refused", obstacle);
    if (twin?.state === "not_happened" && judgement.kind === "allow") judgement = ASK_AGAIN;
  }
  if (judgement.kind === "ask") await ask(work, call, judgement);
  else work.update(call, { state: "ready" });
}

/**
 * Days may have passed since the votes, so the rule and each voter's rights are looked at afresh.
 * Returns what stands in the way, if anything does.
 */
export async function recheck(work: Work, call: Call): Promise<Refusal | Asking | null> {
  const { run, services } = work;
  const plan = planOf(call);
  const { approval } = call;
  return failingClosed(services, async () => {
    const { barred } = await services.people.admit(run.user, true);
    if (barred) return { kind: "refuse", why: services.words.policy.barred[barred] };
    const judgement = await judge(services, plan, run.user);
    if (judgement.kind !== "ask") return judgement.kind === "refuse" ? judgement : null;
    const approved = approval?.verdict === "approved" && isDeepStrictEqual(approval.args, plan.args);
    const votes = approved ? await countValidVotes(services, approval, judgement.terms) : 0;
    return votes >= judgement.terms.quorum ? null : judgement;
  });
}

/** Acts on what `recheck` found. */
export async function turnBack(work: Work, call: Call, obstacle: Refusal | Asking): Promise<void> {
  if (obstacle.kind === "refuse") return work.refuse(call, "refused", obstacle.why);
  const why = work.services.words.policy.votesLapsed;
  work.record(call, "refusal", { why });
  if (call.approval?.verdict === "approved") work.say(why);
  await ask(work, call, obstacle);
}

export type Start =
  | { kind: "started"; idempotencyKey: string }
  /** The same write is being sent for someone else, and may yet turn out unknown. */
  | { kind: "busy" }
  /** It is the retry of a write that did not happen, and has no approval. */
  | Asking
  /** It is held, refused or stopped. */
  | { kind: "not_started" };

/**
 * Decides what only the database can, and marks the write as started in the same commit. After a
 * crash, that mark is the only evidence that the write may have happened.
 */
export async function start(work: Work, call: Call): Promise<Start> {
  const { words } = work.services;
  const plan = planOf(call);
  const fingerprint = fingerprintOf(plan);
  const notStarted = { kind: "not_started" } as const;
  return work.commitDeciding(async (tx): Promise<Start> => {
    if (work.run.stopped) return notStarted;
    await lockWrites(tx);
    const pauser = await pausedBy(tx);
    if (pauser) {
      if (call.state !== "held") work.sayAbout(call, (summary) => words.control.held(summary, pauser.name));
      work.update(call, { state: "held" });
      work.run.paused = true;
      return notStarted;
    }

    let idempotencyKey =
      call.attempts > 0 ? ((await writeOf(tx, call.id))?.idempotencyKey ?? call.id) : undefined;
    if (idempotencyKey === undefined) {
      const twin = await lastTwin(tx, fingerprint);
      const retry = twin?.state === "not_happened";
      if (twin?.state === "started") return { kind: "busy" };
      if (retry && call.approval?.verdict !== "approved") return ASK_AGAIN;
      const obstacle =
        twin?.state === "unknown" ? words.receipt.twin.unknown : await capExcess(work, tx, plan);
      if (obstacle) {
        work.refuse(call, "refused", obstacle);
        return notStarted;
      }
      idempotencyKey = retry ? twin.idempotencyKey : call.id;
      const { tool, args } = plan;
      await insertWrite(tx, {
        callId: call.id,
        userId: work.run.user.id,
        tool,
        args,
        fingerprint,
        idempotencyKey,
      });
    }
    work.update(call, { state: "started", attempts: call.attempts + 1 });
    work.record(call, "execution", { args: plan.args, attempt: call.attempts, idempotencyKey });
    return { kind: "started", idempotencyKey };
  });
}

async function ask(work: Work, call: Call, { terms, expiresIn }: Asking): Promise<void> {
  const { run, services } = work;
  const { words, people, store, limits } = services;
  const plan = planOf(call);
  // A card that only its requester can decide is no use to anyone else who asks for the same.
  const personal = plan.effect === "read" || terms.approvers.every((name) => name === REQUESTER);
  const fingerprint = fingerprintOf(plan, personal ? people.personOf(run.user.id) : null);
  const twin = await findTwin(store.db, fingerprint, run, call.id);
  if (twin)
    return work.refuse(
      call,
      "repeated",
      words.receipt.twin[twin.verdict ? "approved" : "pending"](twin.code),
    );

  const approvers = await findApprovers(services, terms, {
    requester: run.user,
    editors: plan.editors ?? [],
  });
  if (approvers.kind === "refuse") return work.refuse(call, "refused", approvers.why);
  const facts = await gatherFacts(work, call);
  await postCard(
    work,
    call,
    { kind: "request", terms, facts, fingerprint, lifeMs: expiresIn ?? limits.approval },
    approvers.ids,
  );
  work.update(call, { state: "awaiting" });
}

/** Why a write would break a cap, if it would. It is final only under the lock. */
async function capExcess({ run, services }: Work, db: Db, plan: Plan): Promise<string | null> {
  for (const cap of services.policy.caps.filter(({ tool }) => covers(tool, plan.tool))) {
    const whose = cap.for === "person" ? services.people.identitiesOf(run.user.id) : null;
    const earlier = (await recentWrites(db, cap.per, whose)).filter(({ tool }) => covers(cap.tool, tool));
    const excess = excessOver(
      cap,
      earlier.map(({ args }) => args),
      plan.args,
    );
    if (excess) return explainExcess(excess, services.words);
  }
  return null;
}

function repeats({ plan: earlier, outcome }: Call, plan: Plan): boolean {
  const mayRetry = outcome?.kind === "failure" && ["voided", "not_happened"].includes(outcome.code);
  return earlier !== null && !mayRetry && fingerprintOf(earlier) === fingerprintOf(plan);
}

function fingerprintOf({ tool, args }: Plan, person: string | null = null): string {
  return createHash("sha256")
    .update(stringify([person, tool, args]))
    .digest("hex");
}
