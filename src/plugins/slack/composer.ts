import { parseDecision } from "../../channel-api/typed-decision.ts";
import { parseCommand } from "../../text/command.ts";
import type { Composer } from "../../text/composer.ts";
import { decodeText } from "./markup.ts";
import type { Address } from "./place.ts";
import { asSeen, type Link } from "./seen.ts";

// Slack keeps whatever begins with a slash: it sends a registered command, outside threads only, and
// refuses the rest. This file spells commands so that they get through, and reads them back.

export const OWN_COMMAND = "deskhand";
export const APP_NAME = "Deskhand";

/** A first word that could be a skill's name. */
const NAME_FIRST = /^[a-z\d][\w-]*(?:\s|$)/i;
const OWN_PREFIX = new RegExp(`^/${OWN_COMMAND}(?:\\s+|$)`, "i");
/** After a mention these need no slash. `pause` and `resume` do, since they act on everyone. */
const BARE = /^(?:approvals|connections|console|help|new|stop)$/i;

export type Bot = { id: string | undefined; handle: string | undefined };

export interface Typed {
  text: string;
  /** The addresses behind a command's linked words. */
  links: Link[];
  /** It names the bot, by a mention or in letters. */
  namesBot: boolean;
}

export function composerFor({ threadTs, chat }: Address, { handle }: Bot): Composer {
  const inThread: Composer = { spell: (line) => `@${nameOf(handle)} ${line}` };
  if (threadTs || chat === "message") return inThread;
  // Unlike a mention, this works where the bot is not a member.
  const spell = (line: string): string =>
    `/${OWN_COMMAND} ${line.startsWith("/") && NAME_FIRST.test(line.slice(1)) ? line.slice(1) : line}`;
  return chat ? { spell } : { spell, inThread };
}

function nameOf(handle: string | undefined): string {
  return !handle || handle === APP_NAME.toLowerCase() ? APP_NAME : handle;
}

/** A command or a decision is taken as its author saw it. Anything else keeps its formatting, for the model. */
export function readMessage(raw: string, blocks: unknown, botId: string, handle: string | undefined): Typed {
  const { text: seen, links } = asSeen(raw, blocks);
  const mentioned = (raw || seen).search(mention(botId)) >= 0;
  const words = seen.replace(mention(botId), "").trim();
  // An instruction that is pasted, rather than typed, holds the name and no mention.
  const [first = ""] = words.split(/\s/, 1);
  const inLetters = [APP_NAME, nameOf(handle)].some(
    (name) => first.toLowerCase() === `@${name.toLowerCase()}`,
  );
  const namesBot = mentioned || inLetters;
  const rest = inLetters ? words.slice(first.length).trim() : words;
  const line = namesBot && BARE.test(rest) ? `/${rest}` : withoutOwnCommand(rest);
  return isInstruction(line)
    ? { text: line, links, namesBot }
    : { text: decodeText(withoutMention(raw, botId)).trim(), links: [], namesBot: mentioned };
}

export function readSlashCommand(command: string, raw: string): Omit<Typed, "namesBot"> {
  const { text, links } = asSeen(raw);
  return { text: withoutOwnCommand(`${command} ${text.trim()}`.trim()), links };
}

export function withoutMention(raw: string, botId: string): string {
  return raw.replace(mention(botId), "");
}

function mention(userId: string): RegExp {
  return new RegExp(`<@${userId}(?:\\|[^<>]*)?>[:,：，]?[ \\u00a0]?`, "g");
}

function withoutOwnCommand(line: string): string {
  if (!OWN_PREFIX.test(line)) return line;
  const words = line.replace(OWN_PREFIX, "") || "help";
  return NAME_FIRST.test(words) && !parseDecision(words) ? `/${words}` : words;
}

function isInstruction(line: string): boolean {
  return parseCommand(line, []) !== null || parseDecision(line) !== null;
}
