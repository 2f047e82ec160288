import { readCode } from "../../channel-api/typed-decision.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import { contextOf, isUnread } from "../../parts/part.ts";
import type { Limits } from "../../runtime/limits.ts";
import type { Prompt, Skill } from "../../skills/skill.ts";
import { belongsTo } from "../../skills/tool-names.ts";
import { bindInputs } from "../../skills/workflow-inputs.ts";
import { type Command, parseCommand } from "../../text/command.ts";
import { isNeverMind } from "../../text/intent.ts";
import { plain } from "../../text/markdown.ts";
import type { Redact } from "../../text/secrets.ts";
import { nearestTo } from "../../text/spelling.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { SOURCE_WORDING } from "../../text/wording/sources.ts";
import { TRIGGER_WORDING } from "../../text/wording/triggers.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { noticeOf } from "../../tools/source-notices.ts";
import type { ToolRunner } from "../calls/runner.ts";
import { problemNotes } from "../content/notes.ts";
import type { RunDraft } from "../draft.ts";
import type { Offer } from "../offer.ts";
import { helpOnHeld, helpText, usageOf } from "./help.ts";

/** What starting a skill takes, with no model's help. */
export type Routing = {
  draft: RunDraft;
  offer: Offer;
  words: Wording;
  limits: Limits;
  conceal: Redact;
  hasModel: boolean;
};

type Needs = Routing & { runner: ToolRunner; hasDirectory: boolean; hasSignIns: boolean };

/** Starts the skill that a command names, and answers whatever needs no tool and no model. */
export async function route(needs: Needs): Promise<void> {
  const { draft, offer, words, hasModel } = needs;
  const { run } = draft;
  const known = (): string[] => ["help", "new", ...offer.installed.map(({ name }) => name)];
  const named = parseCommand(run.text, known())?.name;
  // It may be a skill or a prompt of a server that is still starting.
  if (named && named !== "new" && !offer.skills.some(({ name }) => name === named))
    await offer.registry.listed();

  const command = parseCommand(run.text, known());
  const skill = offer.installed.find(({ name, userInvocable }) => userInvocable && name === command?.name);
  const help = (): string =>
    [helpText(offer.skills, draft.composer, needs), helpOnHeld(offer, draft.composer, words)]
      .filter(Boolean)
      .join("\n\n");
  const unknown = ({ name }: Command): string => words.help.unknownCommand(plain(`/${name}`));
  // It may be a prompt of that server's.
  const down = command && offer.down.find(({ name }) => belongsTo(command.name, name.toLowerCase()));
  const meant = command && !skill && meantBy(needs, command);

  const unread = hasModel || command ? [] : attachmentsIn(run.parts).filter(isUnread);
  // No command was typed, so none has passed over what came with the message.
  if (!hasModel && !command) run.owed = problemNotes(run.parts, FILE_WORDING[words.language]);

  // With no model, nothing can tell whether a follow-up in words is meant for the bot.
  if (run.followUp && !command && !hasModel) run.end = "silent";
  else if (unread.length > 0) {
    // A part's own problem is posted as a note, and a model would not have helped with it.
    const isExplained = unread.every(({ problem }) => problem);
    draft.end("answered", isExplained ? "" : words.help.unreadable);
  } else if (command && skill) await activate(needs, skill, command);
  else if (down)
    draft.end("refused", plain(words.join(noticeOf(down, words), SOURCE_WORDING[words.language].tryLater)));
  else if (command?.name === "help") draft.end("answered", help());
  else if (command?.name === "new" && command.rest === "") startAfresh(needs);
  else if (command && meant) {
    draft.end(
      "answered",
      words.join(unknown(command), words.help.didYouMean(draft.instruction(`/${meant}`))),
    );
  }
  // With a model, "/tmp is full" is more likely a sentence than a command.
  else if (command && (!hasModel || command.rest === "")) {
    draft.end("answered", `${unknown(command)}\n\n${help()}`);
  } else if (!hasModel && run.user.trigger)
    draft.end("failed", words.join(words.help.noModel, words.help.addModel));
  else if (!hasModel && isNeverMind(run.text))
    draft.end("answered", CORRECTION_WORDING[words.language].nothingWaits(draft.instruction("/approvals")));
  else if (!hasModel || (run.text.trim() === "" && contextOf(run).length === 0))
    draft.end("answered", help());
}

/** The command that was probably meant. A sentence may begin with a word that is near one, so this is wary. */
function meantBy({ offer, words }: Needs, { name, rest }: Command): string | undefined {
  // The bot's own commands take no words, so "top customers" is no slip for "stop".
  const own = rest === "" || readCode(rest) ? Object.keys(words.help.own) : [];
  const invocable = offer.skills.filter(({ userInvocable }) => userInvocable).map((skill) => skill.name);
  const nearest = nearestTo(name, [...invocable, ...own]);
  // Nor is "tickets from last week" one for "ticket".
  const isSentence = nearest && name.startsWith(nearest) && /\s/.test(rest);
  return nearest === name || isSentence ? undefined : nearest;
}

function startAfresh({ draft, words }: Needs): void {
  const { help, instruction } = words;
  const { inThread } = draft.composer;
  if (inThread) draft.end("answered", help.nothingToReset(instruction("/new", inThread)));
  else draft.end("reset", help.reset);
}

async function activate(needs: Needs, skill: Skill, command: Command): Promise<void> {
  const { draft, offer, words, hasModel } = needs;
  const obstacle = offer.obstacleTo(skill.name);
  if (obstacle) {
    draft.record(null, "refusal", { skill: skill.name, why: obstacle });
    return draft.end("refused", plain(obstacle));
  }
  const { workflow, prompt } = skill;
  const takes = workflow ?? prompt;
  const input = takes && bindInputs(takes, command.rest, workflow ? draft.run.unasked?.input : {});
  const { trigger } = draft.run.user;
  // A trigger's payload is for the model to read.
  const isBare = command.rest === "" && !trigger;
  if (!prompt) draft.run.skill = skill.name;
  const lacksInputs = takes && !input && (prompt || !hasModel || isBare);
  // Nobody is there to put a trigger's command right.
  const end = trigger ? "failed" : "answered";
  if (workflow && input) draft.run.workflow = { definition: workflow, input };
  else if (lacksInputs && trigger)
    draft.end(end, TRIGGER_WORDING[words.language].noInput(plain(usageOf(skill))));
  else if (lacksInputs) draft.end(end, words.help.usage(draft.instruction(usageOf(skill))));
  else if (!hasModel)
    draft.end(end, words.join(words.help.needsModel(plain(skill.name)), words.help.addModel));
  else if (prompt && input) await expand(needs, prompt, input);
}

async function expand(needs: Needs, prompt: Prompt, input: Record<string, string>): Promise<void> {
  const { draft, runner, words, limits, conceal } = needs;
  const { run } = draft;
  try {
    const text = await runner.within(prompt, (signal) => prompt.render(input, { user: run.user, signal }));
    if (text.length > limits.messageChars) {
      return draft.end("failed", words.limit.messageChars(words.number(limits.messageChars)));
    }
    run.text = conceal(text);
  } catch (error) {
    draft.end("failed", plain(runner.failureOf(prompt, error).why));
  }
}
