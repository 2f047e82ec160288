import type { Form } from "../channel-api/card.ts";
import { EXCEPT } from "../channel-api/typed-decision.ts";
import { approversOf, type Refusal } from "../gate/judge.ts";
import { grouped } from "../runtime/grouped.ts";
import type { ShownWaits } from "../store/lists.ts";
import type { Wait } from "../store/records/wait.ts";
import { AS_TYPED } from "../text/composer.ts";
import { readLineNumbers } from "../text/line-numbers.ts";
import { oneLine } from "../text/visible.ts";
import { LIST_WORDING } from "../text/wording/lists.ts";
import type { Wording } from "../text/wording/wording.ts";
import { type Decision, type Right, rightTo, type Uncounted, type Weighed, whatToType } from "./decision.ts";
import { drawCard, LIST_ACTIONS, numbersOf, stateOf } from "./draw-list.ts";
import type { DecisionNeeds, Move } from "./kind.ts";
import { denial } from "./kinds/approval.ts";

// What a click on a list means for each of its lines, and how the clicker is told.

/** What a form can offer. A longer list takes its numbers in a plain box. */
const MOST_OPTIONS = 100;

export async function weighList(
  needs: DecisionNeeds,
  list: ShownWaits,
  decision: Decision,
): Promise<Weighed> {
  const { words } = needs;
  const people = needs.people.remembering();
  const lines = await Promise.all(
    list.waits.map(async (wait) => ({ wait, right: await rightTo({ people, words }, wait, decision.user) })),
  );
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
    const theirs = lines.flatMap(({ wait, right }) => (wait.verdict || right.kind === "refuse" ? [] : wait));
    if (theirs.length === 0)
      return refuse(words.join(...new Set(refusals)) || words.click.closed(drawCard(list, words).title));
    const howToType = ([command = ""]: readonly string[]): string => say.howToLeaveOut(command);
    return { kind: "form", form: leaveOutForm(words, list, theirs), howToType };
  }

  const numbers = list.waits.map(({ line }) => Number(line));
  const left = action === "leaveOut" ? readLineNumbers(values?.except ?? "", numbers) : new Set<number>();
  if (!left) return refuse(say.badNumbers(numbersOf(list.waits, words)));
  const reason = (values?.reason ?? "").trim();
  // "deny CODE 3" and "deny CODE except 3" are not meant for all of them.
  if (action === "deny" && (EXCEPT.test(reason) || readLineNumbers(reason, numbers)))
    return refuse(say.denySome(composer.spell(words.card.command.leaveOut(list.code))));

  const moveFor = (wait: Wait, right: Right): Move => {
    if (right.kind === "refuse") return right;
    if (action === "deny") return denial(words, right.approver, reason);
    if (left.has(Number(wait.line))) return denial(words, right.approver, leftOut, { leftOut: true });
    if (right.approver) return { kind: "vote" };
    return refuse(words.click.notYourOwn(approversOf(wait.terms, wait.requester.name, words)));
  };
  return { kind: "moves", moves: lines.map(({ wait, right }) => moveFor(wait, right)) };
}

export function alreadySettled(words: Wording, wait: Wait): string {
  const say = LIST_WORDING[words.language].click;
  return wait.verdict === "edited" ? say.edited : say.already(stateOf(wait, words));
}

export function tellCounted(words: Wording, counted: readonly Wait[]): string {
  const say = LIST_WORDING[words.language].click;
  const groups = [...grouped(counted, (wait) => (wait.verdict ? stateOf(wait, words) : say.recorded))];
  return words.join(...groups.map(([what, some]) => say.done(what, numbersOf(some, words))));
}

/** A reason that holds for all `shown` waits needs no numbers. */
export function tellUncounted(words: Wording, uncounted: readonly Uncounted[], shown: number): string {
  const say = LIST_WORDING[words.language].click;
  const reasons = [...grouped(uncounted, ({ why }) => why)].map(([why, some]) => {
    const waits = some.map(({ wait }) => wait);
    return waits.length === shown ? why : say.notCounted(numbersOf(waits, words), why);
  });
  return words.join(...reasons);
}

function leaveOutForm(words: Wording, list: ShownWaits, waits: readonly Wait[]): Form {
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
