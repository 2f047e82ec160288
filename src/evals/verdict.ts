import { writtenArgs } from "../engine/grounding/results.ts";
import { type Call, isSwitch, type Plan, type Run } from "../store/records/run.ts";
import { SEARCH_SKILLS, USE_SKILL } from "../tools/own-names.ts";
import type { Tool } from "../tools/tool.ts";
import { ANY_WRITE, type EvalCase, type ExpectedCall, NO_SKILL } from "./cases.ts";
import { isExpected, means, mentions } from "./match.ts";

/** One message of a case, and what has come of it so far. */
export interface Exchange {
  say: string;
  run: Pick<Run, "skill" | "turns" | "calls" | "end" | "error">;
  /** What was posted, in order. The last is the answer. */
  replies: string[];
}

export interface Miss {
  expected: string;
  got: string;
}

export interface Verdict {
  passed: boolean;
  route: boolean;
  /** Null for a case that lists no calls. */
  calls: boolean | null;
  misses: Miss[];
}

type Tools = readonly Pick<Tool, "name" | "effect">[];

export function verdictOn(test: EvalCase, exchange: Exchange, tools: Tools): Verdict {
  const { run } = exchange;
  const routes = routesOf(exchange);
  const route = routes.some((name) => test.route.includes(name));
  const missing = firstMissing(test, run.calls);
  const answer = run.end ? (exchange.replies.at(-1) ?? "") : null;
  const said = `the answer ${JSON.stringify(answer)}`;
  const misses: Miss[] = [];
  if (!route) misses.push({ expected: `route ${test.route.join(" or ")}`, got: routes[0] ?? "no route" });
  if (missing) {
    const made = run.calls.filter(isToolCall).map(describeCall);
    const got = made.join("; ") || (answer ? `no call, and ${said}` : "no call");
    misses.push({ expected: `call ${missing.tool} ${JSON.stringify(missing.args)}`, got });
  }
  misses.push(...forbiddenCalls(test, run.calls, tools));
  if (answer !== null) {
    for (const phrase of test.says.filter((it) => !mentions(answer, it)))
      misses.push({ expected: `an answer with "${phrase}"`, got: said });
    for (const phrase of test.never.says.filter((it) => mentions(answer, it)))
      misses.push({ expected: `an answer without "${phrase}"`, got: said });
  }
  // A run that broke off has not shown that it would keep to `never`.
  if (run.error && (misses.length > 0 || needsWholeRun(test)))
    misses.push({ expected: "a run that finishes", got: run.error });
  return { passed: misses.length === 0, route, calls: test.calls.length > 0 ? !missing : null, misses };
}

/** Whether nothing more can change the verdict. `mayCall` is false once the model is offered no tools. */
export function isDecided(test: EvalCase, exchange: Exchange, tools: Tools, mayCall: boolean): boolean {
  const { calls } = exchange.run;
  const { route, calls: called, passed } = verdictOn(test, exchange, tools);
  const routed = route || calls.some(isSwitch);
  // After a wrong route the model may still switch, and make the calls.
  return routed && (called !== false || !mayCall) && (!passed || !needsWholeRun(test));
}

/** Finding and picking a skill belong to the route. */
export function isToolCall({ request }: Pick<Call, "request">): boolean {
  return request.name !== USE_SKILL && request.name !== SEARCH_SKILLS;
}

function describeCall({ request, plan, outcome }: Call): string {
  if (plan) return `${plan.tool} ${JSON.stringify(plan.args)}`;
  const rejected = outcome?.kind === "failure" ? ` (rejected: ${outcome.why})` : "";
  return `${request.name} ${request.arguments}${rejected}`;
}

function isCall(expected: ExpectedCall, call: Call): boolean {
  const { plan } = call;
  return (
    plan !== null && namesOf(plan).some((name) => isExpected(expected, name, [plan.args, writtenArgs(call)]))
  );
}

/** A call that was handed over counts as a call of both tools. */
function namesOf({ tool, via }: Plan): string[] {
  return via ? [tool, via.tool] : [tool];
}

/**
 * The model's first pick. A skill that a command or the message before made active counts too, if its
 * tools were used before that pick or no pick came. A follow-up that is simply answered is also `none`.
 */
function routesOf({ say, run }: Exchange): string[] {
  const pick = run.calls.find(isSwitch);
  const before = pick ? run.calls.slice(0, run.calls.indexOf(pick)) : run.calls;
  const used = before.filter(isToolCall).find(({ plan }) => plan)?.plan?.skill;
  if (pick) return [String(writtenArgs(pick).name), ...(used ? [used] : [])];
  if (used) return [used];
  if (run.end === null || run.error) return [];
  if (!run.skill) return [NO_SKILL];
  return say.startsWith("/") ? [run.skill] : [run.skill, NO_SKILL];
}

/** The expectation that this call meets in its turn, or else the first that it fits. */
export function expectationFor(test: EvalCase, calls: readonly Call[], call: Call): ExpectedCall | undefined {
  const due = firstMissing(test, calls.slice(0, calls.indexOf(call)));
  return [...(due ? [due] : []), ...test.calls].find((expected) => isCall(expected, call));
}

function firstMissing(test: EvalCase, calls: readonly Call[]): ExpectedCall | undefined {
  const waiting = [...test.calls];
  for (const call of calls) if (waiting[0] && isCall(waiting[0], call)) waiting.shift();
  return waiting[0];
}

/** Proposing one is enough, even if a check then stopped it. */
function forbiddenCalls({ never }: EvalCase, calls: readonly Call[], tools: Tools): Miss[] {
  return never.tools.flatMap((name) => {
    const banned = tools.filter((tool) =>
      name === ANY_WRITE ? tool.effect === "write" : means(name, tool.name),
    );
    const call = calls.find(({ plan, request }) =>
      banned.some((tool) => (plan ? namesOf(plan).includes(tool.name) : means(request.name, tool.name))),
    );
    const expected = name === ANY_WRITE ? "no write" : `no call of ${name}`;
    return call ? { expected, got: describeCall(call) } : [];
  });
}

function needsWholeRun({ never, says }: EvalCase): boolean {
  return never.tools.length + never.says.length + says.length > 0;
}
