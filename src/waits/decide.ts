import type { Card } from "../channel-api/card.ts";
import type { ClickAnswer } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import { approversOf, failingClosed } from "../gate/judge.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { Wait } from "../store/records/wait.ts";
import { decideWaits, findShown, lockWait } from "../store/waits.ts";
import { prepareListDecision } from "./decide-list.ts";
import { cardOf } from "./draw-card.ts";
import type { DecisionNeeds, Intent } from "./kind.ts";
import { cardKindOf } from "./kinds/index.ts";
import { type Decide, type Decision, rightTo, whatToType } from "./rights.ts";

/**
 * Every button, form and typed code, on every channel, is decided here. Rights are looked up first,
 * since that takes the network. The function that this returns then decides, in the caller's transaction.
 */
export async function prepareDecision(needs: DecisionNeeds, decision: Decision): Promise<Decide> {
  const { store, people, words, log } = needs;
  const { action } = decision;
  const shown = await findShown(store.db, decision.key);
  if (!shown) return async () => ({ counted: false, notice: words.click.notFound, card: null });
  if (shown.waits.length > 1) return prepareListDecision(needs, shown, decision);
  const [found] = shown.waits;
  let { user } = decision;
  const intent = await failingClosed(needs, async (): Promise<Intent> => {
    const admission = await people.admit(user);
    user = admission.user;
    if (admission.barred) return { kind: "refuse", why: words.policy.barred[admission.barred] };
    return weigh(needs, found, decision, user);
  });

  return async (tx, heardIn) => {
    const wait = await lockWait(tx, found.id);
    // Those who read along elsewhere may never have seen the card.
    const discreet = heardIn !== undefined && heardIn !== wait.conversationId;
    const statusOf = ({ title, code, status }: Card): string =>
      discreet ? words.click.settled(title, code) : status;
    const refuse = async (why: string): Promise<ClickAnswer> => {
      const about = { actor: user.id, approvalId: wait.id, callId: wait.callId, tool: wait.tool };
      await appendAudit(tx, [{ ...about, event: "refusal", details: { action, why } }]);
      return { counted: false, notice: why, card: wait.verdict ? cardOf(wait, words) : null };
    };
    log.info({ approvalId: wait.id, user: user.id, action }, "decision");

    if (intent.kind === "refuse") return refuse(intent.why);
    if (wait.verdict) return refuse(words.click.closed(statusOf(cardOf(wait, words))));
    if (intent.kind === "form") {
      const notice = whatToType(words, decision, [words.card.command[action](wait.code)], intent.howToType);
      return { counted: false, notice, card: null, form: intent.form };
    }
    const voters = wait.votes.map((vote) => vote.user.id);
    if (intent.kind === "vote" && people.isAmong(user.id, voters)) return refuse(words.click.alreadyVoted);

    if (intent.kind === "settle") await intent.alongside?.(tx);
    const [after = wait] = await (intent.kind === "vote"
      ? decideWaits(tx, store.queue, user, [wait], [])
      : decideWaits(tx, store.queue, user, [], [{ wait, settlement: intent }]));
    const card = cardOf(after, words);
    const notice = after.verdict
      ? words.click.settled(card.title, discreet ? card.code : card.summary)
      : words.click.counted(statusOf(card));
    return { counted: true, notice, card };
  };
}

async function weigh(needs: DecisionNeeds, wait: Wait, decision: Decision, user: User): Promise<Intent> {
  const { words } = needs;
  const { actions, reserved, intent } = cardKindOf(wait);
  const refuse = (why: string): Intent => ({ kind: "refuse", why });
  const right = await rightTo(needs, wait, user);
  if (right.kind === "refuse") return right;
  const { approver } = right;
  const who = approversOf(wait.terms, wait.requester.name, words);
  if (!actions.includes(decision.action)) {
    const commands = cardOf({ ...wait, verdict: null }, words).buttons.map(({ command }) => command);
    return refuse(whatToType(words, decision, commands));
  }
  if (!approver && reserved.includes(decision.action)) return refuse(words.click.notYourOwn(who));
  return intent(needs, wait, { ...decision, user, approver }, cardOf(wait, words));
}
