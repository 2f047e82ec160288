import { governs } from "../../gate/policy/rules.ts";
import { isJsonObject, isTooDeep } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import type { Limits } from "../../runtime/limits.ts";
import { roundsUnder } from "../../skills/rounds.ts";
import { isTurnedBack, type Ungrounded } from "../../store/records/grounding.ts";
import type { Call, Failure, Run } from "../../store/records/run.ts";
import { USE_SKILL, WITHDRAW_CARD } from "../../tools/own-names.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Calling } from "../calls/request.ts";
import { roundsOf, tokensOf } from "../next-step.ts";
import type { Grounding } from "./grounding.ts";
import { noticeOf } from "./marks.ts";

type Needs = Calling & { grounding: Grounding; limits: Limits };

type Write = { call: Call; tool: Tool; ungrounded: Ungrounded[] };

/**
 * Gives the model its one chance. At a turn's first write, it settles all of the turn's writes with a notice or none
 * of them, so that they still share a card and no tool asks its questions twice. Returns whether it has.
 */
export async function turnBackUngrounded(
  needs: Needs,
  first: Call,
  toolFor: (name: string) => Promise<Tool | Failure>,
): Promise<boolean> {
  const { draft, grounding, limits } = needs;
  const { run } = draft;
  const turn = run.calls.filter((call) => call.turn === first.turn);
  if (turn.length > limits.callsPerTurn || hasHadItsChance(run) || !turn.every(leavesTurnOpen)) return false;
  const writes: Write[] = [];
  for (const call of turn.filter(({ state }) => state === "proposed")) {
    // After a switch or a final result, the model could not simply call again.
    if (call.request.name === USE_SKILL) return false;
    const tool = await toolFor(call.request.name);
    const args = parseOutside(call.request.arguments.trim() || "{}");
    if ("kind" in tool) continue;
    if (tool.final && tool.effect === "read") return false;
    if (tool.effect === "write" && isJsonObject(args) && !isTooDeep(args))
      writes.push({ call, tool, ungrounded: await grounding.ungroundedIn(call, tool) });
  }
  const marked = run.calls.flatMap(({ plan }) => plan?.ungrounded ?? []).map(({ text }) => text);
  const news = writes.filter(({ ungrounded }) => ungrounded.some(({ text }) => !marked.includes(text)));
  if (news.length === 0 || !hasRoom(needs, writes.length < turn.length) || !(await isWorthIt(needs, news)))
    return false;
  for (const { call, ungrounded } of writes) draft.settle(call, noticeOf(ungrounded, writes.length > 1));
  return true;
}

/** Another comes only once a write has been put to the gate, so there is no loop. */
function hasHadItsChance({ calls }: Run): boolean {
  return calls.findLastIndex(isTurnedBack) > calls.findLastIndex(({ plan }) => plan?.effect === "write");
}

/** Whether nothing has come of this call that the turn's writes must go along with. */
function leavesTurnOpen(call: Call): boolean {
  const { plan, waits, request, outcome } = call;
  if (waits.length > 0 || plan?.effect === "write" || plan?.final) return false;
  return request.name !== WITHDRAW_CARD || outcome?.kind === "success";
}

/** For a look-up and then the write. The turn that is turned back uses a round only if it also reads. */
function hasRoom({ draft: { run }, offer, limits }: Needs, alsoReads: boolean): boolean {
  const { inputTokens = 0, outputTokens = 0, ms } = run.turns.at(-1) ?? {};
  return (
    roundsOf(run) + (alsoReads ? 2 : 1) <= roundsUnder(offer.active, limits) &&
    tokensOf(run) + 2 * (inputTokens + outputTokens) < limits.runTokens &&
    run.workedMs + 2 * (ms ?? 0) < limits.runTime
  );
}

/** With nothing to look it up with, a turn would only delay the card. But a write that a rule allows gets no card. */
async function isWorthIt({ offer, gate }: Needs, writes: readonly Write[]): Promise<boolean> {
  const mayBeAllowed = ({ tool }: Write): boolean =>
    gate.policy.policy.some((rule) => rule.action === "allow" && governs(rule, tool));
  const looksUp = (tool: Tool): boolean =>
    tool.effect === "read" && !tool.final && !tool.background && !offer.isBuiltIn(tool);
  return (
    writes.some((write) => mayBeAllowed(write) || write.ungrounded.some(({ named }) => named)) ||
    (await offer.tools()).some(looksUp)
  );
}
