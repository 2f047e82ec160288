import { createHash, randomInt, randomUUID } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { newCode } from "../core/approval.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { type Call, type Failure, failure, type Outcome, type Plan, USE_SKILL } from "../core/run.ts";
import type { Tool } from "../core/tool.ts";
import { bindInputs } from "../core/workflow.ts";
import { findTwin } from "../store/approvals.ts";
import { failureOf, isNamed, withinLimit } from "./attempt.ts";
import { catalogueOf, maySwitch, toolsOf } from "./offer.ts";
import type { Work } from "./work.ts";

/** The gate: a proposed call fails here, becomes a read that is ready, or becomes a card. */
export async function check(work: Work, call: Call): Promise<void> {
  const { callsPerTurn } = work.services.limits;
  if (call.position >= callsPerTurn) {
    const why = `A turn may make at most ${callsPerTurn} calls.`;
    return work.settle(call, failure("limit", why, "Make this call in your next turn."));
  }
  const args = parseArguments(call.request.arguments);
  if (!args) {
    const why = "The arguments are not a JSON object.";
    return work.settle(call, failure("bad_arguments", why, "Call again with valid JSON."));
  }
  if (call.request.name === USE_SKILL && !work.run.workflow)
    return work.settle(call, switchSkill(work, args));

  const tool = await allowedTool(work, call.request.name);
  const plan = "kind" in tool ? tool : await planFor(work, call, tool, args);
  if ("kind" in plan) work.settle(call, plan);
  else if (plan.effect === "read") work.update(call, { state: "ready", plan });
  else await askForApproval(work, call, plan);
}

function parseArguments(text: string): JsonObject | null {
  try {
    const args: unknown = JSON.parse(text.trim() || "{}");
    return isJsonObject(args) ? args : null;
  } catch {
    return null;
  }
}

function switchSkill(work: Work, { name }: JsonObject): Outcome {
  const catalogue = catalogueOf(work);
  const skill = catalogue.find((candidate) => candidate.name === name);
  if (!maySwitch(work)) {
    return failure(
      "limit",
      "The skill has been switched too often.",
      "Go on with the active skill, or answer.",
    );
  }
  if (!skill) {
    const hint = `Use one of these, or answer without one: ${catalogue.map((known) => known.name).join(", ")}.`;
    return failure("bad_arguments", `There is no skill ${JSON.stringify(name)}.`, hint);
  }
  const input = skill.workflow?.whenRouted ? bindInputs(skill.workflow, "") : null;
  work.run.skill = skill.name;
  if (skill.workflow && input) work.run.workflow = { definition: skill.workflow, input };
  return {
    kind: "success",
    output: { text: `The skill ${skill.name} is now active. Follow its instructions.` },
  };
}

async function allowedTool(work: Work, name: string): Promise<Tool | Failure> {
  const tools = await toolsOf(work);
  const fullName = name.replace(/^mcp__/, "");
  const exact = tools.find((tool) => tool.name === name || tool.name === fullName);
  // A skill's instructions and workflow may use an MCP tool's bare name.
  const [bare, ...others] = tools.filter((tool) => tool.name.endsWith(`__${name}`));
  const tool = exact ?? (others.length === 0 ? bare : undefined);
  if (tool) return tool;

  const { skill } = work;
  if (!skill) return failure("not_allowed", "No skill is active.", `Call ${USE_SKILL} first.`);
  if (skill.tools.includes(name) && !skill.disallowedTools.includes(name)) {
    const why = `The tool ${name} is not available: its server is down or does not offer it.`;
    return failure("unavailable", why, "Try again later, or tell the operator.");
  }
  const hint = `Use one of its tools (${tools.map((known) => known.name).join(", ") || "it has none"}), or switch with ${USE_SKILL}.`;
  return failure("not_allowed", `The skill ${skill.name} may not use ${name}.`, hint);
}

async function planFor(work: Work, call: Call, tool: Tool, given: JsonObject): Promise<Plan | Failure> {
  const { words, redact } = work.services;
  let args: JsonObject | undefined;
  try {
    args = await withinLimit(work, tool, (signal) => tool.check(given, work.contextFor(call, signal)));
    const checked = structuredClone(args);
    const preview = await withinLimit(work, tool, async (signal) =>
      tool.preview?.(checked, work.contextFor(call, signal)),
    );
    return {
      skill: work.run.skill ?? "",
      tool: tool.name,
      args,
      effect: tool.effect,
      repeatable: tool.effect === "read" || tool.idempotent,
      final: tool.final,
      toolVersion: tool.version,
      summary: redact(preview || words.card.runTool(tool.name)),
    };
  } catch (error) {
    const failed = failureOf(work, tool, error);
    return args === undefined && isNamed(error, "ToolError") ? { ...failed, code: "bad_arguments" } : failed;
  }
}

async function askForApproval(work: Work, call: Call, plan: Plan): Promise<void> {
  const { run, services } = work;
  if (run.user.anonymous) {
    work.say(services.words.receipt.anonymous);
    return work.settle(
      call,
      failure("already_decided", services.words.receipt.anonymous, "The person has been told."),
    );
  }
  const fingerprint = fingerprintOf(run.user.id, plan);
  const twin = run.calls.find(
    (other) => other.approval && other.plan && fingerprintOf(run.user.id, other.plan) === fingerprint,
  );
  if (twin && twin.approval?.verdict !== "voided") {
    const why = "This exact change has already been put to the person in this request.";
    return work.settle(call, failure("already_decided", why, "Do not repeat it. Go by that call's result."));
  }
  const other = await findTwin(services.store.db, fingerprint, run);
  if (other) {
    const notice = services.words.receipt.twin[other.stage](other.code);
    work.say(notice);
    return work.settle(
      call,
      failure("already_pending", notice, "Do not repeat it. The person has been told."),
    );
  }
  const id = randomUUID();
  const code = newCode((limit) => randomInt(limit));
  work.ask(call, { id, code, callId: call.id, fingerprint, plan, lifeMs: services.limits.approval });
  work.log.info({ approvalId: id, tool: plan.tool }, "approval requested");
}

function fingerprintOf(userId: string, { tool, args }: Plan): string {
  return createHash("sha256")
    .update(stringify([userId, tool, args]))
    .digest("hex");
}
