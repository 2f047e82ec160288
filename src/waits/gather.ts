import { grouped } from "../runtime/grouped.ts";
import { listIdOf, type ShownWaits } from "../store/lists.ts";
import type { Direct, Outgoing } from "../store/outbox.ts";
import { lineOf, type Run } from "../store/records/run.ts";
import type { RunChanges } from "../store/runs.ts";

/**
 * Makes one card of the approvals that a commit opens, and one copy for each approver, of those that were meant for
 * them. A call keeps its number on every card and receipt of its turn.
 */
export function gatherCards(run: Run, changes: RunChanges): RunChanges {
  const opened = changes.waits.filter(({ kind }) => kind === "approval");
  if (opened.length < 2) return changes;
  const turn = run.calls.filter((call) => call.turn === run.calls.at(-1)?.turn);
  let last = Math.max(0, ...turn.map((call) => lineOf(call) ?? 0));
  for (const wait of opened) {
    const call = turn.find(({ id }) => id === wait.callId);
    wait.line = (call && lineOf(call)) ?? ++last;
  }
  const all = opened.toSorted((a, b) => Number(a.line) - Number(b.line)) as ShownWaits["waits"];
  const listId = listIdOf(all);
  for (const wait of all) wait.listId = listId;

  const lists = new Map<string, ShownWaits["waits"]>();
  const isFor = (message: Outgoing, id: string): boolean => message.kind === "card" && message.waitId === id;
  const isGathered = (message: Outgoing): boolean => all.some(({ id }) => isFor(message, id));
  const cardFor = (messages: readonly Outgoing[]): Direct["message"] => {
    const shown = all.filter(({ id }) =>
      messages.some((message) => isFor(message, id)),
    ) as ShownWaits["waits"];
    const card = { kind: "card", waitId: shown[0].id } as const;
    if (shown.length === 1) return card;
    lists.set(listIdOf(shown), shown);
    return { ...card, listId: listIdOf(shown) };
  };

  const copies = changes.direct.filter(({ message }) => isGathered(message));
  const direct = [...grouped(copies, ({ recipient }) => recipient.id).values()].map(
    (theirs): Direct => ({ ...theirs[0], message: cardFor(theirs.map(({ message }) => message)) }),
  );
  const place = changes.outgoing.findLast(isGathered);
  const outgoing = changes.outgoing.flatMap((message) => {
    if (message === place) return cardFor(changes.outgoing);
    return isGathered(message) ? [] : message;
  });
  return {
    ...changes,
    outgoing,
    direct: [...changes.direct.filter((each) => !copies.includes(each)), ...direct],
    lists: [...lists.values()],
  };
}
