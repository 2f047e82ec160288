import type { Card, CardAction, Form } from "../channel-api/card.ts";
import type { Click } from "../channel-api/channel.ts";
import type { Authority, Refusal } from "../gate/judge.ts";
import type { JsonObject } from "../json/json.ts";
import type { Limits } from "../runtime/limits.ts";
import type { Db } from "../store/database.ts";
import type { Store } from "../store/queue.ts";
import type { Outcome } from "../store/records/run.ts";
import type { Wait } from "../store/records/wait.ts";
import type { Settlement } from "../store/waits.ts";
import type { Redact } from "../text/secrets.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { Registry } from "../tools/registry.ts";

/** What deciding a wait takes. `conceal` hides secrets and personal numbers. */
export type DecisionNeeds = Authority & { store: Store; registry: Registry; limits: Limits; conceal: Redact };

/** A click by someone who may act on the card. `approver` is false if they only asked for it. */
export type Choice = Omit<Click, "approvalId"> & { approver: boolean };

/** What a click does to one wait. */
export type Move =
  Refusal | { kind: "vote" } | ({ kind: "settle"; alongside?(tx: Db): Promise<void> } & Settlement);

/** Where there are no forms, `howToType` words the command that does the same. */
export type FormRequest = { kind: "form"; form: Form; howToType?(commands: readonly string[]): string };

/** What a click asks for. */
export type Intent = Move | FormRequest;

/** What a run does with a call whose wait has ended. A `notice` is given the call's summary, and returns Markdown. */
export type Resumption =
  | { kind: "go_on" }
  /** The tool is run again from its start, with the answers so far. */
  | { kind: "replay" }
  | { kind: "check_again"; args: JsonObject }
  | { kind: "cancel"; why: string }
  | { kind: "settle"; outcome: Outcome; notice?(summary: string): string };

/** Whom a call waits for, or how that ended. `who` may decide it, and `by` did so `at` that time. */
export type Status = (wait: Wait, told: { who: string; by: string; at: string }, words: Wording) => string;

/** A card shows its call, with a status and a button for each action, or else draws itself. */
type Drawing =
  | { actions: readonly (keyof Wording["card"]["button"])[]; status: Status }
  | { actions: readonly CardAction[]; draw(wait: Wait, words: Wording): Card };

export type WaitCard = Drawing & {
  /** The actions that only an approver may take. Whoever asked may take the others. */
  reserved: readonly CardAction[];
  /** Admins count as approvers. */
  adminsToo?: boolean;
  /** Its `kind` in the audit record. */
  auditedAs: string;
  intent(needs: DecisionNeeds, wait: Wait, choice: Choice, card: Card): Promise<Intent> | Intent;
};

/** All that one kind of wait has to itself. Storing, deciding, expiry, reminders, lists and redrawing are shared. */
export interface WaitKind {
  /** Absent where something other than a click ends it. */
  card?: WaitCard;
  /** For the model, on a run that still waits. */
  describe(summary: string): string;
  /** `status` gives its card's, as Markdown. */
  resume(wait: Wait, words: Wording, status: () => string): Resumption;
}
