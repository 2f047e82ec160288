import type { Card, CardLine } from "../channel-api/card.ts";
import { grouped } from "../runtime/grouped.ts";
import type { ShownWaits, WriteOutcome } from "../store/lists.ts";
import type { Wait } from "../store/records/wait.ts";
import { oneLine, visible } from "../text/visible.ts";
import { LIST_WORDING } from "../text/wording/lists.ts";
import type { Wording } from "../text/wording/wording.ts";
import { amongOthers, cardOf } from "./draw-card.ts";

export const LIST_ACTIONS = ["approve", "leaveOut", "deny"] as const;

/** Text with one of these is quoted, so that it cannot pass for further parts of its line. */
const LIKE_A_BAR = /^"|[|¦ǀ‖∣⏐│┃❘｜￨丨]/;

type Outcomes = ReadonlyMap<string, WriteOutcome>;

/** The card for one wait or several. With `outcomes`, it also says what became of the approved writes. */
export function drawCard(shown: ShownWaits, words: Wording, outcomes: Outcomes = new Map()): Card {
  const say = LIST_WORDING[words.language];
  const { id: approvalId, code, waits } = shown;
  const drawn = (wait: Wait): Card => {
    const card = cardOf(wait, waits.length > 1 ? amongOthers(words) : words);
    const outcome = outcomes.get(wait.id);
    return {
      ...card,
      status: words.join(card.status, outcome ? say.copy.outcome(say.outcome[outcome]) : ""),
    };
  };
  if (waits.length === 1) return drawn(waits[0]);

  // The deadline is left to the end, since a line that is settled has none.
  const lines = waits.map((wait) => {
    const { summary, status, facts } = drawn({ ...wait, expiresAt: wait.verdict ? wait.expiresAt : null });
    return { wait, summary, status, facts: facts.slice(0, -1) };
  });
  const isShared = (fact: CardLine): boolean =>
    lines.every(({ facts }) =>
      facts.some(({ label, value }) => label === fact.label && value === fact.value),
    );
  const open = waits.filter(({ verdict }) => !verdict);
  const deadlines = told(open, ({ expiresAt }) => (expiresAt ? words.time(expiresAt) : ""), words, "; ");

  return {
    kind: "list",
    approvalId,
    code,
    title: titleOf(waits, words),
    summary: say.summary(waits.length),
    args: lines.map(({ wait, summary, facts }) => {
      const own = facts
        .filter((fact) => !isShared(fact))
        .map(({ label, value }) => `${part(label)}: ${part(value)}`);
      const change = {
        summary: oneLine(summary),
        details: [visible(JSON.stringify(wait.args)), ...own, wait.code].join(" | "),
        state: stateOf(wait, words, outcomes.get(wait.id)),
      };
      const value = [part(change.summary), change.details, change.state].join(" | ");
      return { label: `${wait.line}`, value, change };
    }),
    facts: [
      ...(lines[0]?.facts.filter(isShared) ?? []),
      ...(deadlines ? [{ label: words.card.expires, value: deadlines }] : []),
      ...(open.length > 0 ? [say.oneAlone] : []),
      { label: words.card.code, value: code },
    ],
    status: told(waits, (wait) => lines[waits.indexOf(wait)]?.status ?? "", words, "\n"),
    buttons: (open.length > 0 ? LIST_ACTIONS : []).map((action) => ({
      action,
      label: say.button[action],
      command: words.card.command[action](code),
    })),
  };
}

export function numbersOf(waits: readonly Wait[], { language }: Wording): string {
  return LIST_WORDING[language].numbers(waits.map(({ line }) => Number(line)));
}

/** In a word, as a card's title has it. */
export function stateOf(wait: Wait, { card, language }: Wording, outcome?: WriteOutcome): string {
  const say = LIST_WORDING[language];
  if (!wait.verdict) return say.waiting;
  const state = wait.leftOut ? say.leftOut : card.title[wait.verdict as keyof typeof card.title];
  return outcome ? `${state} (${say.outcome[outcome]})` : state;
}

/** Says each thing once, with the numbers that it holds for unless it holds for all. */
function told(
  waits: readonly Wait[],
  textOf: (wait: Wait) => string,
  words: Wording,
  between: string,
): string {
  const groups = [...grouped(waits, textOf)];
  const { about } = LIST_WORDING[words.language];
  return groups
    .map(([text, some]) => (groups.length === 1 ? text : about(numbersOf(some, words), text)))
    .join(between);
}

function titleOf(waits: ShownWaits["waits"], { card, language }: Wording): string {
  const verdicts = new Set(waits.map(({ verdict }) => verdict));
  if (verdicts.has(null)) return card.title.approval;
  if (verdicts.size === 1) return card.title[waits[0].verdict as keyof typeof card.title];
  return LIST_WORDING[language].title[verdicts.has("approved") ? "partly" : "none"];
}

function part(line: string): string {
  return LIKE_A_BAR.test(line) ? JSON.stringify(line) : line;
}
