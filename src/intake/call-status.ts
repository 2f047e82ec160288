import { setTimeout as sleep } from "node:timers/promises";
import type { SharedServices } from "../engine/services.ts";
import type { Json } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";
import { approvalOf, type FailureCode, isInDoubt, openWaitOf, type Run } from "../store/records/run.ts";
import { callRunByKey } from "../store/tool-calls.ts";
import { mapStrings } from "../text/secrets.ts";
import type { ToolOutput } from "../tools/tool.ts";
import { cardOf } from "../waits/draw-card.ts";

/** What a program is told of a call that it made. */
export type CallStatus = {
  id: string;
  state:
    | ("queued" | "pending" | "approved" | "running" | "paused" | "unknown")
    | ("done" | "failed" | "refused" | "denied" | "expired" | "cancelled");
  message: string;
  output?: ToolOutput;
  /** What takes the place of the caller's arguments. */
  editedArgs?: Json;
};

const MOVING: readonly CallStatus["state"][] = ["queued", "approved", "running"];
const FAILURES: Partial<Record<FailureCode, CallStatus["state"]>> = {
  denied: "denied",
  expired: "expired",
  voided: "cancelled",
  stopped: "cancelled",
  refused: "refused",
  repeated: "refused",
  not_allowed: "refused",
};

/** Waits until the run has ended or needs a person. Its worker may be another process. */
export async function follow(
  services: SharedServices,
  channel: string,
  key: string,
  patienceMs: number,
): Promise<CallStatus> {
  const deadline = Date.now() + patienceMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 250)) {
    await sleep(pauseMs);
    const run = await callRunByKey(services.store.db, channel, key);
    if (!run) throw new AppError("call_lost", "The call is no longer stored. Make it again.");
    const status = statusOf(services, run);
    if (!MOVING.includes(status.state) || Date.now() > deadline) return status;
  }
}

export function statusOf(services: SharedServices, run: Run): CallStatus {
  const plan = run.calls[0]?.plan;
  const { message, ...progress } = stateOf(services, run);
  const edited = plan?.editors && services.masker.data(mapStrings(plan.args, services.redact));
  return {
    id: run.id,
    ...progress,
    message: services.conceal(message),
    ...(edited && { editedArgs: edited }),
  };
}

function stateOf({ words }: SharedServices, { end, calls: [call], replies }: Run): Omit<CallStatus, "id"> {
  // A late result corrects a person's answer.
  const outcome = call?.write?.result ?? call?.outcome;
  if (outcome?.kind === "success")
    return { state: "done", message: "The tool ran and returned.", output: outcome.output };
  if (outcome)
    return { state: FAILURES[outcome.code] ?? "failed", message: `${outcome.why}\n${outcome.hint}` };
  if (call && isInDoubt(call)) {
    const message =
      "It was sent and no clear result came back, so it may or may not have happened. A person has been asked to check. Do not try it again.";
    return { state: "unknown", message };
  }
  if (end === "stopped") return { state: "cancelled", message: words.card.stopped };
  if (end)
    return { state: end === "refused" ? "refused" : "failed", message: replies.at(-1) ?? "It did not run." };
  if (!call)
    return {
      state: "queued",
      message: "It is stored, and begins when a running `deskhand serve` takes it up.",
    };
  const wait = openWaitOf(call);
  if (wait?.kind === "pause")
    return { state: "paused", message: "An admin has paused all writes. It runs when they resume." };
  if (wait) {
    const message = `Nothing has run yet. Its card has the code ${wait.code}. ${cardOf(wait, words).status}`;
    return { state: "pending", message };
  }
  return approvalOf(call)?.verdict === "approved"
    ? { state: "approved", message: "It is approved, and its result is not in yet." }
    : { state: "running", message: "Its result is not in yet." };
}
