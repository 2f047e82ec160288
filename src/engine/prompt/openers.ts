import type { ModelCall, ToolSpec } from "../../model/model.ts";
import type { Skill } from "../../skills/skill.ts";
import { resolveToolNames } from "../../skills/tool-names.ts";
import { goesBy } from "../../tools/own-names.ts";
import type { Tool } from "../../tools/tool.ts";

// A skill's usual first read is offered before any skill is chosen, and calling it chooses the skill. That saves a turn.

export interface Opener {
  skill: string;
  tool: Tool;
}

/** Each goes with every message that has no skill yet. */
const MOST_OPENERS = 12;

/** Only plain reads, since the model has not seen the skill's instructions. One that two skills name would choose neither. */
export function openersOf(skills: readonly Skill[], tools: readonly Tool[]): Opener[] {
  const available = tools.map(({ name }) => name);
  const all = skills.flatMap((skill) => {
    // Its workflow begins only when it is chosen by name.
    if (!skill.opensWith || skill.workflow?.whenRouted) return [];
    const own = resolveToolNames(skill, available).names;
    const { names } = resolveToolNames({ tools: skill.opensWith, disallowedTools: [] }, own);
    return tools
      .filter(
        ({ name, effect, personal, final }) =>
          names.includes(name) && effect === "read" && !personal && !final,
      )
      .map((tool) => ({ skill: skill.name, tool }));
  });
  return all
    .filter((one) => all.every((other) => other === one || other.tool !== one.tool))
    .slice(0, MOST_OPENERS);
}

export function openerSpec({ skill, tool: { name, description, parameters } }: Opener): ToolSpec {
  const said = `${description} Calling it also activates the skill ${skill}.`;
  return { name, description: said, parameters, shortcut: true };
}

export function skillOpenedBy(calls: readonly ModelCall[], openers: readonly Opener[]): string | undefined {
  return calls.flatMap(({ name }) => openers.find(({ tool }) => goesBy(tool, name))?.skill ?? [])[0];
}
