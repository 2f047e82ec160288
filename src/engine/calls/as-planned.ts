import { approvalOf, type Call, isShortfall, planOf, type Shortfall } from "../../store/records/run.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import { isSignInNeeded } from "../../tools/sign-in.ts";
import type { Tool } from "../../tools/tool.ts";
import { isAsApproved } from "../sign-in/accounts.ts";
import type { Calling } from "./request.ts";

/** A `shortfall` is something that the call can wait for. */
export type Unfit = { why: string; shortfall?: Shortfall };

/** The tool of a call that is about to run, if neither it nor the account that was approved has changed. */
export async function toolAsPlanned(needs: Calling, call: Call): Promise<Tool | Unfit> {
  const { draft, gate, offer, signIns } = needs;
  const plan = planOf(call);
  try {
    const tool = await offer.asPlanned(plan);
    if ("why" in tool) return tool;
    const account = await signIns.accounts.behind(tool);
    // A repeat under another account would be a write of its own.
    if ((approvalOf(call) || call.write) && !isAsApproved(call, account)) {
      const service = (account ?? plan.account)?.service ?? "";
      return { why: SIGN_IN_WORDING[gate.words.language].account.changed(service) };
    }
    if (account?.grantId !== plan.account?.grantId)
      draft.update(call, { plan: Object.assign(plan, { account }) });
    return tool;
  } catch (error) {
    if (isSignInNeeded(error)) return unfitBy(needs, { name: plan.tool }, error);
    throw error;
  }
}

export function unfitBy({ runner }: Calling, tool: Pick<Tool, "name" | "timeoutMs">, error: unknown): Unfit {
  const failed = runner.failureOf(tool, error);
  return { why: failed.why, ...(isShortfall(failed) && { shortfall: failed }) };
}
