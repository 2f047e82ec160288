import { failingClosed } from "../approvals/judge.ts";
import { type Command, parseCommand } from "../core/command.ts";
import { plain } from "../core/markdown.ts";
import type { Run, RunEnd } from "../core/run.ts";
import type { Skill } from "../core/skill.ts";
import { bindInputs } from "../core/workflow.ts";
import { helpText, usageOf } from "./help.ts";
import { waitingFor } from "./history.ts";
import type { Work } from "./work.ts";

/** Fixes what the run will see of its conversation, and answers whatever needs no tool and no model. */
export async function open(work: Work, earlierRuns: readonly Run[]): Promise<void> {
  const { run, services } = work;
  const { address, origin, user, text } = run;
  const [admission, reading, history] = await Promise.all([
    failingClosed(services, () => services.people.admit(user)),
    services.channel.read?.({ address, origin, user, text }),
    work.history(),
  ]);
  const refusal =
    "kind" in admission ? admission.why : admission.barred && services.words.policy.barred[admission.barred];
  if (refusal) {
    work.record(null, "refusal", { why: refusal });
    return answer(work, plain(refusal), "refused");
  }
  if (reading) {
    const known = new Set(history.map(({ key }) => key));
    // The id stays the verified event's, whatever a look-up returns.
    run.user = { ...reading.user, id: user.id };
    run.text = reading.text;
    // What came before the last run is already part of that run.
    run.earlier = reading.earlier.slice(reading.earlier.findLastIndex(({ key }) => known.has(key)) + 1);
  }
  const waiting = earlierRuns.filter(({ end }) => end === null);
  run.waitingRuns = Object.fromEntries(waiting.map((other) => [other.id, waitingFor(other)]));
  run.skill = history.at(-1)?.end === "reset" ? null : (history.at(-1)?.skill ?? null);
  run.opened = true;
  work.log.info({ channel: run.channel, user: run.user.id }, "run began");
  route(work);
}

function route(work: Work): void {
  const { run, services } = work;
  const { words, model } = services;
  const skills = work.skills.filter(({ userInvocable }) => userInvocable);
  const help = (): string => helpText(skills, model !== null, words);
  const command = parseCommand(run.text, ["help", "new", ...services.skills.map(({ name }) => name)]);
  const skill = skills.find(({ name }) => name === command?.name);
  const barred = work.barredSkills.get(command?.name ?? "");
  if (barred) work.record(null, "refusal", { skill: command?.name, why: barred });

  if (barred) answer(work, plain(barred), "refused");
  else if (run.text.trim() === "" && run.unreadable) answer(work, words.help.unreadable);
  else if (command && skill) activate(work, skill, command);
  else if (command?.name === "help") answer(work, help());
  else if (command?.name === "new" && command.rest === "") answer(work, words.help.reset, "reset");
  // With a model, "/tmp is full" is more likely a sentence than a command.
  else if (command && (!model || command.rest === "")) {
    answer(work, `${words.help.unknownCommand(plain(`/${command.name}`))}\n\n${help()}`);
  } else if (!model || (run.text.trim() === "" && run.earlier.length === 0)) answer(work, help());
}

function activate(work: Work, skill: Skill, command: Command): void {
  const { model, words } = work.services;
  const { workflow } = skill;
  const input = workflow && bindInputs(workflow, command.rest);
  work.run.skill = skill.name;
  if (workflow && input) work.run.workflow = { definition: workflow, input };
  else if (workflow && (!model || command.rest === "")) answer(work, words.help.usage(usageOf(skill)));
  else if (!model) answer(work, words.join(words.help.needsModel(`/${skill.name}`), words.help.addModel));
}

function answer(work: Work, markdown: string, end: RunEnd = "answered"): void {
  work.say(markdown);
  work.run.end = end;
}
