import { parseDecision } from "../channel-api/typed-decision.ts";
import type { SharedServices } from "../engine/services.ts";
import { usageOf } from "../engine/steps/help.ts";
import { barredSkills } from "../gate/access.ts";
import type { Skill } from "../skills/skill.ts";
import { belongsTo, unmetNeeds } from "../skills/tool-names.ts";
import { bindInputs } from "../skills/workflow-inputs.ts";
import { type Command, parseCommand } from "../text/command.ts";
import { nearestTo } from "../text/spelling.ts";
import { whyUnavailable } from "../tools/source-notices.ts";
import { type ToolContext, ToolError } from "../tools/tool.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

type Needs = Pick<SharedServices, "skills" | "registry" | "words" | "policy" | "people" | "log">;

/** The command that a scheduled request names, if it names one, and its skill, if there is one. */
export function commandIn({ skills, words }: Needs, text: string): (Command & { skill?: Skill }) | null {
  const commands = skills().filter(({ userInvocable }) => userInvocable);
  const command = parseCommand(text, [...commands.map(({ name }) => name), ...Object.keys(words.help.own)]);
  return command && { ...command, skill: commands.find(({ name }) => name === command.name) };
}

/** Where a platform keeps slash commands for itself, people type `/deskhand weekly-report`, and a model copies that. */
export function withoutAppCommand(text: string): string {
  return text.replace(/^\/deskhand\s+\/?(?=\S)/i, "/");
}

/** Whether it names a command that has gone. A server that is down may only be hiding it. */
export function isGone(needs: Needs, text: string): boolean {
  const command = commandIn(needs, text);
  if (!command || command.skill) return false;
  return !needs.registry.sources.some(({ name }) => belongsTo(command.name, name.toLowerCase()));
}

/** @throws `ToolError` unless the request would start, if this person typed it here now. */
export async function refuseUnfit(needs: Needs, text: string, { user, room }: ToolContext): Promise<void> {
  const { words, registry } = needs;
  const say = SCHEDULE_WORDING[words.language].refused;
  const command = commandIn(needs, text);
  if (parseDecision(text) || (command && !command.skill && Object.hasOwn(words.help.own, command.name)))
    throw new ToolError(say.control, say.controlHint);
  if (!command) return;
  const { skill, name, rest } = command;
  if (!skill) {
    const meant = nearestTo(
      name,
      needs.skills().flatMap((each) => (each.userInvocable ? each.name : [])),
    );
    throw new ToolError(say.unknown(name), meant ? say.meant(meant) : say.unknownHint);
  }
  const barred = (await barredSkills(needs, user, room)).get(name);
  if (barred) throw new ToolError(barred, say.barredHint);
  // A server that is down, or wants a sign-in, may have the missing tools by then.
  const allKnown = registry.sources.every((source) => source.tools() !== null);
  if (allKnown && unmetNeeds(skill, registry.names()).length > 0)
    throw new ToolError(whyUnavailable(skill, [], words), say.barredHint);
  // Words that do not fit a workflow go to the model.
  const takes = skill.prompt ?? (rest === "" ? skill.workflow : undefined);
  if (takes && !bindInputs(takes, rest))
    throw new ToolError(say.inputs(name), say.inputsHint(usageOf(skill)));
}
