import { screen } from "../../gate/screen.ts";
import { copyJson, isJsonObject, isTooDeep, type JsonObject, TOO_DEEP } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import type { Limits } from "../../runtime/limits.ts";
import { awaitedFor, listsTool, resolveToolNames } from "../../skills/tool-names.ts";
import { bindInputs } from "../../skills/workflow-inputs.ts";
import {
  type Call,
  type Failure,
  type FailureCode,
  failure,
  isShortfall,
  isSwitch,
  type Outcome,
  openWaitOf,
  type Plan,
  type PlannedAccount,
  planOf,
  type Run,
} from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { LIST_WORDING } from "../../text/wording/lists.ts";
import { goesBy, SEARCH_SKILLS, USE_SKILL } from "../../tools/own-names.ts";
import { isSignInNeeded } from "../../tools/sign-in.ts";
import { noticeOf } from "../../tools/source-notices.ts";
import type { HandedOver, Tool } from "../../tools/tool.ts";
import { withdrawCard } from "../../tools/withdraw-card.ts";
import { isToolError } from "../calls/outcomes.ts";
import { waitOrFail } from "../calls/prerequisites.ts";
import { questionIn, settleOrAsk, type ToolQuestion } from "../calls/questions.ts";
import { type Calling, obey } from "../calls/request.ts";
import { receiptLine } from "../calls/turn-receipt.ts";
import type { Corrections } from "../corrections/corrections.ts";
import type { Grounding } from "../grounding/grounding.ts";
import { afterEdit } from "../grounding/marks.ts";
import { turnBackUngrounded } from "../grounding/second-look.ts";
import { maySwitch } from "../next-step.ts";
import type { Offer } from "../offer.ts";
import type { SkillFinder } from "../prompt/catalogue.ts";
import { hasFixedSkill } from "../unasked.ts";
import { skillPickedBy } from "./rest.ts";

type Proposing = Calling & { corrections: Corrections };

type Needs = Proposing & { finder: SkillFinder; grounding: Grounding; limits: Limits };

/** How a tool's own check of a call can fail. */
const UNFIT: FailureCode[] = ["bad_arguments", "not_allowed", "tool_failed", "timeout", "unavailable"];

const MOST_OWNERS = 5;

const SIGNED_IN: Outcome = {
  kind: "success",
  output: { text: "The person has signed in. Go on with the tools that are now offered." },
};

/** Is the tool in the skill, and do the arguments fit? If so, the gate has the next word. */
export async function check(needs: Needs, call: Call): Promise<void> {
  await checkOne(needs, call);
  await tellOfUnfit(needs, call);
}

async function checkOne(needs: Needs, call: Call): Promise<void> {
  const { draft, finder, limits } = needs;
  const { name } = call.request;
  const fail = (...why: Parameters<typeof failure>): void => draft.settle(call, failure(...why));
  if (call.position === limits.callsPerTurn) tellOfLimit(needs, call);
  if (call.position >= limits.callsPerTurn)
    return fail(
      "limit",
      `A turn may make at most ${limits.callsPerTurn} calls.`,
      "Make this call in your next turn.",
    );
  const args = parseOutside(call.request.arguments.trim() || "{}");
  if (isTooDeep(args)) return fail("bad_arguments", TOO_DEEP, "Send flatter ones.");
  if (!isJsonObject(args))
    return fail("bad_arguments", "The arguments are not a JSON object.", "Call again with valid JSON.");
  if (name === USE_SKILL && !draft.run.workflow) return draft.settle(call, switchSkill(needs, args));
  if (name === SEARCH_SKILLS && !draft.run.workflow) return draft.settle(call, await finder.search(args));

  const tool = await allowedTool(needs, name);
  if ("kind" in tool && needs.offer.isSpentPlaceholder(name)) return draft.settle(call, SIGNED_IN);
  if ("kind" in tool) draft.record(call, "refusal", { tool: name, why: tool.why });
  const isWrite = !("kind" in tool) && tool.effect === "write";
  if (isWrite && (await turnBackUngrounded(needs, call, (other) => allowedTool(needs, other)))) return;
  const plan = "kind" in tool ? tool : await planFor(needs, call, tool, args);
  if ("kind" in plan && plan.kind === "failure" && isShortfall(plan)) return waitOrFail(needs, call, plan);
  if ("kind" in plan) return settleOrAsk(draft, call, plan, limits.approval);
  if (tool === withdrawCard) return needs.corrections.withdraw(call, plan);
  // The engine's own reads touch nothing that a rule is there to guard.
  if (!("kind" in tool) && needs.offer.isBuiltIn(tool) && tool.effect === "read")
    return draft.update(call, { plan, state: "ready" });
  const ungrounded = isWrite ? await needs.grounding.ungroundedIn(call, tool) : [];
  return propose(needs, call, { ...plan, ...(ungrounded.length > 0 && { ungrounded }) });
}

/** Arguments that someone changed while the call waited go the whole way again, as a new call's would. */
export async function checkAgain(needs: Proposing, call: Call, wait: Wait, args: JsonObject): Promise<void> {
  const { draft, offer, gate } = needs;
  const { skill, tool: name, via } = planOf(call);
  await offer.registry.find(name);
  const tool = await offer.toolOf(planOf(call));
  const plan = tool ? await planFor(needs, call, tool, args) : { why: gate.words.card.toolGone(name) };
  if ("why" in plan) return draft.refuse(call, "voided", plan.why);
  const editor = wait.decidedBy ?? wait.requester;
  const ungrounded = afterEdit(planOf(call), plan.args);
  return propose(needs, call, {
    ...plan,
    ...(ungrounded.length > 0 && { ungrounded }),
    skill,
    ...(via && { via }),
    editors: [...wait.editors.filter(({ id }) => id !== editor.id), editor],
  });
}

/** The model hears of it only once the card is decided, and until then the list would pass for the whole. */
function tellOfLimit({ draft, gate, limits }: Needs, { turn }: Call): void {
  const calls = draft.run.calls.filter((call) => call.turn === turn);
  const { overLimit } = LIST_WORDING[gate.words.language].receipt;
  if (calls.some(({ state }) => state === "waiting"))
    draft.say(overLimit(limits.callsPerTurn, calls.length - limits.callsPerTurn));
}

/** Likewise for a write that failed its check. Without a card to wait for, the model can mend it or say so at once. */
async function tellOfUnfit(needs: Needs, { turn }: Call): Promise<void> {
  const { draft, gate } = needs;
  const calls = draft.run.calls.filter((call) => call.turn === turn);
  if (!calls.some((call) => openWaitOf(call)?.kind === "approval")) return;
  for (const call of calls) {
    const { plan, outcome, request } = call;
    if (plan || outcome?.kind !== "failure" || outcome.told || !UNFIT.includes(outcome.code)) continue;
    const tool = await allowedTool(needs, request.name);
    if ("kind" in tool || tool.effect !== "write") continue;
    draft.sayAbout(call, () => receiptLine(gate.words, call));
    draft.update(call, { outcome: { ...outcome, told: true } });
  }
}

async function propose(needs: Proposing, call: Call, plan: Plan): Promise<void> {
  const { draft, gate, offer, corrections } = needs;
  const said = await screen(gate, draft.run, call, plan);
  if (plan.effect === "write" && (said.kind === "ask" || said.kind === "allow")) {
    const obstacle = await corrections.obstacleTo(call, plan, await offer.tools());
    if (obstacle) return draft.settle(call, obstacle);
    if (said.kind === "ask") said.warnings.push(...(await corrections.factsFor(plan)));
    else await corrections.tellOfOthers(call, plan);
  }
  draft.update(call, { plan });
  await obey(needs, call, said);
}

function switchSkill({ draft: { run }, offer, finder, limits }: Needs, { name }: JsonObject): Outcome {
  const skill = offer.routable.find((candidate) => candidate.name === name);
  if (!maySwitch(run, limits))
    return failure(
      "limit",
      hasFixedSkill(run) ? "A trigger's run keeps its skill." : "The skill has been switched too often.",
      "Go on with the active skill, or answer.",
    );
  if (!skill)
    return failure("bad_arguments", `There is no skill ${JSON.stringify(name)}.`, finder.howToChoose());
  // A model that picks the skill again in one run wants its tools, and not its steps a second time.
  const isNew = !run.calls.some((call) => isSwitch(call) && skillPickedBy(call.request) === skill.name);
  const input = skill.workflow?.whenRouted && isNew ? bindInputs(skill.workflow, "") : null;
  run.skill = skill.name;
  if (skill.workflow && input)
    run.workflow = { definition: skill.workflow, input, fromTurn: run.turns.length };
  return {
    kind: "success",
    output: { text: `The skill ${skill.name} is now active. Follow its instructions.` },
  };
}

async function allowedTool({ draft, gate, offer }: Calling, name: string): Promise<Tool | Failure> {
  const tools = await offer.tools();
  const fullName = name.replace(/^mcp__/, "");
  const exact = tools.find((tool) => tool.name === name || tool.name === fullName);
  // A skill's instructions and workflow may use an MCP tool's bare name.
  const [bare, ...others] = tools.filter((tool) => tool.name.endsWith(`__${name}`));
  const tool = exact ?? (others.length === 0 ? bare : undefined) ?? offer.placeholderOf(fullName);
  if (tool) return tool;

  const skill = offer.active;
  if (draft.run.workflow?.direct)
    return failure("not_allowed", `You may not use ${name}.`, "Ask the operator.");
  const toOwner = howToReach(offer, draft.run, fullName);
  if (!skill) return failure("not_allowed", "No skill is active.", toOwner ?? `Call ${USE_SKILL} first.`);
  const down = awaitedFor([name], offer.supply).map((source) => noticeOf(source, gate.words));
  const isNamed = skill.tools.includes(name) && !skill.disallowedTools.includes(name);
  if (isNamed || (down.length > 0 && listsTool(skill, name))) {
    const why = `The tool ${name} is not available. ${down.join(" ") || "No server offers it."}`;
    return failure("unavailable", why, "Try again later, or tell the operator.");
  }
  const hint = `Use one of its tools (${tools.map((known) => known.name).join(", ") || "it has none"}), or switch with ${USE_SKILL}.`;
  return failure("not_allowed", `The skill ${skill.name} may not use ${name}.`, toOwner ?? hint);
}

/** Names the skills that list a tool, so that the model can switch at once. */
function howToReach(offer: Offer, run: Run, name: string): string | undefined {
  if (hasFixedSkill(run) || run.workflow) return undefined;
  const meant = offer.registry.all().filter((tool) => goesBy(tool, name));
  const names = meant.map((tool) => tool.name);
  const owners = offer.routable
    .filter((skill) => skill.name !== run.skill && resolveToolNames(skill, names).names.length > 0)
    .slice(0, MOST_OWNERS)
    .map((skill) => JSON.stringify(skill.name));
  if (owners.length === 0) return undefined;
  return `Call ${USE_SKILL} with a skill that has this tool (${owners.join(" or ")}), and then make this call again.`;
}

async function planFor(
  needs: Calling,
  call: Call,
  tool: Tool,
  given: JsonObject,
): Promise<Plan | Failure | ToolQuestion> {
  const { offer, runner } = needs;
  const { handOver } = tool;
  if (!handOver) return ownPlan(needs, call, tool, given);
  let target: HandedOver;
  try {
    target = await runner.ask(tool, call, async (context) =>
      handOver.choose(await tool.check(given, context), offer.targetsOf(tool), context),
    );
  } catch (error) {
    const failed = runner.failureOf(tool, error);
    return questionIn(tool, error) ?? (isToolError(error) ? { ...failed, code: "bad_arguments" } : failed);
  }
  const why = offer.obstacleToTarget(target.tool);
  if (why) {
    needs.draft.record(call, "refusal", { tool: target.tool.name, why });
    return failure("not_allowed", why, "Ask the operator.");
  }
  const plan = await ownPlan(needs, call, target.tool, target.args);
  return "kind" in plan ? plan : { ...plan, via: { tool: tool.name, notes: target.notes } };
}

async function ownPlan(
  { draft, runner, signIns }: Calling,
  call: Call,
  tool: Tool,
  given: JsonObject,
): Promise<Plan | Failure | ToolQuestion> {
  const { words, redact } = runner.needs;
  const { name, effect, final, version: toolVersion } = tool;
  let account: PlannedAccount | undefined;
  try {
    account = await signIns.accounts.behind(tool);
  } catch (error) {
    if (isSignInNeeded(error)) return runner.failureOf(tool, error);
    throw error;
  }
  let args: JsonObject | undefined;
  try {
    args = await runner.ask(tool, call, (context) => tool.check(given, context));
    const copy = copyJson(args);
    const preview =
      tool.preview && (await runner.ask(tool, call, (context) => tool.preview?.(copy, context)));
    const summary = redact(preview || words.card.runTool(name));
    const repeatable = effect === "read" || tool.idempotent;
    return {
      skill: draft.run.skill ?? "",
      tool: name,
      args,
      effect,
      repeatable,
      final,
      toolVersion,
      summary,
      ...(account && { account }),
      ...(tool.personal && { personal: true }),
      ...(tool.usesContent && { usesContent: true }),
    };
  } catch (error) {
    const failed = runner.failureOf(tool, error);
    const rejectsArguments = args === undefined && isToolError(error);
    return questionIn(tool, error) ?? (rejectsArguments ? { ...failed, code: "bad_arguments" } : failed);
  }
}
