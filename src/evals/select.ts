import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { User } from "../channel-api/user.ts";
import { isJsonObject } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";
import { FileProblems } from "../skills/problems.ts";
import { readText } from "../skills/read-text.ts";
import type { Skill, SkillProblem } from "../skills/skill.ts";
import { listsTool, type Supply, serversHolding, unmetNeeds } from "../skills/tool-names.ts";
import { askUser } from "../tools/ask-user.ts";
import { noticeForOperator } from "../tools/source-notices.ts";
import type { Tool } from "../tools/tool.ts";
import { ANY_WRITE, type EvalCase, NO_SKILL, parseCases } from "./cases.ts";
import { means } from "./match.ts";
import { type CaseLabel, labelOf } from "./result.ts";

/** What the names in a case may refer to. */
export interface World {
  skills: readonly Skill[];
  skillProblems: readonly SkillProblem[];
  tools: readonly Pick<Tool, "name" | "parameters">[];
  /** How the servers stand, if any takes a sign-in. */
  servers?: Omit<Supply, "names">;
  askerOf(name: string | undefined): User | undefined;
  /** Its cases are written for sample data that is not there. */
  needsDemo(skill: Skill): boolean;
}

export interface Filter {
  skills: readonly string[];
  tags: readonly string[];
  skipTags: readonly string[];
}

export interface Skipped {
  skill: string;
  cases: number;
  why: string;
}

export interface Selection {
  cases: { test: EvalCase; label: CaseLabel; user: User }[];
  /** Every case of the chosen skills, including those that are left out. */
  written: CaseLabel[];
  skipped: Skipped[];
}

/** @throws with every mistake in the chosen skills' files, before any time is spent on the model. */
export async function selectCases(world: World, filter: Filter): Promise<Selection> {
  const selection: Selection = { cases: [], written: [], skipped: [] };
  // A skill that did not load must not pass by having no cases.
  const errors = world.skillProblems.filter(
    ({ severity, file }) => severity === "error" && filter.skills.length === 0 && casesFileBeside(file),
  );
  for (const skill of chosenSkills(world, filter)) {
    const file = casesFileBeside(skill.file);
    if (!file) continue;
    const problems = new FileProblems(file);
    const text = await readText(problems);
    const obstacle = world.needsDemo(skill) ? "written for the sample data; add --demo" : unmet(skill, world);
    for (const test of text === null ? [] : parseCases(text, skill.name, problems)) {
      const why = obstacle ?? checkNames(test, world, problems);
      const user = world.askerOf(test.as);
      const label = labelOf(test, selection.written);
      selection.written.push(label);
      if (!isTagged(test, filter)) continue;
      if (why) skip(selection.skipped, skill.name, why);
      else if (user) selection.cases.push({ test, label, user });
    }
    errors.push(...problems.found.toSorted((a, b) => a.line - b.line));
  }
  if (errors.length > 0) {
    const lines = errors.map(({ file, line, message, remedy }) => `${file}:${line}: ${message} ${remedy}`);
    throw new AppError("evals_invalid", lines.join("\n"));
  }
  return selection;
}

function chosenSkills({ skills }: World, filter: Filter): readonly Skill[] {
  if (filter.skills.length === 0) return skills;
  return [...new Set(filter.skills.map((typed) => typed.replace(/^\//, "")))].map((name) => {
    const skill = skills.find((it) => it.name === name);
    if (!skill)
      throw new AppError(
        "evals_invalid",
        `There is no skill "${name}". \`deskhand skills list\` shows them.`,
      );
    if (casesFileBeside(skill.file)) return skill;
    throw new AppError("evals_invalid", `${name} has no cases. Write an evals.yaml beside its SKILL.md.`);
  });
}

function casesFileBeside(file: string): string | undefined {
  const paths = file ? ["evals.yaml", "evals.yml"].map((name) => join(dirname(file), name)) : [];
  return paths.find((path) => existsSync(path));
}

function isTagged({ tags }: EvalCase, filter: Filter): boolean {
  const has = (wanted: string): boolean => tags.some((tag) => tag.toLowerCase() === wanted.toLowerCase());
  return (filter.tags.length === 0 || filter.tags.some(has)) && !filter.skipTags.some(has);
}

function skip(skipped: Skipped[], skill: string, why: string): void {
  const same = skipped.find((it) => it.skill === skill && it.why === why);
  if (same) same.cases++;
  else skipped.push({ skill, cases: 1, why });
}

function unmet(skill: Skill, { tools, servers }: World): string | undefined {
  const names = tools.map(({ name }) => name);
  const needs = unmetNeeds(skill, names);
  const awaited = servers && serversHolding(skill, { ...servers, names }).find(({ listed }) => !listed);
  if (awaited) return noticeForOperator(awaited, "en").replaceAll("\n", " ");
  if (needs.length === 0) return undefined;
  return `${skill.name} needs ${needs.join(", ").replaceAll("|", " or ")}. ${skill.requires?.setup ?? ""}`.trim();
}

/** Reports the names that mean nothing. Returns why the case cannot run here, if a service is missing. */
function checkNames(test: EvalCase, world: World, problems: FileProblems): string | undefined {
  const { skills } = world;
  const obstacles = test.route.map((name, at) => {
    const skill = skills.find((it) => it.name === name);
    if (!skill && name !== NO_SKILL) {
      const remedy = `Use ${NO_SKILL}, or a name from \`deskhand skills list\`.`;
      problems.error(test.lineOf(["route", at]), `There is no skill "${name}".`, remedy);
    }
    return skill && unmet(skill, world);
  });
  if (!world.askerOf(test.as)) {
    const remedy = "Use a name under people, or an identity such as slack:U123.";
    problems.error(test.lineOf(["as"]), `There is nobody called "${test.as}".`, remedy);
  }
  if (obstacles.every(Boolean)) return obstacles[0];

  const toolsCalled = (name: string, line: number): World["tools"] => {
    const found = [...world.tools, askUser].filter((tool) => means(name, tool.name));
    // One that only waits for its service is no mistake.
    const awaited = skills.some(
      (skill) =>
        skill.requires?.tools.some((need) => need.split("|").includes(name)) ||
        (unmet(skill, world) && listsTool(skill, name)),
    );
    if (found.length === 0 && !awaited)
      problems.error(
        line,
        `There is no tool "${name}".`,
        "Correct the name, or add its module, MCP server or API.",
      );
    return found;
  };
  for (const [at, name] of test.never.tools.entries())
    if (name !== ANY_WRITE) toolsCalled(name, test.lineOf(["never", "tools", at]));
  const absent = test.calls.filter(({ tool, args }, at) => {
    const found = toolsCalled(tool, test.lineOf(["calls", at, "tool"]));
    const known = found.flatMap(({ parameters: { properties } }) =>
      isJsonObject(properties) ? Object.keys(properties) : [],
    );
    for (const name of Object.keys(args).filter((it) => known.length > 0 && !known.includes(it))) {
      const line = test.lineOf(["calls", at, "args", name]);
      problems.error(line, `${tool} has no argument "${name}".`, `Use one of ${known.join(", ")}.`);
    }
    return found.length === 0;
  });
  return absent[0] && `${absent[0].tool} is not configured`;
}
