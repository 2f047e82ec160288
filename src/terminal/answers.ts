import type { Card, CardAction } from "../channel-api/card.ts";
import type { Click } from "../channel-api/channel.ts";
import { EXCEPT, parseDecision, TYPED_ANSWER } from "../channel-api/typed-decision.ts";
import { isNeverMind } from "../text/intent.ts";
import { SIGN_IN_WORDING } from "../text/wording/sign-in.ts";
import { TERMINAL_WORDING } from "../text/wording/terminal.ts";
import type { Wording } from "../text/wording/wording.ts";

/** `elsewhere` if it is from an earlier sitting, whose conversation the next message will not reach. */
export type OpenCard = Card & { elsewhere?: boolean };

export type Press = Pick<Click, "action" | "values">;

const YES = /^(y|yes|approve( all)?|happened|是|(全部)?批准|同意|已生效)$/i;
const NO = /^(n|no|deny( all)?|否|(全部)?拒绝|未生效)$/i;
const KEYS: Partial<Record<CardAction, RegExp>> = {
  ...{ approve: YES, happened: YES, deny: NO, notHappened: NO },
  edit: /^(e|edit|修改)$/i,
  answer: /^r$/i,
};

export function promptFor(card: Card, { terminal, language }: Wording): string {
  const say = TERMINAL_WORDING[language];
  if (card.signIn) return SIGN_IN_WORDING[language].atPrompt;
  if (card.kind === "question") return say.answer(card.code);
  if (card.kind === "list") return say.askAll(card.code);
  return card.kind === "unknown" ? terminal.inquire(card.code) : terminal.ask(card.code);
}

/** What a line at a card's prompt presses. Any other line is a message, which may answer a question too. */
export function pressFor(card: OpenCard, line: string): Press | undefined {
  if (card.kind === "question" && !card.signIn) {
    const isAnswer = card.elsewhere && /^[^/]/.test(line) && !parseDecision(line);
    if (!isAnswer) return undefined;
    return isNeverMind(line) ? { action: "deny" } : { action: "answer", values: { [TYPED_ANSWER]: line } };
  }
  if (card.kind === "list" && EXCEPT.test(line))
    return { action: "leaveOut", values: { except: line.replace(EXCEPT, "") } };
  const button = card.buttons.find(({ action }) => KEYS[action]?.test(line));
  return button && { action: button.action };
}

/** What to type later for a yes, and for a no. */
export function commandsFor({ buttons: [first, ...more] }: Card): string[] {
  const no = more.find(({ action }) => KEYS[action] === NO);
  return [first, no].flatMap((button) => button?.command ?? []);
}
