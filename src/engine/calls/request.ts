import type { Asking, Refusal } from "../../gate/judge.ts";
import { type Gate, type Screening, screenRequest } from "../../gate/screen.ts";
import { approvalOf, type Call, midwayOf, planOf } from "../../store/records/run.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import { copiesOf, newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";
import { marksOn } from "../grounding/marks.ts";
import type { Offer } from "../offer.ts";
import { accountLine } from "../sign-in/accounts.ts";
import type { SignInNeeds } from "../sign-in/ask.ts";
import { tellFindings } from "../steps/finish.ts";
import { answersToApprove } from "./answer-lines.ts";
import { gatherFacts } from "./facts.ts";
import type { ToolRunner } from "./runner.ts";

/** What a step needs in order to take a call to the gate. */
export type Calling = { draft: RunDraft; gate: Gate; offer: Offer; runner: ToolRunner; signIns: SignInNeeds };

/** The call is refused, becomes ready, or becomes a card, as the gate has said. */
export async function obey(
  { draft, gate, offer, runner }: Calling,
  call: Call,
  said: Screening,
): Promise<void> {
  if (said.kind === "allow") return draft.update(call, { state: "ready" });
  if (said.kind === "refuse") return draft.refuse(call, "refused", said.why);
  if (said.kind === "repeat") return draft.refuse(call, "repeated", said.why, said);
  const { terms, fingerprint, warnings, expiresIn: lifeMs = runner.needs.limits.approval } = said;
  const { account } = planOf(call);
  const facts = [
    ...marksOn(planOf(call), terms, gate.words),
    ...warnings,
    ...answersToApprove(call, gate.words),
    ...(account ? [accountLine(account, draft.run.user, gate.words)] : []),
    ...(await gatherFacts({ runner, registry: offer.registry }, call, gate.policy.facts)),
  ];
  const wait = newWait(draft.run, call, { kind: "approval", terms, facts, fingerprint, lifeMs });
  const copies = await copiesOf(gate, wait, said.approvers);
  tellFindings(draft, call);
  draft.wait(call, wait, copies);
}

/** Acts on a second check that did not clear the call. */
export async function turnBack(needs: Calling, call: Call, obstacle: Refusal | Asking): Promise<void> {
  const { draft, gate } = needs;
  if (obstacle.kind === "refuse") return obey(needs, call, obstacle);
  // If a directory is down this step is taken again, so that must show before anything is said.
  const said = await screenRequest(gate, draft.run, call, planOf(call), obstacle);
  const { votesLapsed: why } = midwayOf(call) ? DIALOGUE_WORDING[gate.words.language] : gate.words.policy;
  draft.record(call, "refusal", { why });
  if (approvalOf(call)?.verdict === "approved") draft.sayOnce(why);
  await obey(needs, call, said);
}
