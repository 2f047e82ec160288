import type { Expression } from "../../expressions/expression.ts";
import { type Authority, judge } from "../../gate/judge.ts";
import type { Policy } from "../../gate/policy/config.ts";
import { covers } from "../../gate/policy/rules.ts";
import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Registry } from "../../tools/registry.ts";
import { isSignInNeeded } from "../../tools/sign-in.ts";
import { dataOf, type Tool, type ToolContext, type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";
import type { Job, Polled } from "./job.ts";

/** `registry` is the requester's view. */
export type JobNeeds = Authority & { registry: Registry };
type Entry = Policy["jobs"][number];
type Scope = { args: JsonObject; result: Json };

/** A longer result is no list to read in a chat. */
const MOST_LISTED_CHARS = 4_000;

/** The job that the config's `jobs` gives this write, if any. Its handle is the arguments of the read to poll. */
export function configuredJob(needs: JobNeeds, write: string): Job | undefined {
  const entry = needs.policy.jobs.find(({ tool }) => covers(tool, write));
  if (!entry) return undefined;
  return {
    startedBy(output, args) {
      const scope = { args, result: dataOf(output) };
      if (entry.when && !holds(entry.when, scope)) return undefined;
      const values = Object.entries(entry.args).map(([name, expression]) => {
        const value = expression.evaluateAsJson(scope);
        if (value === null || value === "") throw new Error(`${expression.source} is empty`);
        return [name, value];
      });
      return { handle: Object.fromEntries(values), everyMs: entry.every, withinMs: entry.within };
    },
    poll: (handle, args, context) => poll(needs, entry, handle as JsonObject, args, context),
  };
}

/** @throws while its server is down, wants a sign-in or does not list it, all of which may pass. */
export async function toolNamed({ registry, words }: JobNeeds, name: string): Promise<Tool> {
  const found = await registry.find(name);
  if (found.kind === "found") return found.tool;
  if (found.kind === "signIn") throw found.needed;
  throw new Error(found.kind === "gone" ? words.card.toolGone(name) : words.card.serverDown(found.server));
}

async function poll(
  needs: JobNeeds,
  entry: Entry,
  handle: JsonObject,
  written: JsonObject,
  context: ToolContext,
): Promise<Polled> {
  const say = JOB_WORDING[context.language];
  const tool = await toolNamed(needs, entry.poll);
  if (tool.effect !== "read" || tool.startsTask) return { state: "given_up", why: say.notARead(tool.name) };
  let args: JsonObject;
  try {
    args = await tool.check(handle, context);
  } catch (error) {
    if (!isToolError(error) || isSignInNeeded(error)) throw error;
    return { state: "given_up", why: `${tool.name}: ${error.message}` };
  }
  // The write's approval covers its polls, so a rule that would ask is passed.
  const subject = { tool: tool.name, effect: tool.effect, args, skill: context.skill ?? "" };
  const judgement = await judge({ ...needs, patient: true }, subject, context.user);
  if (judgement.kind === "refuse") return { state: "given_up", why: judgement.why };

  const output = await tool.run(args, context);
  const scope = { args: written, result: dataOf(output) };
  if (entry.failed && holds(entry.failed, scope))
    return { state: "failed", why: entry.why ? shown(entry.why, scope, needs.words) : output.text };
  if (!holds(entry.done, scope)) return { state: "running" };
  if (!entry.show) return { state: "done", ...withoutFraming(output) };
  const fields = Object.entries(entry.show).map(([label, each]) => [label, shown(each, scope, needs.words)]);
  return { state: "done", output, fields: Object.fromEntries(fields) };
}

function holds(condition: Expression, scope: Scope): boolean {
  const value = condition.evaluate(scope);
  if (typeof value !== "boolean") throw new Error(`${condition.source} gave neither true nor false`);
  return value;
}

/** Where a result has no words for people, its data is posted without what frames it for the model. */
function withoutFraming(output: ToolOutput): { output: ToolOutput; fields?: Record<string, string> } {
  if (output.markdown !== undefined || textForPeople(output) !== output.text) return { output };
  const data = dataOf(output);
  const text = asText(data);
  if (!isJsonObject(data) || text.length > MOST_LISTED_CHARS) return { output: { ...output, text } };
  const filled = Object.entries(data).filter(([, value]) => value !== null && value !== "");
  return { output, fields: Object.fromEntries(filled.map(([key, value]) => [key, asText(value)])) };
}

/** The job has ended whether or not this can be read. */
function shown(expression: Expression, scope: Scope, { card }: Wording): string {
  try {
    return asText(expression.evaluateAsJson(scope));
  } catch (error) {
    return card.factMissing(messageOf(error));
  }
}
