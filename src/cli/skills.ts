import { resolve } from "node:path";
import { withInventory } from "../app/inventory.ts";
import { usageOf } from "../engine/steps/help.ts";
import { troubleOf } from "../runtime/source-status.ts";
import { loadSkills } from "../skills/load.ts";
import type { Skill, SkillProblem } from "../skills/skill.ts";
import { namesServer, serversHolding, toolProblems, unmetNeeds } from "../skills/tool-names.ts";
import { handoversOf } from "../skills/workflow-file.ts";
import { inert } from "../terminal/render.ts";
import type { Inventory } from "../tools/inventory.ts";
import { noticeForOperator } from "../tools/source-notices.ts";
import { type AsPersonFlags, personIn } from "./as-person.ts";
import { loadContext } from "./context.ts";

export async function listSkills(
  dir: string | undefined,
  flags: AsPersonFlags & { json?: boolean },
): Promise<void> {
  const { config, log } = await loadContext({ demo: flags.demo, quiet: true });
  const [inventory, configured] = await withInventory(
    config,
    log,
    personIn(flags, config),
    async (taken, { skillFolders }) => [taken, await loadSkills(skillFolders)] as const,
  );
  const { names, sources } = inventory;
  const otherSkills = configured.skills.map(({ name }) => name);
  const loaded = dir ? await loadSkills([resolve(dir)], { otherSkills }) : configured;
  const { skills } = loaded;
  const missing = await Promise.all(skills.map((skill) => toolProblems(skill, names, inventory)));
  const problems = [...loaded.problems, ...missing.flat()];

  if (flags.json) {
    const listed = skills.map((skill) => skillAsJson(skill, inventory));
    console.log(JSON.stringify({ skills: listed, problems, sources }, null, 2));
  } else {
    const parts = [
      ...skills.map((skill) => describeSkill(skill, inventory)),
      ...problems.map(describeProblem),
      ...sources
        .filter(({ state }) => state !== "ready")
        .map((source) => noticeForOperator(source, "en", flags.as)),
    ];
    console.log(inert(parts.join("\n\n") || "No skills found. A skill is a folder that holds a SKILL.md."));
  }
}

function skillAsJson(skill: Skill, inventory: Inventory): object {
  const { name, description, tools, file, workflow, requires } = skill;
  const needs = unmetNeeds(skill, inventory.names);
  const available = needs.length === 0;
  const waitsFor = serversHolding(skill, inventory).map((source) => source.name);
  const setup = available || waitsFor.length > 0 ? undefined : requires?.setup;
  return { name, description, tools, file, workflow: workflow !== null, available, needs, waitsFor, setup };
}

function describeSkill(skill: Skill, inventory: Inventory): string {
  const needs = unmetNeeds(skill, inventory.names);
  const needsNoModel = skill.workflow && handoversOf(skill.workflow).length === 0;
  const note = needs.length > 0 ? "  (not available)" : needsNoModel ? "  (needs no model)" : "";
  const lacking = needs.map((need) => need.replaceAll("|", " or ")).join(", ");
  const held = serversHolding(skill, inventory).map(
    (server) =>
      `  Its tools ${namesServer(skill, server.name) ? "need" : "may be those of"} ${server.name}, which ${troubleOf(server)}.`,
  );
  return [
    `${usageOf(skill)}${note}`,
    `  ${skill.description.replace(/\s+/g, " ")}`,
    `  Tools: ${skill.tools.join(", ") || "none"}`,
    ...(lacking ? [`  Needs: ${lacking}. ${held.length > 0 ? "" : skill.requires?.setup}`.trimEnd()] : []),
    ...held,
  ].join("\n");
}

function describeProblem({ severity, file, line, message, remedy }: SkillProblem): string {
  return `${severity}: ${file}:${line}: ${message}\n  ${remedy}`;
}
