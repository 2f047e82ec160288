import type { Expression } from "../../expressions/expression.ts";
import { type Authority, judge } from "../../gate/judge.ts";
import type { Policy } from "../../gate/policy/config.ts";
import { covers } from "../../gate/policy/rules.ts";
import { asText, type Json, type JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { plain } from "../../text/markdown.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Job, Polled } from "../../tools/job.ts";
import type { Registry } from "../../tools/registry.ts";
import { isSignInNeeded } from "../../tools/sign-in.ts";
import { dataOf, type Tool, type ToolContext, type ToolOutput } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";

/** `registry` is the requester's view. */
type Needs = Authority & { registry: Registry };
type Entry = Policy["jobs"][number];
type Scope = { args: JsonObject; result: Json };

const WEB_ADDRESS = /^https?:\/\/[^\s<>]+$/;

/** The job that the config's `jobs` gives this write, if any. Its handle is the arguments of the read to poll. */
export function configuredJob(needs: Needs, write: string): Job | undefined {
  const entry = needs.policy.jobs.find(({ tool }) => covers(tool, write));
  if (!entry) return undefined;
  return {
    every: entry.every,
    within: entry.within,
    handleIn(output, args) {
      const scope = { args, result: dataOf(output) };
      if (entry.when && !holds(entry.when, scope)) return undefined;
      const values = Object.entries(entry.args).map(([name, expression]) => {
        const value = expression.evaluateAsJson(scope);
        if (value === null || value === "") throw new Error(`${expression.source} is empty`);
        return [name, value];
      });
      return Object.fromEntries(values);
    },
    poll: (handle, args, context) => poll(needs, entry, handle as JsonObject, args, context),
  };
}

/** @throws while its server is down, wants a sign-in or does not list it, all of which may pass. */
export async function toolNamed({ registry, words }: Needs, name: string): Promise<Tool> {
  const found = await registry.find(name);
  if (found.kind === "found") return found.tool;
  if (found.kind === "signIn") throw found.needed;
  throw new Error(found.kind === "gone" ? words.card.toolGone(name) : words.card.serverDown(found.server));
}

async function poll(
  needs: Needs,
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
  return { state: "done", output: { ...output, ...(entry.show && lines(entry.show, scope, needs.words)) } };
}

function holds(condition: Expression, scope: Scope): boolean {
  const value = condition.evaluate(scope);
  if (typeof value !== "boolean") throw new Error(`${condition.source} gave neither true nor false`);
  return value;
}

function lines(show: Record<string, Expression>, scope: Scope, words: Wording): ToolOutput {
  const values = Object.entries(show).map(([label, each]) => ({ label, value: shown(each, scope, words) }));
  // Escapes would spoil an address.
  const inline = (value: string): string => (WEB_ADDRESS.test(value) ? `<${value}>` : plain(value));
  return {
    text: values.map(({ label, value }) => `${label}: ${value}`).join("\n"),
    markdown: values.map(({ label, value }) => `- ${plain(label)}: ${inline(value)}`).join("\n"),
  };
}

/** The job has ended whether or not this can be read. */
function shown(expression: Expression, scope: Scope, { card }: Wording): string {
  try {
    return asText(expression.evaluateAsJson(scope));
  } catch (error) {
    return card.factMissing(messageOf(error));
  }
}
