export const CARD_ACTIONS = ["approve", "deny"] as const;

export type CardAction = (typeof CARD_ACTIONS)[number];

export type CardLine = { label: string; value: string };

/**
 * An approval as people see it, already in the bot's language. Every string is plain text:
 * a channel shows it character for character, and never cuts it.
 */
export type Card = {
  /** Opaque. A click hands it back. */
  approvalId: string;
  /** What to type where there are no buttons, as in `approve K7Q2MX`. */
  code: string;
  title: string;
  /** The change in the tool's own words. */
  summary: string;
  /** The exact arguments. A value may be very long, and may span lines. */
  args: CardLine[];
  /** Short lines on who asks, for which tool, and until when. */
  facts: CardLine[];
  /** Whom it waits for, or how it ended and who decided. */
  status: string;
  /** Empty once the approval is settled. */
  buttons: { action: CardAction; label: string }[];
};
