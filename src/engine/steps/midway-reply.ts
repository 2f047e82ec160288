import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../runtime/errors.ts";
import { storeReply } from "../../store/midway.ts";
import type { Store } from "../../store/queue.ts";
import type { Midway } from "../../store/records/dialogue.ts";
import { type Call, openWaitOf, planOf } from "../../store/records/run.ts";
import { cancelEach } from "../../store/waits.ts";
import { writeOf } from "../../store/writes.ts";
import { beginRound } from "../calls/dialogue.ts";
import type { Calling } from "../calls/request.ts";

// The run's side of a write that asks while it is under way. The write's own side is `calls/midway-asker.ts`.

type Needs = Calling & { store: Store; shutdown: AbortSignal };

const POLL_MS = 100;

export function askMidway(needs: Calling, call: Call, { id, posed }: Midway): void {
  const obstacle = beginRound(needs, call, { questions: { midway: posed }, answers: {}, midway: id });
  if (obstacle) needs.draft.refuse(call, "voided", obstacle.why);
}

/**
 * Lets the write go on without an answer. That approves nothing new, since its arguments passed the gate before it
 * was sent, and only its result can say what it then did.
 */
export async function decline(needs: Needs, call: Call, midway: Midway): Promise<void> {
  const { draft, gate, store } = needs;
  // Its wait may not be stored yet, and could then not be cancelled.
  if (draft.hasEffects) await draft.commit();
  const [cancelled] = await cancelEach(store, call.waits, gate.words.card.stopped);
  Object.assign(openWaitOf(call) ?? {}, cancelled);
  await draft.commitDeciding(async (tx) => {
    call.write = await storeReply(tx, call.id, midway, null);
    draft.update(call, { state: "ready" });
    draft.record(call, "refusal", { why: "The write's question was declined." });
  });
  await awaitReport(needs, call);
}

/** After a reply, waits for the write's result or its next question, which another process may be the one to hear. */
export async function awaitReport({ runner, offer, store, shutdown }: Needs, call: Call): Promise<void> {
  const { tool: name } = planOf(call);
  const tool = (await offer.toolOf(planOf(call))) ?? { name };
  const hasReported = ({ write }: Call): boolean =>
    Boolean(write?.result || write?.midway?.lost) || write?.midway?.reply === undefined;
  const watch = async (signal: AbortSignal): Promise<void> => {
    while (!hasReported(call)) {
      await sleep(POLL_MS, undefined, { signal });
      const write = await writeOf(store.db, call.id);
      signal.throwIfAborted();
      call.write = write ?? call.write;
    }
  };
  try {
    await runner.within(tool, watch, shutdown);
  } catch (error) {
    if (!hasCode(error, "tool_timeout")) throw error;
    call.doubt ??= runner.failureOf(tool, error).why;
  }
}
