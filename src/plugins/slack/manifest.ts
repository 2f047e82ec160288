import type { JsonObject } from "../../json/json.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Skill } from "../../skills/skill.ts";
import { isTakenBySkill } from "../../skills/skill-file.ts";
import { APP_NAME, OWN_COMMAND } from "./composer.ts";
import { EVENTS_PATH } from "./event.ts";
import { shortened } from "./markup.ts";
import { SCOPES } from "./scopes.ts";

const MAX_COMMANDS = 50;
/** With the slash, Slack's 32 characters. */
const COMMAND_NAME = /^[a-z\d][a-z\d_-]{0,30}$/;
const DESCRIPTION_LIMIT = 100;
const HINT_LIMIT = 100;

/** Slack's built-in commands. */
const RESERVED = new Set(
  `active apps archive away call canvas collapse dm dnd expand feed feedback help huddle invite invite_people
  join keys kick leave me msg mute open part prefs purpose remind remove rename search shortcuts shrug star
  status topic who`.split(/\s+/),
);

const EVENTS = [
  "app_home_opened",
  "app_mention",
  "message.channels",
  "message.groups",
  "message.im",
  "message.mpim",
];

type Command = Pick<Skill, "name" | "description" | "argumentHint">;

const DESKHAND: Command = {
  name: OWN_COMMAND,
  description: "List Deskhand's commands, or run one",
  argumentHint: "help",
};

const CONTROLS: Command[] = [
  { name: "approvals", description: "List the requests that wait for you", argumentHint: "" },
  { name: "connections", description: "List the accounts that you have connected", argumentHint: "" },
  { name: "pause", description: "Hold all changes (admins only)", argumentHint: "" },
  { name: "resume", description: "Let changes run again (admins only)", argumentHint: "" },
  { name: "stop", description: "Stop what Deskhand is doing for you", argumentHint: "" },
];

/** A workspace's apps share one set of command names, and the last to be installed takes a name from the others. */
const REGISTERED_SKILL = "weekly-report";

export function hasSlashCommand({ name, userInvocable }: Skill, allCommands = false): boolean {
  return userInvocable && (allCommands || name === REGISTERED_SKILL);
}

/** The app manifest to paste into Slack: for HTTP with the bot's public base `url`, else for Socket Mode. */
export function slackManifest(
  skills: readonly Skill[],
  options: { url?: string; allCommands?: boolean },
): { manifest: JsonObject; problems: string[] } {
  const url = options.url === undefined ? undefined : requestUrl(options.url);
  const controls = CONTROLS.filter(({ name }) => !isTakenBySkill(name, skills));
  const commands = options.allCommands ? [DESKHAND, ...controls] : [DESKHAND];
  const problems: string[] = [];
  for (const skill of skills.filter((skill) => hasSlashCommand(skill, options.allCommands))) {
    const obstacle = obstacleTo(skill.name, commands.length);
    if (controls.some(({ name }) => name === skill.name))
      problems.push(`/${skill.name} is Deskhand's own command. Rename the skill.`);
    else if (obstacle) problems.push(`/${skill.name} ${obstacle}. Run it as /${OWN_COMMAND} ${skill.name}.`);
    else commands.push(skill);
  }
  if (url?.startsWith("http:")) problems.push("Slack delivers only over HTTPS. Give an https:// address.");

  const requests = url ? { request_url: url } : {};
  const manifest = {
    display_information: { name: APP_NAME, description: "An assistant that asks before it acts." },
    features: {
      bot_user: { display_name: APP_NAME, always_online: true },
      app_home: {
        home_tab_enabled: true,
        messages_tab_enabled: true,
        messages_tab_read_only_enabled: false,
      },
      slash_commands: commands.map((command) => declare(command, url)),
    },
    oauth_config: { scopes: { bot: SCOPES } },
    settings: {
      socket_mode_enabled: !url,
      interactivity: { is_enabled: true, ...requests },
      event_subscriptions: { bot_events: EVENTS, ...requests },
    },
  };
  return { manifest, problems };
}

function requestUrl(base: string): string {
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    const remedy = "Give the bot's public address, such as https://deskhand.example.com.";
    throw new AppError("slack_config", `"${base}" is not a web address. ${remedy}`);
  }
  const { origin, pathname } = new URL(base);
  const path = pathname.replace(/\/+$/, "");
  return origin + (path.endsWith(EVENTS_PATH) ? path : path + EVENTS_PATH);
}

function obstacleTo(name: string, declared: number): string | undefined {
  if (name === OWN_COMMAND) return "is Deskhand's own command";
  if (RESERVED.has(name)) return "is one of Slack's own commands";
  if (!COMMAND_NAME.test(name)) return "is no name for a Slack command (up to 31 of a-z, 0-9, - and _)";
  return declared < MAX_COMMANDS ? undefined : `is past Slack's limit of ${MAX_COMMANDS} commands`;
}

function declare({ name, description, argumentHint }: Command, url: string | undefined): JsonObject {
  return {
    command: `/${name}`,
    description: oneLine(description, DESCRIPTION_LIMIT) || name,
    ...(argumentHint && { usage_hint: oneLine(argumentHint, HINT_LIMIT) }),
    should_escape: true,
    ...(url && { url }),
  };
}

function oneLine(text: string, limit: number): string {
  return shortened(text.replace(/\s+/g, " ").trim(), limit);
}
