import type { Card } from "../channel-api/card.ts";
import type { ClickAnswer } from "../channel-api/channel.ts";
import { approversOf, failingClosed } from "../gate/judge.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { ShownWaits } from "../store/lists.ts";
import { votersOf, type Wait } from "../store/records/wait.ts";
import { decideWaits, findShown, lockWaits, type Settlement } from "../store/waits.ts";
import { alreadySettled, tellCounted, tellUncounted, weighList } from "./decide-list.ts";
import {
  commandFor,
  type Decide,
  type Decision,
  rightTo,
  type Uncounted,
  type Weighed,
  whatToType,
} from "./decision.ts";
import { cardOf } from "./draw-card.ts";
import { drawCard } from "./draw-list.ts";
import type { DecisionNeeds, Move } from "./kind.ts";
import { cardKindOf } from "./kinds/index.ts";

/**
 * Every button, form and typed code, on every channel, is decided here. Rights are looked up first,
 * since that takes the network. The function that this returns then decides, in the caller's transaction.
 * A click on a list is that click on each of its lines, and each counts or not by itself.
 */
export async function prepareDecision(needs: DecisionNeeds, decision: Decision): Promise<Decide> {
  const { store, people, words, log } = needs;
  const { action } = decision;
  const shown = await findShown(store.db, decision.key);
  if (!shown) return async () => ({ counted: false, notice: words.click.notFound, card: null });
  const { id: approvalId, code } = shown;
  const isList = shown.waits.length > 1;
  let { user } = decision;
  const weighed = await failingClosed(needs, async (): Promise<Weighed> => {
    const admission = await people.admit(user);
    user = admission.user;
    if (admission.barred) return { kind: "refuse", why: words.policy.barred[admission.barred] };
    return (isList ? weighList : weighOne)(needs, shown, { ...decision, user });
  });

  return async (tx, heardIn) => {
    const waits = await lockWaits(tx, shown.waits);
    const [{ conversationId, runId, callId, tool }] = waits;
    const over = waits.every(({ verdict }) => verdict) ? drawCard({ ...shown, waits }, words) : null;
    // Those who read along elsewhere may never have seen the card.
    const discreet = heardIn !== undefined && heardIn !== conversationId;
    const statusOf = ({ title, status }: Card): string =>
      discreet ? words.click.settled(title, code) : status;
    const refuse = async (why: string): Promise<ClickAnswer> => {
      const about = isList
        ? { runId, details: { action, why, code } }
        : { callId, tool, details: { action, why } };
      await appendAudit(tx, [{ event: "refusal", actor: user.id, approvalId, ...about }]);
      return { counted: false, notice: why, card: over };
    };
    log.info({ approvalId, user: user.id, action }, "decision");

    if (weighed.kind === "refuse") return refuse(weighed.why);
    if (over) return refuse(words.click.closed(statusOf(over)));
    if (weighed.kind === "form") {
      const notice = whatToType(words, decision, [commandFor(words, action, code)], weighed.howToType);
      return { counted: false, notice, card: null, form: weighed.form };
    }

    const voting: Wait[] = [];
    const ending: { wait: Wait; settlement: Settlement }[] = [];
    const uncounted: Uncounted[] = [];
    for (const [index, wait] of waits.entries()) {
      const move = weighed.moves[index] as Move;
      if (wait.verdict) uncounted.push({ wait, why: alreadySettled(words, wait) });
      else if (move.kind === "refuse") uncounted.push({ wait, why: move.why });
      else if (move.kind === "settle") {
        await move.alongside?.(tx);
        ending.push({ wait, settlement: move });
      } else if (people.isAmong(user.id, votersOf(wait)))
        uncounted.push({ wait, why: words.click.alreadyVoted });
      else voting.push(wait);
    }
    const whyNot = tellUncounted(words, uncounted, waits.length);
    if (uncounted.length === waits.length) return refuse(whyNot);

    const decided = await decideWaits(tx, store.queue, user, voting, ending);
    const after = waits.map(
      (wait) => decided.find(({ id }) => id === wait.id) ?? wait,
    ) as ShownWaits["waits"];
    const card = drawCard({ ...shown, waits: after }, words);
    if (isList) {
      const counted = after.filter((wait) => decided.includes(wait));
      const notice = words.join(tellCounted(words, counted), whyNot);
      return { counted: true, ...(uncounted.length > 0 && { partly: true }), notice, card };
    }
    const notice = after[0].verdict
      ? words.click.settled(card.title, discreet ? code : card.summary)
      : words.click.counted(statusOf(card));
    return { counted: true, notice, card };
  };
}

async function weighOne(
  needs: DecisionNeeds,
  { waits: [wait] }: ShownWaits,
  decision: Decision,
): Promise<Weighed> {
  const { words } = needs;
  const { actions, reserved, intent } = cardKindOf(wait);
  const right = await rightTo(needs, wait, decision.user);
  if (right.kind === "refuse") return right;
  const { approver } = right;
  if (!actions.some((offered) => offered === decision.action)) {
    const commands = cardOf({ ...wait, verdict: null }, words).buttons.map(({ command }) => command);
    return { kind: "refuse", why: whatToType(words, decision, commands) };
  }
  if (!approver && reserved.includes(decision.action))
    return {
      kind: "refuse",
      why: words.click.notYourOwn(approversOf(wait.terms, wait.requester.name, words)),
    };
  const meant = await intent(needs, wait, { ...decision, approver }, cardOf(wait, words));
  return meant.kind === "refuse" || meant.kind === "form" ? meant : { kind: "moves", moves: [meant] };
}
