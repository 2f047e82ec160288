import type { Card, CardAction } from "./card.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Verdict } from "./run.ts";
import type { User } from "./user.ts";
import type { Wording } from "./wording/wording.ts";

export interface Approval {
  id: string;
  code: string;
  channel: string;
  conversationId: string;
  requester: User;
  tool: string;
  args: JsonObject;
  summary: string;
  expiresAt: Date;
  verdict: Verdict | null;
  decidedBy: User | null;
  decidedAt: Date | null;
  reason: string | null;
}

// No I, L, O, 0 or 1, which read alike. The mix of letters and digits keeps a code from being a word.
const LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ";
const DIGITS = "23456789";
const CODE_SHAPE = [LETTERS, DIGITS, LETTERS, LETTERS, DIGITS, LETTERS];

const TYPED_ACTIONS: Record<string, CardAction> = {
  approve: "approve",
  批准: "approve",
  deny: "deny",
  拒绝: "deny",
};
const TYPED_DECISION = /^\/?(approve|deny|批准|拒绝)[\s:]*`?([a-z]\d[a-z]{2}\d[a-z])`?[.!。]?$/;

export function newCode(randomBelow: (limit: number) => number): string {
  return CODE_SHAPE.map((symbols) => symbols[randomBelow(symbols.length)]).join("");
}

/** Reads a message that is nothing but `approve CODE` or `deny CODE`. */
export function parseDecision(text: string): { action: CardAction; code: string } | null {
  const [, word = "", code] = TYPED_DECISION.exec(text.normalize("NFKC").trim().toLowerCase()) ?? [];
  const action = TYPED_ACTIONS[word];
  return action && code ? { action, code: code.toUpperCase() } : null;
}

export function cardOf(approval: Approval, words: Wording): Card {
  const { card } = words;
  const open = approval.verdict === null;
  return {
    approvalId: approval.id,
    code: approval.code,
    title: card.title[approval.verdict ?? "pending"],
    summary: approval.summary,
    args: Object.entries(approval.args).map(([label, value]) => ({ label, value: showValue(value ?? null) })),
    facts: [
      { label: card.askedBy, value: approval.requester.name },
      { label: card.tool, value: approval.tool },
      ...(open ? [{ label: card.expires, value: words.time(approval.expiresAt) }] : []),
      { label: card.code, value: approval.code },
    ],
    status: statusOf(approval, words),
    buttons: open ? (["approve", "deny"] as const).map((action) => ({ action, label: card[action] })) : [],
  };
}

function statusOf(approval: Approval, { card, time }: Wording): string {
  const by = approval.decidedBy?.name ?? "";
  const at = time(approval.decidedAt ?? approval.expiresAt);
  switch (approval.verdict) {
    case null:
      return card.waitingFor(approval.requester.name);
    case "approved":
      return card.approvedBy(by, at);
    case "denied":
      return card.deniedBy(by, at);
    case "expired":
      return card.expiredAt(time(approval.expiresAt));
    case "voided":
      return card.voided(approval.reason ?? "");
  }
}

/** Text is shown bare, unless that would hide that it is empty or padded. */
function showValue(value: Json): string {
  const bare = typeof value === "string" && value !== "" && value === value.trim();
  return bare ? value : JSON.stringify(value, null, 2);
}
