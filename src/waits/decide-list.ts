import type { Form } from "../channel-api/card.ts";
import type { ClickAnswer } from "../channel-api/channel.ts";
import { EXCEPT } from "../channel-api/typed-decision.ts";
import { approversOf, failingClosed, type Refusal } from "../gate/judge.ts";
import { grouped } from "../runtime/grouped.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { Shown } from "../store/lists.ts";
import type { Wait } from "../store/records/wait.ts";
import { decideWaits, lockWaits, type Settlement } from "../store/waits.ts";
import { AS_TYPED } from "../text/composer.ts";
import { readLineNumbers } from "../text/line-numbers.ts";
import { LIST_WORDING } from "../text/wording/lists.ts";
import type { Wording } from "../text/wording/wording.ts";
import { oneLine } from "./draw-card.ts";
import { drawCard, LIST_ACTIONS, numbersOf, stateOf } from "./draw-list.ts";
import type { DecisionNeeds } from "./kind.ts";
import { denial } from "./kinds/approval.ts";
import { type Decide, type Decision, type Right, rightTo, whatToType } from "./rights.ts";

/** What a form can offer. A longer list takes its numbers in a plain box. */
const MOST_OPTIONS = 100;

type Move = Refusal | { kind: "vote" } | ({ kind: "settle" } & Settlement);

type ListIntent = Refusal | { kind: "form"; form: Form } | { kind: "moves"; moves: Map<string, Move> };

/** A click on a list is that click on each of its lines, in one transaction. Each line counts or not by itself. */
export async function prepareListDecision(
  needs: DecisionNeeds,
  list: Shown,
  decision: Decision,
): Promise<Decide> {
  const { store, words, log } = needs;
  const { action } = decision;
  const say = LIST_WORDING[words.language].click;
  const people = needs.people.remembering();
  let { user } = decision;
  const intent = await failingClosed(needs, async (): Promise<ListIntent> => {
    const admission = await people.admit(user);
    user = admission.user;
    if (admission.barred) return { kind: "refuse", why: words.policy.barred[admission.barred] };
    const lines = list.waits.map(async (wait) => ({
      wait,
      right: await rightTo({ people, words }, wait, user),
    }));
    return weigh(words, list, await Promise.all(lines), decision);
  });

  return async (tx, heardIn) => {
    const waits = await lockWaits(tx, list.waits);
    const before = drawCard({ ...list, waits }, words);
    const isOver = before.buttons.length === 0;
    const refuse = async (why: string): Promise<ClickAnswer> => {
      const about = { actor: user.id, approvalId: list.id, runId: waits[0].runId };
      await appendAudit(tx, [{ ...about, event: "refusal", details: { action, why, code: list.code } }]);
      return { counted: false, notice: why, card: isOver ? before : null };
    };
    log.info({ approvalId: list.id, user: user.id, action }, "decision");

    if (intent.kind === "refuse") return refuse(intent.why);
    // Those who read along elsewhere may never have seen the card.
    const discreet = heardIn !== undefined && heardIn !== waits[0].conversationId;
    if (isOver)
      return refuse(
        words.click.closed(discreet ? words.click.settled(before.title, list.code) : before.status),
      );
    if (intent.kind === "form") {
      const commands = [words.card.command.leaveOut(list.code)];
      const notice = whatToType(words, decision, commands, ([command = ""]) => say.howToLeaveOut(command));
      return { counted: false, notice, card: null, form: intent.form };
    }

    const voting: Wait[] = [];
    const ending: { wait: Wait; settlement: Settlement }[] = [];
    const passed: { wait: Wait; why: string }[] = [];
    for (const wait of waits) {
      const move = intent.moves.get(wait.id) as Move;
      const voters = wait.votes.map((vote) => vote.user.id);
      if (wait.verdict)
        passed.push({
          wait,
          why: wait.verdict === "edited" ? say.edited : say.already(stateOf(wait, words)),
        });
      else if (move.kind === "refuse") passed.push({ wait, why: move.why });
      else if (move.kind === "settle") ending.push({ wait, settlement: move });
      else if (people.isAmong(user.id, voters)) passed.push({ wait, why: words.click.alreadyVoted });
      else voting.push(wait);
    }
    const notCounted = [...grouped(passed, ({ why }) => why)].map(([why, some]) =>
      some.length === waits.length
        ? why
        : say.notCounted(
            numbersOf(
              some.map(({ wait }) => wait),
              words,
            ),
            why,
          ),
    );
    if (passed.length === waits.length) return refuse(words.join(...notCounted));

    const decided = await decideWaits(tx, store.queue, user, voting, ending);
    const after = waits.map((wait) => decided.find(({ id }) => id === wait.id) ?? wait) as Shown["waits"];
    const counted = after.filter((wait) => decided.includes(wait));
    const done = [...grouped(counted, (wait) => (wait.verdict ? stateOf(wait, words) : say.recorded))].map(
      ([what, some]) => say.done(what, numbersOf(some, words)),
    );
    return {
      counted: true,
      ...(passed.length > 0 && { partly: true }),
      notice: words.join(...done, ...notCounted),
      card: drawCard({ ...list, waits: after }, words),
    };
  };
}

function weigh(
  words: Wording,
  list: Shown,
  lines: { wait: Wait; right: Right }[],
  decision: Decision,
): ListIntent {
  const { action, values, composer = AS_TYPED } = decision;
  const { click: say, leftOut } = LIST_WORDING[words.language];
  const refuse = (why: string): Refusal => ({ kind: "refuse", why });
  const refusals = lines.flatMap(({ right }) => (right.kind === "refuse" ? right.why : []));
  if (refusals.length === lines.length) return refuse(words.join(...new Set(refusals)));
  if (!LIST_ACTIONS.some((offered) => offered === action)) {
    const commands = LIST_ACTIONS.map((offered) => words.card.command[offered](list.code));
    return refuse(words.join(action === "edit" ? say.editOne : "", whatToType(words, decision, commands)));
  }
  if (action === "leaveOut" && !values) {
    const theirs = lines.filter(({ wait, right }) => !wait.verdict && right.kind !== "refuse");
    if (theirs.length === 0)
      return refuse(words.join(...new Set(refusals)) || words.click.closed(drawCard(list, words).title));
    return {
      kind: "form",
      form: leaveOutForm(
        words,
        list,
        theirs.map(({ wait }) => wait),
      ),
    };
  }

  const numbers = list.waits.map(({ line }) => Number(line));
  const left = action === "leaveOut" ? readLineNumbers(values?.except ?? "", numbers) : new Set<number>();
  if (!left) return refuse(say.badNumbers(numbersOf(list.waits, words)));
  const reason = action === "deny" ? (values?.reason ?? "").trim() : leftOut;
  // "deny CODE 3" and "deny CODE except 3" are not meant for all of them.
  if (action === "deny" && (EXCEPT.test(reason) || readLineNumbers(reason, numbers)))
    return refuse(say.denySome(composer.spell(words.card.command.leaveOut(list.code))));

  const moveFor = (wait: Wait, right: Right): Move => {
    if (right.kind === "refuse") return right;
    if (action === "deny" || left.has(Number(wait.line))) return denial(words, right.approver, reason);
    if (right.approver) return { kind: "vote" };
    return refuse(words.click.notYourOwn(approversOf(wait.terms, wait.requester.name, words)));
  };
  return { kind: "moves", moves: new Map(lines.map(({ wait, right }) => [wait.id, moveFor(wait, right)])) };
}

function leaveOutForm(words: Wording, list: Shown, waits: readonly Wait[]): Form {
  const { form, button } = LIST_WORDING[words.language];
  const options = waits.map(({ line, summary }) => ({
    value: `${line}`,
    label: `${line}. ${oneLine(summary)}`,
  }));
  const choice = options.length <= MOST_OPTIONS && { options, multiple: true };
  return {
    ...{ approvalId: list.id, action: "leaveOut", title: button.leaveOut, intro: form.intro },
    ...{ submit: form.submit, cancel: words.form.cancel },
    fields: [{ name: "except", label: form.field, value: "", optional: false, ...choice }],
  };
}
