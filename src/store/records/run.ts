import type { User } from "../../channel-api/user.ts";
import type { JsonObject } from "../../json/json.ts";
import type { ModelCall } from "../../model/model.ts";
import type { DeliveryTrouble } from "../../runtime/obstacle.ts";
import type { Workflow } from "../../skills/skill.ts";
import { USE_SKILL } from "../../tools/own-names.ts";
import type { Prerequisite } from "../../tools/prerequisite.ts";
import type { Account } from "../../tools/sign-in.ts";
import type { Effect, ToolOutput } from "../../tools/tool.ts";
import type { runs, writes } from "../schema.ts";
import type { Attached } from "./content.ts";
import type { Dialogue, Midway } from "./dialogue.ts";
import type { Ungrounded } from "./grounding.ts";
import type { StartedJob } from "./job.ts";
import type { Wait, WaitKindName } from "./wait.ts";

export type RunEnd =
  | "answered"
  /** A follow-up that was not meant for the bot. */
  | "silent"
  /** A limit stopped it. */
  | "handed_off"
  | "expired"
  | "failed"
  /** The message was over a limit, or its author is kept out. */
  | "refused"
  | "stopped"
  /** A decision or a control command, dealt with as it arrived. */
  | "control"
  /** `/new`: the model sees nothing from before it. */
  | "reset";

/** A run is `answered` only while none of its messages to the asker is in trouble. */
export type RunStatus = RunEnd | "working" | "waiting" | DeliveryTrouble;

export type FailureCode =
  | "not_allowed"
  | "bad_arguments"
  | "unavailable"
  | "timeout"
  | "tool_failed"
  | "limit"
  /** By the policy, a cap or a hold. */
  | "refused"
  | "repeated"
  | "denied"
  | "expired"
  | "voided"
  | "not_happened"
  | "unanswered"
  /** The model must first say whether it corrects a card that waits. */
  | "overlap"
  /** The model must first look again at values that it had from nowhere. */
  | "ungrounded"
  /** The card that was to be withdrawn had been decided. */
  | "too_late"
  | "stopped";

export type Failure = {
  kind: "failure";
  code: FailureCode;
  why: string;
  hint: string;
  /** A card or a notice has explained it in the chat. */
  told?: boolean;
  /** With this the call could go on. A settled call keeps none. */
  need?: Prerequisite;
};

/** The failure of a tool that stopped short, and did nothing. */
export type Shortfall = Failure & { need: Prerequisite };

export type Outcome =
  { kind: "success"; output: ToolOutput; job?: StartedJob; attached?: Attached } | Failure;

/** A call is `waiting` until its run has acted on the end of its latest wait. A sent write's fate is in its own row. */
export type CallState = "proposed" | "waiting" | "ready" | "settled";

export type PlannedAccount = Account & { service: string; grantId: string; shared: boolean };

/** A call that passed its checks: exactly what would run. */
export type Plan = {
  /** The skill that allowed it, which the run may since have left. */
  skill: string;
  tool: string;
  args: JsonObject;
  effect: Effect;
  /** May be sent again when its result is hidden. */
  repeatable: boolean;
  final: boolean;
  toolVersion: string;
  /** Its tool is one of the engine's own for stored content. */
  usesContent?: boolean;
  /** Its tool is `personal`. */
  personal?: boolean;
  /** The change in plain text. */
  summary: string;
  /** The tool that was called, where it handed over to `tool`, and what it has the card say. */
  via?: { tool: string; notes: { label: string; value: string }[] };
  /** Whose account it is made with, where its tool's source takes a sign-in. */
  account?: PlannedAccount;
  /** What its card is marked for. */
  ungrounded?: Ungrounded[];
  /** Who has changed the arguments. */
  editors?: User[];
  /** The call that someone said did not happen, and that this one tries again. */
  retryOf?: string;
  dialogue?: Dialogue;
};

/** What the chat has yet to be told of a call, in its turn's receipt. */
export type Notice =
  /** `markdown` is the message, if there is nothing else to report. */
  | { kind: "news"; markdown: string }
  /** It is worth a line, but no message of its own. */
  | { kind: "mention" };

export interface Call {
  id: string;
  turn: number;
  position: number;
  /** As the model or the workflow asked for it. */
  request: ModelCall;
  state: CallState;
  plan: Plan | null;
  /** How long its tool took. */
  ms?: number | null;
  /** Why a write gave no result. It is not stored with the call, but in the notice, the card and the audit record. */
  doubt?: string;
  /** What the model is told. */
  outcome: Outcome | null;
  notice?: Notice | null;
  /** Oldest first. Only the last can be open. */
  waits: Wait[];
  /** Set while it may have acted, and once it has reported. */
  write: Pick<typeof writes.$inferSelect, "state" | "attempts" | "result" | "midway"> | null;
}

export interface Turn {
  index: number;
  author: "model" | "workflow";
  content: string;
  vendor: JsonObject | null;
  inputTokens: number;
  outputTokens: number;
  /** A part of the input. */
  cachedTokens?: number | null;
  ms?: number | null;
}

/** A copy of the definition, so that editing the file changes no run that waits. */
export type StartedWorkflow = {
  definition: Workflow;
  input: Record<string, string>;
  /** The names of its skill's tools as it began. */
  tools?: string[];
  /** Turns before this one are not its own. */
  fromTurn?: number;
  /** A program's single call, under no skill, whose arguments are no templates. */
  direct?: boolean;
};

type RunRow = Omit<typeof runs.$inferSelect, "userId" | "helpful" | "faults" | "endedAt">;

export interface Run extends RunRow {
  /** No run came before it in its conversation. */
  isFirst: boolean;
  /** Its conversation had stored content when it was loaded. */
  holdsContent: boolean;
  /** Anyone had a note when it was loaded. Where nobody has, that spares a query. */
  anyNotes: boolean;
  address: JsonObject;
  turns: Turn[];
  calls: Call[];
  /** What it had posted when it was loaded. */
  replies: string[];
}

/** How the key of a schedule's run begins. */
export const SCHEDULE_KEY = "schedule ";

/** And that of a trigger's. */
export const TRIGGER_KEY = "trigger ";

/** A trigger only borrows its person's rights, so neither sees the other's results or speaks for them. */
export function isSameAsker({ user: a }: Pick<Run, "user">, { user: b }: Pick<Run, "user">): boolean {
  return a.id === b.id && a.trigger === b.trigger;
}

export function isScheduled({ key }: Pick<Run, "key">): boolean {
  return key.startsWith(SCHEDULE_KEY);
}

/** Whether a schedule or a trigger began it. */
export function isUnasked(run: Pick<Run, "key" | "user">): boolean {
  return isScheduled(run) || run.user.trigger !== undefined;
}

/** Whether a person wrote the run's text just now, and no schedule, trigger or program. */
export function isTyped(run: Run): boolean {
  return !isUnasked(run) && !run.workflow?.direct;
}

export function failure(code: FailureCode, why: string, hint: string): Failure {
  return { kind: "failure", code, why, hint };
}

export function isShortfall(outcome: Outcome): outcome is Shortfall {
  return outcome.kind === "failure" && outcome.need !== undefined;
}

export function callsOf(run: Run, turn: Turn): Call[] {
  return run.calls.filter((call) => call.turn === turn.index);
}

export function planOf(call: Call): Plan {
  if (!call.plan) throw new Error("A call went on without passing its checks.");
  return call.plan;
}

export function isSwitch(call: Call): boolean {
  return call.request.name === USE_SKILL && call.outcome?.kind === "success";
}

/** Whether code had shown its answer at this turn, and left the rest of the message to the model. */
export function isHandBack(run: Run, turn: Turn): boolean {
  return turn.author === "workflow" && callsOf(run, turn).length === 0;
}

export function approvalOf(call: Call): Wait | undefined {
  return call.waits.findLast(({ kind }) => kind === "approval");
}

/** Its number, if it has been on a list. */
export function lineOf(call: Call): number | undefined {
  return call.waits.find(({ line }) => line)?.line ?? undefined;
}

export function openWaitOf(call: Call): Wait | undefined {
  return call.state === "waiting" ? call.waits.find(({ verdict }) => !verdict) : undefined;
}

/** Whether people have been asked if its write happened. */
export function isInDoubt({ waits }: Call): boolean {
  return waits.at(-1)?.kind === "unknown";
}

const WAITING_AS: Record<WaitKindName, string> = {
  approval: "awaiting",
  unknown: "unknown",
  pause: "held",
  question: "asking",
  signIn: "signing_in",
};

/** The question for whose reply its write waits, while it is under way. */
export function midwayOf(call: Call): Midway | undefined {
  const { state, result, midway } = call.write ?? {};
  const isUnderWay = state === "started" && !result && !isInDoubt(call);
  return isUnderWay && midway && midway.reply === undefined && midway.lost === undefined ? midway : undefined;
}

/** Whether a write goes out only after another, which may wait midway. Their server might be unable to tell the two apart. */
export function isQueuedBehind(call: Call, first: Call): boolean {
  const serverOf = ({ plan }: Call): string | undefined => plan?.tool.split("__")[0];
  const isLater = call.write ? call.position > first.position : call.state === "ready";
  return (
    call.turn === first.turn && call.plan?.effect === "write" && isLater && serverOf(call) === serverOf(first)
  );
}

/** Whether it is queued behind one of these calls that waits midway. */
export function isHeldBack(call: Call, calls: readonly Call[]): boolean {
  return calls.some((first) => midwayOf(first) && isQueuedBehind(call, first));
}

/** Where a call stands, in the words of the API. */
export function progressOf({ state, waits, write }: Call): string {
  if (state === "ready" && write) return "started";
  const kind = state === "waiting" && waits.at(-1)?.kind;
  return kind ? WAITING_AS[kind] : state;
}
