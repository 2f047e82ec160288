/** A question's buttons, in order. One with more choices than these offers a form. */
export const CHOICES = ["choice1", "choice2", "choice3", "choice4", "choice5"] as const;

/**
 * `edit`, `denyWithReason`, `leaveOut` and `answer` ask for a form. `happened` and `notHappened` settle an unknown
 * outcome. On a card that lists several changes, `approve` and `deny` are for all of them.
 * Later releases may add actions, so a channel hands back any that it does not know.
 */
export const CARD_ACTIONS = [
  ...(["approve", "deny", "edit", "denyWithReason", "leaveOut"] as const),
  ...(["happened", "notHappened"] as const),
  ...(["answer", ...CHOICES] as const),
] as const;

export type CardAction = (typeof CARD_ACTIONS)[number];

export type CardLine = {
  label: string;
  value: string;
  /** On a list, the three parts of `value`, for a channel that lays them out. */
  change?: { summary: string; details: string; state: string };
};

/**
 * One wait or several as people see them, already in the bot's language. Every string is plain text:
 * a channel shows it character for character, and never cuts it.
 */
export type Card = {
  /** `unknown` asks whether a write happened. A card without a kind is an approval. */
  kind?: "approval" | "list" | "question" | "unknown";
  /** A question that is answered by signing in. Its `answer` takes no words, and asks for a new link. */
  signIn?: boolean;
  /** Opaque. A click hands it back. */
  approvalId: string;
  /** What to type where there are no buttons, as in `approve K7Q2MX`. */
  code: string;
  title: string;
  /** The change in the tool's own words. */
  summary: string;
  /** The exact arguments, or one line for each of several changes. A value may be very long, and may span lines. */
  args: CardLine[];
  /** One line each: what code looked up, who asks, the tool, the rule, the votes and the deadline. */
  facts: CardLine[];
  /** Leads to the conversation, from a copy that was posted elsewhere. Its channel made the address. */
  link?: { label: string; url: string };
  /** Whom it waits for, or how it ended and who decided. On a list, a line for each group that stands alike. */
  status: string;
  /** Empty once the approval is settled. */
  buttons: CardButton[];
};

export type CardButton = {
  action: CardAction;
  label: string;
  /** What to type instead, such as `edit K7Q2MX name=value`. */
  command: string;
};

/** Submitting it is a click with its `action`, and with its fields as `values`. All text is plain. */
export type Form = {
  approvalId: string;
  action: "edit" | "deny" | "leaveOut" | "answer";
  title: string;
  intro: string;
  submit: string;
  cancel: string;
  fields: FormField[];
};

export type FormField = {
  name: string;
  label: string;
  value: string;
  optional: boolean;
  /** Up to 100 to pick from. Their values are short and hold no comma, and can be typed into a plain box too. */
  options?: { value: string; label: string }[];
  /** Any number of its options may be picked. Its value is theirs, joined by commas. */
  multiple?: boolean;
};
