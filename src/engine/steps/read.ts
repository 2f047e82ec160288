import { recheck } from "../../gate/start.ts";
import { approvalOf, type Call, isShortfall, openWaitOf, planOf } from "../../store/records/run.ts";
import type { Tool } from "../../tools/tool.ts";
import { waitForNeed } from "../calls/needs.ts";
import { settleOrAsk } from "../calls/questions.ts";
import { type Calling, turnBack } from "../calls/request.ts";

/** Runs a turn's reads side by side. */
export async function read(needs: Calling, calls: readonly Call[]): Promise<void> {
  const { draft, gate, offer, runner } = needs;
  const cleared: [Call, Tool][] = [];
  for (const call of calls) {
    const tool = await offer.asPlanned(planOf(call));
    const checked = approvalOf(call) && (await recheck(gate, draft.run.user, call));
    if ("why" in tool) draft.refuse(call, "voided", tool.why, { quietly: !checked });
    else if (checked && checked.kind !== "clear") await turnBack(needs, call, checked);
    else cleared.push([call, tool]);
  }
  // A task is known by its call, so that a crash cannot start a second. This step is then taken again.
  if (draft.hasEffects || (draft.changed && cleared.some(([, tool]) => tool.startsTask)))
    return draft.commit();
  // A run that goes on to wait posts nothing more, and would leave a preview open.
  const preview = draft.run.calls.some(openWaitOf) ? undefined : draft.preview;
  const readOne = async ([call, tool]: [Call, Tool]): Promise<void> => {
    const { args } = planOf(call);
    const activity = { id: call.id, title: tool.name };
    preview?.activity({ ...activity, state: "running" });
    const outcome = await runner.read(call, tool, args);
    preview?.activity({ ...activity, state: outcome.kind === "success" ? "done" : "failed" });
    if (approvalOf(call)) draft.record(call, "execution", { args, outcome: outcome.kind });
    const result =
      outcome.kind === "failure" && isShortfall(outcome) ? await waitForNeed(needs, call, outcome) : outcome;
    if (result) settleOrAsk(draft, call, result, runner.needs.limits.approval);
  };
  await draft.savingMeanwhile(() => Promise.all(cleared.map(readOne)));
  // An approval is good for one read.
  if (cleared.some(([call]) => approvalOf(call))) await draft.commit();
}
