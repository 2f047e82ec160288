import { resolve } from "node:path";
import { usageOf } from "../agent/help.ts";
import { withTools } from "../app/toolbox.ts";
import { inert } from "../channels/terminal/render.ts";
import type { Skill, SkillProblem } from "../core/skill.ts";
import { loadSkills } from "../skills/load.ts";
import { toolProblems } from "../skills/tool-names.ts";
import { loadContext } from "./context.ts";

export async function listSkills(dir: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const context = loadContext();
  const loaded = await loadSkills(dir ? [resolve(dir)] : context.config.skills);
  const { skills } = loaded;
  const available = await withTools(context.config, context.log, async (registry) =>
    registry.all().map(({ name }) => name),
  );
  const missing = await Promise.all(skills.map((skill) => toolProblems(skill, available)));
  const problems = [...loaded.problems, ...missing.flat()];

  if (json) {
    const listed = skills.map(({ name, description, tools, workflow, file }) => ({
      ...{ name, description, tools, file },
      workflow: workflow !== null,
    }));
    console.log(JSON.stringify({ skills: listed, problems }, null, 2));
  } else {
    const parts = [...skills.map(describeSkill), ...problems.map(describeProblem)];
    console.log(inert(parts.join("\n\n") || "No skills found. A skill is a folder that holds a SKILL.md."));
  }
}

function describeSkill(skill: Skill): string {
  return [
    `${usageOf(skill)}${skill.workflow ? "  (needs no model)" : ""}`,
    `  ${skill.description.replace(/\s+/g, " ")}`,
    `  Tools: ${skill.tools.join(", ") || "none"}`,
  ].join("\n");
}

function describeProblem({ severity, file, line, message, remedy }: SkillProblem): string {
  return `${severity}: ${file}:${line}: ${message}\n  ${remedy}`;
}
