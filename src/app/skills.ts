import type { Config } from "../config/load.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { openSkillLibrary } from "../skills/library.ts";
import type { Prompt, Skill, SkillProblem } from "../skills/skill.ts";
import { resolveToolNames, toolProblems, unmetNeeds } from "../skills/tool-names.ts";
import { hintFor } from "../skills/workflow-file.ts";
import type { Registry } from "../tools/registry.ts";
import { statusOf } from "../tools/source.ts";

export interface Skills {
  /** As they stand now: the folders' skills, and MCP servers' prompts. */
  all(): Skill[];
  problems(): readonly SkillProblem[];
  close(): Promise<void>;
}

export async function openSkills(config: Config, registry: Registry, log: Log): Promise<Skills> {
  const onProblems = (problems: readonly SkillProblem[]): void => {
    for (const { severity, file, line, message, remedy } of problems) {
      log[severity === "error" ? "error" : "warn"]({}, `${file}:${line}: ${message} ${remedy}`);
    }
  };
  const checkTools = async (skills: readonly Skill[]): Promise<void> => {
    if (!(await registry.listed())) return;
    const names = registry.names();
    const servers = { sources: registry.sources.map(statusOf), optionalTools: registry.optionalTools };
    for (const skill of skills) onProblems(await toolProblems(skill, names, servers));
    for (const warning of waysRound(config, skills, names)) log.warn({}, warning);
  };
  const onReload = (skills: readonly Skill[]): void => {
    log.info({ skills: skills.length }, "skills reloaded");
    const stray = strayAccess(config, skills);
    if (stray) log.error({}, stray);
    void checkTools(skills);
  };
  const library = await openSkillLibrary(config.skills, {
    optionalDirs: config.laterSkills,
    onProblems,
    onReload,
  });
  void checkTools(library.all());

  const all = (): Skill[] => [
    ...library.all(),
    ...registry.sources.flatMap((source) => source.prompts?.() ?? []).map(asCommand),
  ];
  const message = strayAccess(config, library.all());
  if (message) {
    // It may be one of those that did not load, and a broken skill must not stop the others.
    if (!library.problems().some(({ severity }) => severity === "error")) {
      await library.close();
      throw new AppError("config_invalid", message);
    }
    log.warn({}, message);
  }
  return { all, problems: () => library.problems(), close: () => library.close() };
}

/** Limiting a skill keeps nobody from a tool that an open skill lists too. */
function waysRound({ access }: Config, skills: readonly Skill[], tools: readonly string[]): string[] {
  const usable = skills.filter((skill) => unmetNeeds(skill, tools).length === 0);
  const isLimited = ({ name, declaredName = name }: Skill): boolean =>
    Object.hasOwn(access.skills, declaredName);
  const toolsOf = (skill: Skill): string[] => resolveToolNames(skill, tools).names;
  return usable.filter(isLimited).flatMap((limited) =>
    usable.flatMap((other) => {
      const shared = isLimited(other) ? [] : toolsOf(other).filter((tool) => toolsOf(limited).includes(tool));
      return shared.length === 0
        ? []
        : `/${limited.name} is limited, but the open skill /${other.name} also lists ${shared.join(", ")}. If that matters, limit it too, or add a rule for the tool.`;
    }),
  );
}

/** Prompts are left out, since their servers may not have answered yet. */
function strayAccess({ access }: Config, skills: readonly Skill[]): string | undefined {
  const names = skills.flatMap(({ name, declaredName }) => [name, declaredName]);
  const stray = Object.keys(access.skills).find((name) => !name.includes("__") && !names.includes(name));
  return (
    stray &&
    `access.skills names ${stray}, and there is no such skill. Correct the name, since the skill that was meant is open to everyone.`
  );
}

/** A prompt brings no tools: a server must not be able to grant itself what no skill lists. */
export function asCommand(prompt: Prompt): Skill {
  return {
    ...{ name: prompt.name, description: prompt.description, argumentHint: hintFor(prompt.inputs), prompt },
    ...{ instructions: "", tools: [], disallowedTools: [], workflow: null, file: "" },
    modelInvocable: false,
    userInvocable: true,
  };
}
