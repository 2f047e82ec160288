import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../core/errors.ts";
import {
  type Call,
  type Failure,
  failure,
  needsPerson,
  type Outcome,
  type Plan,
  planOf,
} from "../core/run.ts";
import type { Tool } from "../core/tool.ts";
import { reportOutcome } from "../store/runs.ts";
import { failureOf, hidesResult, successOf, timeLimitOf, withinLimit } from "./attempt.ts";
import { toolsOf } from "./offer.ts";
import { markUnknown, refuseApproved } from "./receipts.ts";
import type { Work } from "./work.ts";

// This is the only file that runs a tool.

/** How long after its time limit a write may still report, and so settle an unknown outcome. */
const LATE_RESULT_MS = 10 * 60_000;
const REPEAT_PAUSE_MS = 500;
const REPORT_TRIES = 120;

export async function read(work: Work, calls: readonly Call[]): Promise<void> {
  // A run that goes on to wait posts nothing more, and would leave a preview open.
  const preview = work.run.calls.some(needsPerson) ? undefined : work.preview;
  await Promise.all(
    calls.map(async (call) => {
      const activity = { id: call.id, title: planOf(call).tool };
      preview?.activity({ ...activity, state: "running" });
      const outcome = await attemptRead(work, call);
      preview?.activity({ ...activity, state: outcome.kind === "success" ? "done" : "failed" });
      work.settle(call, outcome);
    }),
  );
}

async function attemptRead(work: Work, call: Call): Promise<Outcome> {
  const plan = planOf(call);
  const tool = await toolAsPlanned(work, plan);
  if ("kind" in tool) return tool;
  try {
    const args = structuredClone(plan.args);
    return successOf(
      work,
      await withinLimit(work, tool, (signal) => tool.run(args, work.contextFor(call, signal))),
    );
  } catch (error) {
    return failureOf(work, tool, error);
  }
}

/**
 * Sends an approved write. If no result comes in time the call stays `started`, exactly as after a
 * crash, and the next step repeats it or marks it unknown.
 */
export async function write(work: Work, call: Call): Promise<void> {
  if (call.approval?.verdict !== "approved") throw new Error("A write was about to run without approval.");
  const repeating = call.attempts > 0;
  if (repeating) await sleep(REPEAT_PAUSE_MS * call.attempts);
  const tool = await toolStillFitting(work, call);
  if ("kind" in tool) return repeating ? markUnknown(work, call) : refuseApproved(work, call, tool);
  if (repeating && !tool.idempotent) return markUnknown(work, call);

  // After a crash, this commit is the only evidence that the write may have happened.
  work.update(call, { state: "started", attempts: call.attempts + 1 });
  await work.commit();

  const activity = { id: call.id, title: tool.name };
  work.preview?.activity({ ...activity, state: "running" });
  const reporting = sendAndReport(work, call, tool, repeating);
  try {
    call.reported = await withinLimit(work, tool, () => reporting);
  } catch (error) {
    if (!hasCode(error, "tool_timeout")) throw error;
  }
  work.preview?.activity({ ...activity, state: call.reported?.kind === "success" ? "done" : "failed" });
}

/** Resolves with null when the result is hidden. It outlives the step that began it, and never throws. */
async function sendAndReport(
  work: Work,
  call: Call,
  tool: Tool,
  repeating: boolean,
): Promise<Outcome | null> {
  // Cancelling a write at its time limit would only make sure that its result is never learnt.
  const context = work.contextFor(call, AbortSignal.timeout(timeLimitOf(work, tool) + LATE_RESULT_MS));
  const attempt = call.attempts;
  let outcome: Outcome;
  try {
    outcome = successOf(work, await tool.run(structuredClone(planOf(call).args), context));
  } catch (err) {
    // A repeat that fails says nothing about the attempt before it.
    if (repeating || hidesResult(err)) {
      work.log.warn({ err, tool: tool.name }, "a write gave no result");
      return null;
    }
    outcome = failureOf(work, tool, err);
  }
  for (let tries = 0; tries < REPORT_TRIES && !work.signal.aborted; tries++) {
    try {
      await reportOutcome(work.services.store, work.run, { id: call.id, attempt }, outcome);
      break;
    } catch (err) {
      work.log.warn({ err }, "could not store a write's result yet");
      await sleep(1_000, undefined, { ref: false });
    }
  }
  return outcome;
}

/** Days may have passed since the card was posted, so the checks are made again. */
async function toolStillFitting(work: Work, call: Call): Promise<Tool | Failure> {
  const plan = planOf(call);
  const tool = await toolAsPlanned(work, plan);
  if ("kind" in tool) return tool;
  try {
    const args = structuredClone(plan.args);
    const checked = await withinLimit(work, tool, (signal) =>
      tool.check(args, work.contextFor(call, signal)),
    );
    return isDeepStrictEqual(checked, plan.args)
      ? tool
      : voided(work.services.words.card.toolChanged(plan.tool));
  } catch (error) {
    return voided(failureOf(work, tool, error).why);
  }
}

async function toolAsPlanned(work: Work, plan: Plan): Promise<Tool | Failure> {
  const { registry, words } = work.services;
  const found = await registry.find(plan.tool);
  if (found.kind === "unreachable") {
    return failure("unavailable", words.card.serverDown(found.server), "Tell the person to try again later.");
  }
  const tool = (await toolsOf(work, plan.skill)).find(({ name }) => name === plan.tool);
  if (!tool) return voided(words.card.toolGone(plan.tool));
  const same = tool.version === plan.toolVersion && tool.effect === plan.effect;
  return same ? tool : voided(words.card.toolChanged(plan.tool));
}

function voided(why: string): Failure {
  return failure(
    "voided",
    why,
    "It did not run. Call it again only if it is still offered and still wanted.",
  );
}
