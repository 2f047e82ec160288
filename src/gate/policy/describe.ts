import { LISTING_WORDING } from "../../text/wording/listing.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { ListedRule } from "../../tools/listing-shape.ts";
import { type Cap, REQUESTER, type Rule } from "./config.ts";
import { covers, defaultRuling, type Governed, governs, rulingOn, type SoundRuling } from "./rules.ts";

/** The rules that a tool's calls can meet: those with a condition, up to the first that has none. */
export function rulesOver(
  rules: readonly Rule[],
  tool: Governed,
  words: Wording,
): { conditions: ListedRule[]; rule: ListedRule } {
  const conditions: ListedRule[] = [];
  for (const [index, rule] of rules.entries()) {
    if (!governs(rule, tool)) continue;
    const which = { number: index + 1, name: rule.name ?? null, when: conditionOf(rule) };
    const decision = decisionOf(rulingOn(rule, index, tool), which, conditions.length > 0, words);
    if (!which.when) return { conditions, rule: decision };
    conditions.push(decision);
  }
  const none = { number: null, name: null, when: null };
  return { conditions, rule: decisionOf(defaultRuling(tool.effect), none, conditions.length > 0, words) };
}

function conditionOf({ trigger, when }: Rule): string | null {
  return [trigger && `trigger: ${trigger.join(", ")}`, when?.source].filter(Boolean).join("; ") || null;
}

function decisionOf(
  ruling: SoundRuling,
  which: Pick<ListedRule, "number" | "name" | "when">,
  follows: boolean,
  { language, card }: Wording,
): ListedRule {
  const say = LISTING_WORDING[language];
  const { approvers = [], quorum = 0 } = ruling.kind === "ask" ? ruling.terms : {};
  const who = card.anyOf(approvers.map((name) => (name === REQUESTER ? say.requester : name)));
  const does = ruling.kind === "ask" ? say.ask(who, quorum) : say[ruling.kind];
  const cited = which.number ? say.byRule(does, which.number, which.name) : does;
  const text = which.when
    ? say.when(which.when.replace(/\s+/g, " ").trim(), cited)
    : follows
      ? say.otherwise(cited)
      : cited;
  return { ...which, action: ruling.kind, approvers: [...approvers], quorum, text };
}

/** Each cap on a tool, as in "3 writes in 1 day, for each person". */
export function describeCaps(caps: readonly Cap[], { name, effect }: Governed, words: Wording): string[] {
  return caps
    .filter(({ tool }) => effect === "write" && covers(tool, name))
    .map((cap) => LISTING_WORDING[words.language].cap(cap, words.duration(cap.per)));
}
