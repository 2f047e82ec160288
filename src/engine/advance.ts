import { isLookUpOutage } from "../gate/people.ts";
import { causesOf, hasCode, reasonOf } from "../runtime/errors.ts";
import { roundsUnder } from "../skills/rounds.ts";
import { stopSignal } from "../store/control.ts";
import { releaseCarried } from "../store/deliveries.ts";
import type { HeldJob } from "../store/dispatcher.ts";
import { loadUnfinished } from "../store/load-runs.ts";
import { countFault, noteFault, takeOver } from "../store/runs.ts";
import { RunDraft } from "./draft.ts";
import { mayWait, waitForLookUp } from "./look-up-wait.ts";
import { closeAfterFollowUp, hearNextMessage } from "./next-message.ts";
import { isWaiting, nextStep } from "./next-step.ts";
import { forgetsAfterMsIn } from "./prompt/history.ts";
import type { Services } from "./services.ts";
import { endIfSignedIn } from "./sign-in/end.ts";
import { giveUp } from "./steps/settle.ts";
import { type Stint, wireSteps } from "./wiring.ts";

/** A run that fails this often with no progress is ended, so that it cannot block its conversation or keep killing the process. */
const MAX_FAULTS = 5;

/** Takes each of a conversation's runs, oldest first, as far as it can go without a person. */
export async function advance(
  services: Services,
  { id: conversationId, retried, signal: shutdown, confirm }: HeldJob,
): Promise<void> {
  const { store, channel, policy, people, words, limits, redact, conceal, log } = services;
  const { db, queue } = store;
  // A conversation's jobs never overlap, so only a job's earlier attempt can still be at work on it.
  if (retried) {
    await confirm?.(db);
    await takeOver(db, conversationId);
    await releaseCarried(db, conversationId);
    await queue.enqueue(db, "deliver", { channel: channel.name, conversationId });
  }
  // Each is loaded when its turn comes, since it may have been stopped or decided meanwhile.
  for (let isInterrupted = retried; ; isInterrupted = false) {
    const runs = await loadUnfinished(db, conversationId);
    if (isInterrupted) await endIfSignedIn(services, runs.filter(isWaiting));
    const [run, next] = runs.filter((each) => !isWaiting(each));
    if (!run) return;
    // After the load, so that any later takeover raises the version that was loaded.
    await confirm?.(db);
    const draft = new RunDraft(run, { store, channel, people, words, redact, conceal, log });
    const gate = { policy, people, words, log, db, patient: mayWait(run, channel, limits.lookupWait) };
    const stop = new AbortController();
    const unlisten = queue.onSignal(stopSignal(run.id), () => {
      run.stopped = true;
      stop.abort(new Error("The run was stopped."));
    });
    const signal = AbortSignal.any([shutdown, stop.signal]);
    const earlier = runs.slice(0, runs.indexOf(run));
    const later = runs.slice(earlier.length + 1);
    const deciding = { ...services, patient: gate.patient };
    const forgetsAfterMs = forgetsAfterMsIn(channel, draft.run);
    const hearing = { draft, deciding, earlier, hasModel: services.model !== null, forgetsAfterMs };
    try {
      if (isInterrupted && (await countFault(db, run)) >= MAX_FAULTS)
        await giveUp({ draft, gate, store, conceal });
      else if (await hearNextMessage(hearing)) continue;
      else {
        await services.observer.run(run, () =>
          advanceRun(services, { draft, gate, signal, shutdown, earlier, later }),
        );
        await closeAfterFollowUp(hearing);
      }
    } catch (err) {
      // Later runs wait behind it, so that answers keep their order.
      if (isLookUpOutage(err)) return await waitForLookUp({ draft, store, channel, words, limits }, err);
      await draft.closePreview();
      if (!shutdown.aborted && !hasCode(err, "job_lost")) {
        draft.log.warn({ err }, "the run hit a fault");
        // The fault may be the database's.
        await noteFault(db, run, conceal(reasonOf(err))).catch(() => {});
      }
      throw err;
    } finally {
      unlisten();
    }
    if (!next) return;
  }
}

async function advanceRun(services: Services, stint: Stint): Promise<void> {
  const { draft, signal, shutdown } = stint;
  const { run } = draft;
  const { limits } = services;
  // It has another chance, so the last fault is no longer why it failed.
  run.error = null;
  const perform = await wireSteps(services, stint);
  while (run.end === null) {
    shutdown.throwIfAborted();
    draft.countTime();
    const skill = services.skills().find(({ name }) => name === run.skill);
    const step = nextStep(run, { ...limits, rounds: roundsUnder(skill, limits) });
    if (step.kind === "wait") break;
    try {
      // What the run has to say or to record is not kept behind a slow step.
      await (draft.hasEffects && (step.kind === "think" || step.kind === "read")
        ? draft.commit()
        : perform(step));
    } catch (error) {
      if (!run.stopped || !causesOf(error).includes(signal.reason) || shutdown.aborted) throw error;
    }
  }
  await draft.commitAndReply();
  await endIfSignedIn(services, [run]);
  draft.log.info(
    { skill: run.skill, end: run.end, workedMs: run.workedMs },
    run.end ? "run ended" : "run waits",
  );
}
