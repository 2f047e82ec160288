import type { Channel } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import { counted, error, type Finding, off, ok, warning } from "../runtime/findings.ts";
import { roundsUnder } from "../skills/rounds.ts";
import type { Prompt, Skill, SkillProblem } from "../skills/skill.ts";
import { resolveToolNames, toolProblems, unmetNeeds } from "../skills/tool-names.ts";
import type { Tool } from "../tools/tool.ts";
import { descriptionFindings } from "./descriptions.ts";

/** What the bot would have if it started now. */
export interface Listing {
  tools: readonly Tool[];
  prompts: readonly Prompt[];
  skills: readonly Skill[];
  problems: readonly SkillProblem[];
  channels: readonly Channel[];
}

export async function checkSkills(config: Config, { tools, skills, problems }: Listing): Promise<Finding[]> {
  const names = tools.map(({ name }) => name);
  const missing = await Promise.all(skills.map((skill) => toolProblems(skill, names)));
  const waiting = skills.filter((skill) => unmetNeeds(skill, names).length > 0).map(({ name }) => name);
  const strays = Object.keys(config.access.skills).filter(
    (limited) =>
      !limited.includes("__") &&
      !skills.some(({ name, declaredName }) => [name, declaredName].includes(limited)),
  );
  return [
    ok(`${counted(skills.length - waiting.length, "skill")} ready.`),
    ...(waiting.length > 0
      ? [off(`Waiting for a service: ${waiting.join(", ")}.`, "`deskhand skills list` says what each needs.")]
      : []),
    ...[...problems, ...missing.flat()].map(({ severity, file, line, message, remedy }) => ({
      status: severity,
      message: `${file}:${line}: ${message}`,
      remedy,
    })),
    ...skills
      .filter((skill) => (skill.rounds ?? 0) > roundsUnder(skill, config.limits))
      .map((skill) =>
        warning(
          `The skill ${skill.name} asks for ${skill.rounds} rounds, and gets ${roundsUnder(skill, config.limits)}.`,
          "Raise limits.skillRounds, or lower the skill's `rounds`.",
        ),
      ),
    ...strays.map((name) =>
      error(`access.skills names ${name}, and there is no such skill.`, "Correct the name."),
    ),
  ];
}

/** Only tools that a skill uses, since the model sees no others. */
export function checkTools({ tools, skills }: Listing): Finding[] {
  const names = tools.map(({ name }) => name);
  const offered = skills.map((skill) => {
    const used = resolveToolNames(skill, names).names;
    return tools.filter(({ name }) => used.includes(name));
  });
  const findings = descriptionFindings(offered);
  const clear = `Skills use ${counted(new Set(offered.flat()).size, "tool")}, and no description is flagged.`;
  return findings.length > 0 ? findings : [ok(clear)];
}
