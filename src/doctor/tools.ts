import type { Channel } from "../channel-api/channel.ts";
import { type Config, isShippedSkill } from "../config/load.ts";
import { counted, error, type Finding, off, ok, warning } from "../runtime/findings.ts";
import { isFailing, type SourceStatus, troubleOf } from "../runtime/source-status.ts";
import { roundsUnder } from "../skills/rounds.ts";
import type { Prompt, Skill, SkillProblem } from "../skills/skill.ts";
import {
  resolveToolNames,
  type Supply,
  serversHolding,
  toolProblems,
  unmetNeeds,
} from "../skills/tool-names.ts";
import type { Tool } from "../tools/tool.ts";
import { descriptionFindings } from "./descriptions.ts";

/** What the bot would have if it started now. */
export interface DryStart extends Supply {
  tools: readonly Tool[];
  prompts: readonly Prompt[];
  skills: readonly Skill[];
  problems: readonly SkillProblem[];
  channels: readonly Channel[];
}

export async function checkSkills(config: Config, dryStart: DryStart): Promise<Finding[]> {
  const { names, skills, problems } = dryStart;
  const missing = await Promise.all(skills.map((skill) => toolProblems(skill, names, dryStart)));
  // Everyone has the shipped skills, so their lack of a tool says nothing about the servers in this config.
  const heldBy = (skill: Skill): SourceStatus[] =>
    serversHolding(skill, dryStart).filter(
      (source) => isFailing(source) && (config.demo || !isShippedSkill(skill)),
    );
  const held = skills.filter((skill) => heldBy(skill).length > 0);
  const waiting = skills
    .filter((skill) => !held.includes(skill) && unmetNeeds(skill, names).length > 0)
    .map(({ name }) => name);
  const strays = Object.keys(config.access.skills).filter(
    (limited) =>
      !limited.includes("__") &&
      !skills.some(({ name, declaredName }) => [name, declaredName].includes(limited)),
  );
  return [
    ok(`${counted(skills.length - waiting.length - held.length, "skill")} ready.`),
    ...[...new Set(held.flatMap(heldBy))].map((server) => {
      const lacking = held.filter((skill) => heldBy(skill).includes(server)).map(({ name }) => name);
      return off(
        `The server ${server.name} ${troubleOf(server)}, and may have the tools that these lack: ${lacking.join(", ")}.`,
        "Mend it, and run deskhand doctor again.",
      );
    }),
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
export function checkTools({ tools, skills }: DryStart): Finding[] {
  const names = tools.map(({ name }) => name);
  const offered = skills.map((skill) => {
    const used = resolveToolNames(skill, names).names;
    return tools.filter(({ name }) => used.includes(name));
  });
  const findings = descriptionFindings(offered);
  const clear = `Skills use ${counted(new Set(offered.flat()).size, "tool")}, and no description is flagged.`;
  return findings.length > 0 ? findings : [ok(clear)];
}
