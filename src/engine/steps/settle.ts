import { findApprovers } from "../../gate/judge.ts";
import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import type { Gate } from "../../gate/screen.ts";
import type { JsonObject } from "../../json/json.ts";
import type { Store } from "../../store/queue.ts";
import {
  type Call,
  failure,
  isInDoubt,
  lineOf,
  type Outcome,
  openWaitOf,
  planOf,
  type Shortfall,
} from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { cancelEach, cancelWait } from "../../store/waits.ts";
import { clip } from "../../text/clip.ts";
import { plain } from "../../text/markdown.ts";
import type { Redact } from "../../text/secrets.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import { RESTORE_WORDING } from "../../text/wording/restore.ts";
import { cardOf } from "../../waits/draw-card.ts";
import { WAIT_KINDS } from "../../waits/kinds/index.ts";
import { copiesOf, newWait } from "../../waits/open.ts";
import { answersSent } from "../calls/answer-lines.ts";
import { hearAnswer, isInDialogue } from "../calls/dialogue.ts";
import { waitForPrerequisite } from "../calls/prerequisites.ts";
import { receiptOf } from "../calls/receipt.ts";
import type { Calling } from "../calls/request.ts";
import { turnReceipt } from "../calls/turn-receipt.ts";
import { passOnAttached } from "../content/attached.ts";
import type { RunDraft } from "../draft.ts";
import { endFollowers } from "../sign-in/end.ts";

// Whatever becomes of a write, code tells the chat from its row. The model only comments afterwards.

type Needs = { draft: RunDraft; gate: Gate; store: Store; conceal: Redact };

const CAUSE_CHARS = 300;

/** Acts on the end of a wait of any kind. */
export async function resume(
  needs: Calling,
  call: Call,
  wait: Wait,
  checkAgain: (args: JsonObject) => Promise<void>,
): Promise<void> {
  if (wait.kind === "signIn") await endFollowers(needs.signIns.store, needs.draft.run, wait);
  const { draft, gate } = needs;
  const { words } = gate;
  const status = (): string => plain(cardOf(wait, words).status);
  const next = WAIT_KINDS[wait.kind].resume(wait, words, status);
  if (next.kind === "replay" && isInDialogue(call, wait)) return hearAnswer(needs, call, wait);
  if (next.kind === "go_on") return draft.update(call, { state: "ready" });
  if (next.kind === "replay") return draft.update(call, { state: call.plan ? "ready" : "proposed" });
  if (next.kind === "check_again") return checkAgain(next.args);
  if (next.kind === "cancel") return draft.refuse(call, "voided", next.why);
  if (next.notice) draft.sayAbout(call, next.notice);
  // It had passed the gate, and people expect it to run.
  else if (isInDialogue(call, wait) && planOf(call).effect === "write")
    draft.sayAbout(call, (summary) => words.receipt.voided(summary, status()));
  else mention(draft, call);
  draft.settle(call, told(next.outcome));
}

export async function settleWrite(
  { draft, gate: { words }, store }: Needs,
  call: Call,
  result: Outcome,
): Promise<void> {
  const isMidway = call.plan?.dialogue?.round?.midway && !isInDoubt(call);
  const why = isMidway ? DIALOGUE_WORDING[words.language].ended : words.card.resultArrived;
  await cancelWait(store, openWaitOf(call), why);
  passOnAttached(draft, call, result);
  draft.sayAbout(call, (summary) => {
    if (result.kind === "failure") return words.receipt.failed(summary, plain(result.why));
    const receipt = receiptOf(words, planOf(call), result.output);
    return isInDoubt(call) ? words.receipt.late(receipt) : receipt;
  });
  draft.settle(call, told(result));
}

/** The write did nothing, so its call waits for what it needs. One commit opens the wait and takes back `started`. */
export async function stopShort(needs: Needs & Calling, call: Call, result: Shortfall): Promise<void> {
  const obstacle = await waitForPrerequisite(needs, call, result);
  if (obstacle) return settleWrite(needs, call, obstacle);
  needs.draft.unsend(call);
  await needs.draft.commit();
}

/** Says that nobody knows, and asks someone who could approve the write whether it happened. */
export async function markUnknown({ draft, gate, store, conceal }: Needs, call: Call): Promise<void> {
  const { run } = draft;
  const { card, receipt, language } = gate.words;
  const { tool, editors = [] } = planOf(call);
  // A restore cancels a request that may have been approved since, and its approvers are the ones to ask.
  const governing = call.waits.findLast(
    ({ kind, verdict }) => kind === "approval" && (verdict === "approved" || verdict === "voided"),
  );
  const terms = { ...(governing?.terms ?? ASK_REQUESTER), quorum: 1, midway: undefined };
  // First, since this step is taken again if a directory is down.
  const found = await findApprovers(gate, terms, { requester: run.user, editors });
  const lost = call.write?.midway?.lost;
  const doubt = lost || call.doubt;
  const why = doubt && clip(conceal(doubt.slice(0, CAUSE_CHARS * 10)), CAUSE_CHARS);
  await cancelWait(store, openWaitOf(call), (lost && why) || card.stopped);

  // Only a restore marks a write unknown before its run does.
  const { unknown } = call.write?.state === "unknown" ? RESTORE_WORDING[language] : receipt;
  draft.sayAbout(
    call,
    (summary) => unknown(summary, run.id) + (why ? `\n\n${receipt.cause(plain(why))}` : ""),
  );
  draft.record(call, "result", { outcome: "unknown", why });
  draft.log.warn({ tool, callId: call.id }, "a write's outcome is unknown");
  const wait = newWait(run, call, {
    kind: "unknown",
    terms,
    facts: [...answersSent(call, gate.words), ...(why ? [{ label: card.cause, value: why }] : [])],
  });
  draft.wait(call, wait, await copiesOf(gate, wait, found.kind === "found" ? found.ids : []));
}

/** One receipt for these calls of a turn. They are marked as told in the commit that stores it. */
export function report({ draft, gate }: Needs, calls: Call[]): void {
  const turn = draft.run.calls.filter((call) => call.turn === calls[0]?.turn);
  draft.report(calls, turnReceipt(gate.words, turn, calls, draft.instruction("/resume")));
}

/** Ends a call that `/stop` caught before it was sent. */
export async function drop({ draft, gate, store }: Needs, call: Call): Promise<void> {
  // Its wait may not be stored yet, and could then not be cancelled.
  if (draft.hasEffects) await draft.commit();
  await cancelUnsent(draft, store, gate.words.card.stopped);
  mention(draft, call);
  draft.settle(
    call,
    told(failure("stopped", "The person stopped the request first.", "Do not try it again.")),
  );
}

/** Ends a run that keeps hitting a fault, without leaving a live card or an unreported write. */
export async function giveUp(needs: Needs): Promise<void> {
  const { draft, gate, store } = needs;
  await cancelUnsent(draft, store, gate.words.card.runFailed);
  for (const call of draft.run.calls.filter(({ state }) => state !== "settled")) {
    if (!call.write) mention(draft, call);
    else if (call.write.result) await settleWrite(needs, call, call.write.result);
    else if (!isInDoubt(call)) await markUnknown(needs, call);
  }
  const owed = draft.run.calls.filter(({ notice }) => notice);
  if (owed.some(({ notice }) => notice?.kind === "news")) report(needs, owed);
  draft.end("failed", gate.words.fault.internal(draft.run.id));
  draft.log.error({}, "the run kept failing, and was ended");
  await draft.commit();
}

/** All at once, so that a list is redrawn once. */
async function cancelUnsent({ run }: RunDraft, store: Store, why: string): Promise<void> {
  const open = run.calls.flatMap((call) => (call.write ? [] : (openWaitOf(call) ?? [])));
  for (const ended of await cancelEach(store, open, why))
    Object.assign(open.find(({ id }) => id === ended.id) ?? {}, ended);
}

/** A list's receipt accounts for every line, even one that alone would need no word. */
function mention(draft: RunDraft, call: Call): void {
  if (lineOf(call)) draft.update(call, { notice: call.notice ?? { kind: "mention" } });
}

function told(outcome: Outcome): Outcome {
  return outcome.kind === "failure" ? { ...outcome, told: true } : outcome;
}
