import type { Card } from "../channel-api/card.ts";
import { parseDecision, readCode } from "../channel-api/typed-decision.ts";
import type { Control, Said, SharedServices } from "../engine/services.ts";
import { failingClosed } from "../gate/judge.ts";
import { channelOf } from "../gate/people.ts";
import type { JsonObject } from "../json/json.ts";
import { isTakenBySkill } from "../skills/skill-file.ts";
import { appendAudit } from "../store/audit/append.ts";
import { pauseWrites, resumeWrites, stopRunOf, stopRuns } from "../store/control.ts";
import type { Db } from "../store/database.ts";
import { postDirect } from "../store/outbox.ts";
import { isUnasked } from "../store/records/run.ts";
import { parseCommand } from "../text/command.ts";
import { AS_TYPED, type Composer, inConversation } from "../text/composer.ts";
import { CONNECTIONS } from "../text/connections-command.ts";
import { plain } from "../text/markdown.ts";
import type { CopyNeeds } from "../waits/copy.ts";
import type { DecisionNeeds } from "../waits/kind.ts";
import { waitingFor } from "../waits/waiting.ts";
import { prepareTyped } from "./clicks.ts";
import { connectionsControl } from "./connections.ts";
import { signInControl } from "./console-link.ts";
import { memoryControl, rememberControl } from "./memory.ts";
import { schedulesControl } from "./schedule-commands.ts";
import { proofControl } from "./sign-in-proofs.ts";

export type ControlNeeds = SharedServices & {
  /** Set in the message's own run. Until then a platform waits for its acknowledgement, so no service may be asked. */
  runId?: string;
};

/** `rest` is what follows the command's name. Null leaves the message to its run. */
type Answering = (needs: ControlNeeds, message: Said, rest: string) => Promise<Control | null>;

/** These change what is kept about a person, so only that person's own words are heard. A user's skill may take their names. */
const PERSONAL: Record<string, Answering> = {
  [CONNECTIONS]: connectionsControl,
  memory: memoryControl,
  remember: rememberControl,
  schedules: schedulesControl,
};

const COMMANDS = ["approvals", "console", "pause", "resume", "stop", ...Object.keys(PERSONAL)];
const LONGEST_LISTED_ARGS = 400;
const LONGEST_LISTED_LIST = 10_000;

/** Decisions and control commands need no model, and cannot wait for a conversation that may be busy for minutes. */
export async function controlFor(needs: ControlNeeds, message: Said): Promise<Control | null> {
  if (message.unasked && !message.unasked.mayControl) return null;
  const { words, store } = needs;
  const { text, user, address } = message;
  const directory = needs.people.directoryOn(message.channel);
  const composer = directory?.composerAt(address) ?? AS_TYPED;
  // What stops or frees a write never waits for a directory: the write, or a later pause, could overtake it.
  const urgent = { ...needs, patient: false };
  const proved = await proofControl(needs, message);
  if (proved) return proved;
  const typed = parseDecision(text);
  if (typed) {
    const decide = await prepareTyped(
      needs,
      { ...typed, key: { code: typed.code }, user, composer },
      message,
    );
    const alone = directory?.roomOf(address).direct ?? true;
    return async (tx, run) => plain((await decide(tx, alone ? undefined : run.conversationId)).notice);
  }
  const command = parseCommand(text, COMMANDS);
  if (command && Object.hasOwn(PERSONAL, command.name)) {
    if (isTakenBySkill(command.name, needs.skills()) || isUnasked(message)) return null;
    return PERSONAL[command.name]?.(needs, message, command.rest) ?? null;
  }
  switch (command?.name) {
    case "stop": {
      const answer = (stopped: boolean): string =>
        stopped ? words.control.stopped : words.control.nothingToStop;
      const code = readCode(command.rest);
      return code
        ? asAdmin(urgent, message, async (tx, by) => answer(await stopRunOf(tx, store.queue, code, by.id)))
        : stopOwn(needs, message, composer);
    }
    case "pause":
      return asAdmin(urgent, message, async (tx, by) => {
        await pauseWrites(tx, by);
        return words.control.paused(words.instruction("/resume", composer));
      });
    case "resume":
      return asAdmin(urgent, message, async (tx, by) =>
        words.control.resumed(await resumeWrites(tx, store.queue, by)),
      );
    case "console":
      return signInControl(needs, message, needs.consoleUrl());
    case "approvals":
      return listWaiting(needs, message, composer);
    default:
      return null;
  }
}

function stopOwn(
  { store, people, words }: DecisionNeeds,
  { channel, address, user }: Said,
  composer: Composer,
): Control {
  const { stopped, nothingToStop, othersGoOn } = words.control;
  const directory = people.directoryOn(channel);
  const isNear = (other: JsonObject): boolean =>
    directory?.roomOf(other).id === directory?.roomOf(address).id;
  return async (tx, run) => {
    const { any, passedOver } = await stopRuns(tx, store.queue, run, user.id, isNear);
    if (!any) return nothingToStop;
    const stop = words.instruction("/stop", inConversation(composer));
    return words.join(stopped, passedOver > 0 ? othersGoOn(passedOver, stop) : "");
  };
}

async function asAdmin(
  needs: DecisionNeeds,
  { user, text }: Said,
  act: (tx: Db, by: Said["user"]) => Promise<string>,
): Promise<Control> {
  const { people, words } = needs;
  const admin = await failingClosed(needs, async () => {
    const admission = await people.admit(user, true);
    return (await people.isAdmin(user.id)) && !admission.barred
      ? admission.user
      : { kind: "refuse" as const, why: words.control.notAdmin };
  });
  if (!("kind" in admin)) return (tx) => act(tx, admin);
  return async (tx, run) => {
    await appendAudit(tx, [
      { event: "refusal", actor: user.id, runId: run.id, details: { action: text, why: admin.why } },
    ]);
    return plain(admin.why);
  };
}

/** Other people's requests are not for the whole room to read, so the list goes by DM. */
async function listWaiting(
  needs: DecisionNeeds & CopyNeeds,
  { user, channel, address, key }: Said,
  composer: Composer,
): Promise<Control> {
  // In the console, a platform's user is alone already.
  const directory = channelOf(user.id) === channel ? needs.people.directoryOf(user.id) : undefined;
  const inRoom = directory !== undefined && !directory.roomOf(address).direct;
  const direct = inRoom ? directory.directTo(user.id, key) : null;
  const { heading, cards } = await waitingFor(needs, user, { quoting: !inRoom || direct !== null });
  const place = cards.length > 0 && direct;
  // Its own direct chat takes a bare code. Where it was asked for may be someone else's.
  const markdown = [
    `**${plain(heading)}**`,
    ...cards.map((card) => listed(card, place ? AS_TYPED : composer)),
  ].join("\n\n");
  if (!place) return async () => markdown;
  return async (tx, run) => {
    await postDirect(tx, needs.store.queue, run, {
      channel,
      place,
      recipient: user,
      message: { kind: "reply", markdown },
    });
    return needs.words.control.listSent;
  };
}

/** A request can be decided from the list only if its arguments are all there to be read. */
function listed({ kind, title, summary, args, facts, link, buttons }: Card, { spell }: Composer): string {
  const isList = kind === "list";
  const whole = JSON.stringify(args).length <= (isList ? LONGEST_LISTED_LIST : LONGEST_LISTED_ARGS);
  const lines = [...(whole ? args : []), ...facts].map(
    ({ label, value }) => `- ${plain(`${label}: ${value}`)}`,
  );
  const commands = whole
    ? buttons.slice(0, isList ? 3 : 2).map(({ command }) => `\`${spell(command)}\``)
    : [];
  return [
    `**${plain(title)}** ${plain(summary)}`,
    ...lines,
    ...(link ? [`- [${plain(link.label)}](<${link.url}>)`] : []),
    ...(whole ? [`- ${commands.join(" / ")}`] : []),
  ].join("\n");
}
