import type { JsonObject } from "../../json/json.ts";

export interface AuditEvent {
  event:
    | "request"
    | "vote"
    | "edit"
    /** A call, a click or a message that was turned away. */
    | "refusal"
    /** How an approval ended. */
    | "verdict"
    | "execution"
    | "result"
    /** How the job that a write started has ended. */
    | "job"
    | "pause"
    | "resume"
    | "stop"
    | "restore"
    /** An account was signed in to a service, was refused by it for good, or was taken out. */
    | "connect"
    | "lapse"
    | "disconnect"
    /** A file of tickets that was applied. */
    | "import"
    /** The names and sizes of the files that a run read or sent. */
    | "file"
    /** A note was kept or forgotten. */
    | "note"
    /** A schedule or a reminder was paused, resumed, stopped or deleted. */
    | "schedule"
    /** A trigger began a run, or was given or denied someone's accounts. */
    | "trigger"
    | "retention";
  /** Who acted, such as the voter. Null for what time or code did. */
  actor: string | null;
  runId?: string;
  callId?: string;
  approvalId?: string;
  tool?: string;
  details: JsonObject;
}
