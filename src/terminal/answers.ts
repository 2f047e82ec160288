import { type Card, type CardAction, type CardButton, CHOICES } from "../channel-api/card.ts";
import { TERMINAL_WORDING } from "../text/wording/terminal.ts";
import type { Wording } from "../text/wording/wording.ts";

const YES = /^(y|yes|approve|happened|是|批准|同意|已生效)$/i;
const NO = /^(n|no|deny|否|拒绝|未生效)$/i;
const KEYS: Partial<Record<CardAction, RegExp>> = {
  ...{ approve: YES, happened: YES, deny: NO, notHappened: NO },
  edit: /^(e|edit|修改)$/i,
  leaveOut: /^(s|some|排除)$/i,
};

/** `key` picks it, as its label does. There is none where a number could mean two choices. */
type Choice = CardButton & { key: string | null };

export function choicesOf({ buttons }: Card): Choice[] {
  const choices = buttons.filter(({ action }) => CHOICES.some((choice) => choice === action));
  const numbered = !choices.some(({ label }) => /^\d$/.test(label.trim()));
  return choices.map((button, index) => ({ ...button, key: numbered ? String(index + 1) : null }));
}

export function promptFor(card: Card, { terminal, language }: Wording): string {
  const say = TERMINAL_WORDING[language];
  const has = (wanted: CardAction): boolean => card.buttons.some(({ action }) => action === wanted);
  if (has("choice1")) return say.choose;
  if (has("answer")) return say.fillIn(card.code);
  if (has("happened")) return terminal.inquire(card.code);
  return has("leaveOut") ? say.askAll(card.code, true) : terminal.ask(card.code);
}

/** The button that a line at a card's prompt presses, if any. */
export function actionFor(card: Card, line: string): CardAction | undefined {
  const choices = choicesOf(card);
  const typed = line.normalize("NFKC").toLowerCase();
  const named = card.buttons.find(({ label }) => label.normalize("NFKC").toLowerCase() === typed);
  if (choices.length > 0) return (named ?? choices.find(({ key }) => key === typed))?.action;
  const keyed = card.buttons.find(({ action }) => (action === "answer" ? YES : KEYS[action])?.test(typed));
  return (named ?? keyed)?.action;
}
