import type { Card } from "../../channel-api/card.ts";

/** What a schedule or a trigger gives its run. Its text is nobody's message, so it decides and commands nothing. */
export type Unasked = {
  /** If the run finds nothing, it posts nothing. */
  quiet?: boolean;
  /** An operator wrote its text in the config, so it may be a control command. */
  mayControl?: boolean;
  /** A workflow's inputs, by name. */
  input?: Record<string, string>;
  /** Says why the run began. It goes before the run's first message. */
  heading?: { kind: "card"; id: string; menu: Card };
};
