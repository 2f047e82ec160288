import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { CardAction } from "../channel-api/card.ts";
import type { Click, ClickAnswer, IncomingMessage, Place } from "../channel-api/channel.ts";
import { failingClosed } from "../gate/judge.ts";
import { channelOf, isLookUpOutage } from "../gate/people.ts";
import { AppError } from "../runtime/errors.ts";
import type { ShownWaits } from "../store/lists.ts";
import { findMenu, isMenuId } from "../store/menus.ts";
import { anyAheadOf, insertRun } from "../store/messages.ts";
import { findShown } from "../store/waits.ts";
import { inConversation } from "../text/composer.ts";
import { MENU_WORDING } from "../text/wording/menus.ts";
import { prepareDecision } from "../waits/decide.ts";
import { commandFor, type Decide, type Decision } from "../waits/decision.ts";
import type { DecisionNeeds } from "../waits/kind.ts";

// A click that cannot be decided now is kept as what its author could have typed in a direct chat. There it waits
// as any message does, and is answered. A kept denial or edit is an objection, and later approvals wait behind it.

type Said = Pick<IncomingMessage, "channel" | "key">;

const OBJECTION = "objection";
/** Pressing again within this time is the same click. */
const SAME_CLICK_MS = 60_000;

/** Decides a click, or keeps it if its author's rights are not known within `withinMs`. */
export async function decideClick(
  needs: DecisionNeeds,
  click: Click,
  withinMs?: number,
): Promise<ClickAnswer> {
  const { store, people, words } = needs;
  const { approvalId, ...choice } = click;
  if (isMenuId(approvalId)) return pressMenu(needs, click);
  // Only the clicker sees the answer, so what works in a direct chat will do.
  const directory = people.directoryOf(click.user.id);
  const place = directory?.directTo(click.user.id, approvalId);
  const composer = directory && place ? inConversation(directory.composerAt(place.address)) : undefined;
  const preparing = prepareInTurn(
    { ...needs, patient: true },
    { ...choice, key: { id: approvalId }, composer },
  );
  try {
    const deadline = place && withinMs !== undefined && sleep(withinMs, place, { ref: false });
    const first = await (deadline ? Promise.race([preparing, deadline]) : preparing);
    return await (typeof first === "function" ? store.db.transaction(first) : keep(needs, click, first));
  } catch (error) {
    if (!isLookUpOutage(error)) throw error;
    if (place && !objects(click.action)) return keep(needs, click, place);
    return { counted: false, notice: words.policy.lookupFailed(error.message), card: null };
  }
}

/** What stops a write is refused during an outage, so that its author can do more about it, unless it is kept already. */
export function prepareTyped(needs: DecisionNeeds, decision: Decision, message: Said): Promise<Decide> {
  const mayWait = !objects(decision.action) || message.key.startsWith(`${OBJECTION} `);
  return prepareInTurn(mayWait ? needs : { ...needs, patient: false }, decision, message);
}

function objects(action: CardAction): boolean {
  return action === "deny" || action === "denyWithReason" || action === "edit" || action === "leaveOut";
}

/** An objection to any line of a list, on any copy, holds back approvals of them all. */
function subjectOf({ waits: [{ id, listId }] }: ShownWaits): string {
  return listId ?? id;
}

/** An objection that came first holds an approval back, just as a look-up that is failing would. */
async function prepareInTurn(needs: DecisionNeeds, decision: Decision, message?: Said): Promise<Decide> {
  const { store, words } = needs;
  const { action, key } = decision;
  const refusal = await failingClosed(needs, async () => {
    const approval = (action === "approve" || action === "leaveOut") && (await findShown(store.db, key));
    if (approval && (await anyAheadOf(store, `${OBJECTION} ${subjectOf(approval)}`, message)))
      throw new AppError("lookup_failed", words.click.behindObjection, { retryable: true });
  });
  if (refusal) return async () => ({ counted: false, notice: refusal.why, card: null });
  return prepareDecision(needs, decision);
}

async function keep(needs: DecisionNeeds, click: Click, place: Place): Promise<ClickAnswer> {
  const { store, words } = needs;
  const { approvalId, action, user, values } = click;
  const approval = await findShown(store.db, { id: approvalId });
  if (!approval) return { counted: false, notice: words.click.notFound, card: null };
  let text = commandFor(words, action, approval.code);
  const takesFields = action === "edit" || action === "answer";
  // A form cannot be opened later, and asking for one changes nothing.
  if (action === "denyWithReason" || ((takesFields || action === "leaveOut") && !values))
    return { counted: false, notice: words.click.noFormYet(text), card: null };
  if (takesFields) text = `${action} ${approval.code} ${JSON.stringify(values)}`;
  else if (action === "leaveOut") text = `approve ${approval.code} except ${values?.except ?? ""}`;
  else if (values?.reason) text += ` ${values.reason}`;

  const digest = createHash("sha1").update(text).digest("hex");
  const key = `${objects(action) ? OBJECTION : "click"} ${subjectOf(approval)} ${thisMinute()} ${user.id} ${digest}`;
  await sendFor(needs, { ...place, key, user, text });
  return { counted: false, kept: true, notice: words.click.kept, card: null };
}

async function pressMenu(needs: DecisionNeeds, { approvalId, action, user }: Click): Promise<ClickAnswer> {
  const { menu, recipient } = (await findMenu(needs.store.db, approvalId)) ?? {};
  const text = menu?.buttons.find((button) => button.action === action)?.command;
  const key = `click ${approvalId} ${action} ${thisMinute()}`;
  const place = needs.people.directoryOf(user.id)?.directTo(user.id, key);
  if (!text || !place || recipient?.id !== user.id)
    return { counted: false, notice: MENU_WORDING[needs.words.language].gone, card: null };
  await sendFor(needs, { ...place, key, user, text });
  return { counted: true, notice: "", card: null };
}

/** Stores a message that its user might have typed. */
async function sendFor(
  { store }: DecisionNeeds,
  typed: Omit<IncomingMessage, "channel" | "origin">,
): Promise<void> {
  await store.db.transaction(async (tx) => {
    const run = await insertRun(tx, { ...typed, channel: channelOf(typed.user.id), origin: {} }, null);
    if (run) await store.queue.enqueue(tx, "advance", run, "urgent");
  });
}

function thisMinute(): number {
  return Math.floor(Date.now() / SAME_CLICK_MS);
}
