import type { Card, CardLine } from "../channel-api/card.ts";
import { approversOf } from "../gate/judge.ts";
import type { Json } from "../json/json.ts";
import { isMidway, type Wait } from "../store/records/wait.ts";
import { oneLine, visible } from "../text/visible.ts";
import { LIST_WORDING } from "../text/wording/lists.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import type { Wording } from "../text/wording/wording.ts";
import { cardKindOf } from "./kinds/index.ts";
import { underWayNote } from "./under-way.ts";

/** The wording for a wait that is not all there is to its request, and so cannot say that nothing was changed. */
export function amongOthers(words: Wording): Wording {
  return { ...words, card: { ...words.card, ...LIST_WORDING[words.language].status } };
}

export function cardOf(wait: Wait, given: Wording): Card {
  const words = isMidway(wait) ? amongOthers(given) : given;
  const { card, time } = words;
  const { code, verdict, decidedBy, decidedAt, expiresAt } = wait;
  const drawing = cardKindOf(wait);
  if ("draw" in drawing) return drawing.draw(wait, words);
  const { actions, status } = drawing;
  const who = approversOf(wait.terms, wait.requester.name, words);
  const at = time((verdict === "expired" ? expiresAt : decidedAt) ?? new Date());
  const standing =
    verdict === "expired" ? card.expiredAt(at) : status(wait, { who, by: decidedBy?.name ?? "", at }, words);
  return {
    kind: wait.kind === "unknown" ? "unknown" : "approval",
    approvalId: wait.id,
    code,
    title: card.title[(verdict ?? wait.kind) as keyof typeof card.title],
    summary: visible(wait.summary),
    args: Object.entries(wait.args).map(([name, value]) => ({
      label: oneLine(name),
      value: visible(showValue(value ?? null)),
    })),
    facts: factsOf(wait, words).map(({ label, value }) => ({ label: oneLine(label), value: oneLine(value) })),
    status: oneLine(words.join(standing, underWayNote(wait, words))),
    buttons: (verdict ? [] : actions).map((action) => ({
      action,
      label: card.button[action],
      command: card.command[action](code),
    })),
  };
}

function factsOf(wait: Wait, { card, time, language }: Wording): CardLine[] {
  const { name, trigger } = wait.requester;
  const { terms, votes, editors, expiresAt, verdict } = wait;
  const counted = wait.kind === "approval" && (terms.rule !== null || terms.quorum > 1);
  const voters = votes.map(({ user }) => user.name);
  const lines: [label: string, value: string | null | false][] = [
    [card.askedBy, trigger ? TRIGGER_WORDING[language].askedBy(trigger, name) : name],
    [card.editedBy, editors.length > 0 && card.allOf(editors.map(({ name }) => name))],
    [card.tool, wait.tool],
    [card.rule, terms.rule],
    [card.votes, counted && card.tally(voters.length, terms.quorum, card.allOf(voters))],
    [card.expires, !verdict && expiresAt && time(expiresAt)],
    [card.code, wait.code],
  ];
  return [...wait.facts, ...lines.flatMap(([label, value]) => (value ? { label, value } : []))];
}

/** Text is shown bare, unless that would hide that it is empty or padded. */
function showValue(value: Json): string {
  const bare = typeof value === "string" && value !== "" && value === value.trim();
  return bare ? value : JSON.stringify(value, null, 2);
}
