import { recheck } from "../../gate/start.ts";
import {
  approvalOf,
  type Call,
  isShortfall,
  openWaitOf,
  planOf,
  type Shortfall,
} from "../../store/records/run.ts";
import type { Tool } from "../../tools/tool.ts";
import { showActivity } from "../calls/activity.ts";
import { toolAsPlanned } from "../calls/as-planned.ts";
import { conceal } from "../calls/outcomes.ts";
import { waitOrFail } from "../calls/prerequisites.ts";
import { settleOrAsk } from "../calls/questions.ts";
import { type Calling, turnBack } from "../calls/request.ts";
import { passOnAttached } from "../content/attached.ts";

/** Runs a turn's reads side by side. */
export async function read(needs: Calling, calls: readonly Call[]): Promise<void> {
  const { draft, gate, runner } = needs;
  const cleared: [Call, Tool][] = [];
  for (const call of calls) {
    const tool = await toolAsPlanned(needs, call);
    const checked = approvalOf(call) && (await recheck(gate, draft.run.user, call));
    if ("why" in tool && tool.shortfall) await waitOrFail(needs, call, tool.shortfall);
    else if ("why" in tool) draft.refuse(call, "voided", tool.why, { quietly: !checked });
    else if (checked && checked.kind !== "clear") await turnBack(needs, call, checked);
    else cleared.push([call, tool]);
  }
  if (draft.run.stopped) return;
  // A task is known by its call, so that a crash cannot start a second. This step is then taken again.
  if (draft.hasEffects || (draft.changed && cleared.some(([, tool]) => tool.startsTask)))
    return draft.commit();
  // A run that goes on to wait posts nothing more, and would leave a preview open.
  const preview = draft.run.calls.some(openWaitOf) ? undefined : draft.preview;
  const short: [Call, Shortfall][] = [];
  const readOne = async ([call, tool]: [Call, Tool]): Promise<void> => {
    const { args, account } = planOf(call);
    const { progress, end } = showActivity(preview, call, tool, (text) => conceal(runner.needs, text));
    const outcome = await runner.read(call, tool, args, progress);
    end(outcome.kind === "success");
    if (outcome.kind === "success") passOnAttached(draft, call, outcome);
    if (approvalOf(call)) draft.record(call, "execution", { args, account, outcome: outcome.kind });
    if (outcome.kind === "failure" && isShortfall(outcome)) short.push([call, outcome]);
    else settleOrAsk(draft, call, outcome, runner.needs.limits.approval);
  };
  await draft.savingMeanwhile(() => Promise.all(cleared.map(readOne)));
  // One at a time, so that they share a link.
  for (const [call, shortfall] of short) await waitOrFail(needs, call, shortfall);
  // An approval is good for one read.
  if (cleared.some(([call]) => approvalOf(call))) await draft.commit();
}
