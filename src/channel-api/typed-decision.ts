import { asJson, isJsonObject } from "../json/json.ts";
import type { CardAction } from "./card.ts";

export interface TypedDecision {
  action: CardAction;
  code: string;
  values?: Record<string, string>;
}

/** The key in `values` of an answer that was typed, and so is not yet split into fields. No field has this name. */
export const TYPED_ANSWER = "*";

const ACTIONS: Record<string, CardAction> = {
  approve: "approve",
  批准: "approve",
  同意: "approve",
  通过: "approve",
  驳回: "deny",
  deny: "deny",
  拒绝: "deny",
  cancel: "deny",
  取消: "deny",
  answer: "answer",
  回答: "answer",
  edit: "edit",
  修改: "edit",
  happened: "happened",
  已生效: "happened",
  "not-happened": "notHappened",
  "not happened": "notHappened",
  未生效: "notHappened",
};
const SYMBOL = "[a-z0-9ａ-ｚ０-９]";
const HEAD = new RegExp(
  `^[/／]?(${Object.keys(ACTIONS).join("|")})[\\s:：]*\`?(${SYMBOL}{6})(?!${SYMBOL})\`?[\\s:：,，]*`,
  "iu",
);
const CODE = /^[A-Z]\d[A-Z]{2}\d[A-Z]$/;
/** How the lines to leave out are introduced. */
export const EXCEPT = /^(?:(?:all[\s,]+)?except\b(?:\s+for\b)?|(?:全部)?[\s，]*(?:除了|除去|排除))[\s:：]*/iu;
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME})\s*[=＝][ \t]*(?:"([^"]*)"|“([^”]*)”|(.*?))(?:[\s,，]+(?=${NAME}\s*[=＝])|\s*$)`,
  "gsuy",
);

/** Reads `approve CODE [except 3, 7]`, `deny CODE [reason]`, `edit CODE name=value …`, `answer CODE …` and the answers to an inquiry. */
export function parseDecision(message: string): TypedDecision | null {
  const text = message.trim();
  const [head = "", word = "", typedCode = ""] = HEAD.exec(text) ?? [];
  const action = ACTIONS[word.toLowerCase()];
  const code = readCode(typedCode);
  if (!action || !code) return null;
  const rest = text.slice(head.length).replace(/^[.!。！]$/, "");
  if (rest === "") return { action, code };
  if (action === "deny") return { action, code, values: { reason: rest } };
  if (action === "approve" && EXCEPT.test(rest)) {
    const except = rest.replace(EXCEPT, "");
    return { action: "leaveOut", code, ...(except && { values: { except } }) };
  }
  // "approve CODE if it is under 500" is no decision.
  if (action !== "edit" && action !== "answer") return null;

  // A form that was kept is written as JSON, which holds any name and value.
  const form = asJson(rest);
  if (isJsonObject(form) && Object.values(form).every((value) => typeof value === "string"))
    return { action, code, values: form as Record<string, string> };
  if (action === "answer") return { action, code, values: { [TYPED_ANSWER]: rest } };
  const pairs = [...rest.matchAll(ASSIGNMENT)].map(([, name, ...forms]) => [
    name,
    forms.find((form) => form !== undefined),
  ]);
  return pairs.length > 0 ? { action, code, values: Object.fromEntries(pairs) } : { action, code };
}

export function readCode(text: string): string | null {
  const code = text.normalize("NFKC").trim().toUpperCase();
  return CODE.test(code) ? code : null;
}
