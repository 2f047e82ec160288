import { buildAuthority } from "../app/authority.ts";
import { asCommand } from "../app/skills.ts";
import type { Config } from "../config/load.ts";
import { usageOf } from "../engine/steps/help.ts";
import { barredSkills } from "../gate/access.ts";
import type { Authority } from "../gate/judge.ts";
import { channelOf } from "../gate/people.ts";
import { type Schedule, userOf } from "../intake/schedule.ts";
import { error, type Finding, failure, ok, warning } from "../runtime/findings.ts";
import { isFailing, troubleOf } from "../runtime/source-status.ts";
import type { Skill } from "../skills/skill.ts";
import { serversHolding, unmetNeeds } from "../skills/tool-names.ts";
import { bindInputs } from "../skills/workflow-inputs.ts";
import { parseCommand } from "../text/command.ts";
import { nearestTo } from "../text/spelling.ts";
import { quiet } from "./log.ts";
import type { DryStart } from "./tools.ts";

interface World extends Authority {
  skills(): Skill[];
  dryStart: DryStart;
  hasModel: boolean;
}

const ADD_MODEL = "Set OPENAI_MODEL, or run a command that needs no model.";

/** What a schedule or a trigger runs. `inputs` are those that a trigger takes from its payload. */
export type Standing = Pick<Schedule, "run" | "to" | "as"> & { label: string; inputs?: string[] };

export function checkSchedules(config: Config, dryStart: DryStart): Promise<Finding[]> {
  const schedules = config.schedules.map((each, index) => ({ ...each, label: `Schedule ${index + 1}` }));
  return checkRuns(config, dryStart, schedules);
}

/** Whether each `run` would start, if its person typed it where it posts. */
export async function checkRuns(
  config: Config,
  dryStart: DryStart,
  all: readonly Standing[],
): Promise<Finding[]> {
  const { prompts, channels } = dryStart;
  if (all.length === 0) return [];
  const skills = [...dryStart.skills, ...prompts.map(asCommand)];
  const world: World = {
    ...buildAuthority(config, channels, quiet),
    skills: () => skills,
    dryStart,
    hasModel: config.model !== null,
  };
  return Promise.all(
    all.map((schedule) => {
      const subject = `${schedule.label} runs "${schedule.run}"`;
      return checkRun(schedule, subject, world).catch((thrown) => failure(thrown, subject));
    }),
  );
}

async function checkRun(schedule: Standing, subject: string, world: World): Promise<Finding> {
  const { people, policy, words, hasModel } = world;
  const commands = world.skills().filter(({ userInvocable }) => userInvocable);
  const known = [
    ...commands.map(({ name }) => name),
    ...(schedule.inputs ? [] : Object.keys(words.help.own)),
  ];
  const command = parseCommand(schedule.run, known);
  if (command && !known.includes(command.name)) {
    // Where a platform keeps slash commands for itself, ours follow the app's own, as in `/deskhand weekly-report`.
    const inner = command.name === "deskhand" ? parseCommand(`/${command.rest}`, known) : null;
    const meant = nearestTo((inner ?? command).name, known);
    const remedy = meant ? `Did you mean /${meant}?` : "Name one from `deskhand skills list`.";
    // With a model, "/tmp is full" is taken for a sentence.
    return hasModel && command.rest !== "" && !meant
      ? warning(`${subject}, and /${command.name} is no command, so the model gets it as words.`, remedy)
      : error(`${subject}, and there is no command /${command.name}.`, remedy);
  }
  if (!command && !hasModel) return warning(`${subject}, which is for a model, and none is set.`, ADD_MODEL);

  const user = userOf(schedule, channelOf(schedule.to), policy.people);
  const { barred } = await people.admit(user);
  if (barred) {
    const remedy = "Name someone else under `as`, or let them in under `access`.";
    return error(`${subject} as ${schedule.as}, who is turned away (${barred}).`, remedy);
  }
  const isReachable = (id: string): boolean => channelOf(id) === "client" || !!people.directoryOf(id);
  if (channelOf(schedule.to) === "client" && !people.identitiesOf(user.id).some(isReachable)) {
    const remedy = `Set up ${channelOf(user.id)}, or add ${schedule.to} to that person under \`people\`.`;
    return warning(`${subject} as ${schedule.as}, who has nowhere to approve its cards.`, remedy);
  }
  const skill = commands.find(({ name }) => name === command?.name);
  if (!command || !skill) return ok(`${subject}.`);

  const directory = people.directoryOf(schedule.to);
  const place = directory?.placeIn(schedule.to, "");
  const room = (place && directory?.roomOf(place.address)) ?? { id: schedule.to, direct: false };
  const why = (await barredSkills(world, user, room)).get(skill.name);
  if (why) {
    const remedy = `Change its \`as\` or \`to\`, or else access.skills.${skill.declaredName ?? skill.name}.`;
    return error(`${subject} as ${schedule.as}, which is refused: ${why}`, remedy);
  }
  return (
    whyNoStart(skill, { rest: command.rest, inputs: schedule.inputs }, subject, world) ?? ok(`${subject}.`)
  );
}

function whyNoStart(
  skill: Skill,
  { rest, inputs }: { rest: string; inputs?: string[] },
  subject: string,
  { dryStart, hasModel }: World,
): Finding | null {
  const down = serversHolding(skill, dryStart).find(isFailing);
  if (down)
    return error(
      `${subject}, which lacks tools while the server ${down.name} ${troubleOf(down)}.`,
      `${down.remedy}`,
    );
  const needs = unmetNeeds(skill, dryStart.names).join(", ").replaceAll("|", " or ");
  if (needs) return error(`${subject}, which needs ${needs}.`, skill.requires?.setup || "Add its service.");

  const takes = skill.workflow ?? skill.prompt;
  const names = skill.workflow?.inputs.map(({ name }) => name) ?? [];
  const stray = inputs?.find((name) => !names.includes(name));
  if (stray)
    return error(
      `${subject}, which has no input ${stray}.`,
      `Under \`input\`, name one of: ${names.join(", ") || "it has none"}.`,
    );
  if (takes && !bindInputs({ inputs: takes.inputs.filter(({ name }) => !inputs?.includes(name)) }, rest)) {
    // The model then reads a trigger's payload.
    if (inputs && skill.workflow && hasModel) return null;
    const remedy = `Write it as ${usageOf(skill)}${inputs ? ", or fill its inputs under `input`" : ""}.`;
    return skill.workflow && hasModel && rest !== ""
      ? warning(`${subject}, whose words do not fit its inputs, so the model gets them instead.`, remedy)
      : error(`${subject}, whose inputs are missing or do not fit.`, remedy);
  }
  return skill.workflow || hasModel ? null : warning(`${subject}, which needs a model.`, ADD_MODEL);
}
