import { basename, dirname } from "node:path";
import { isMap } from "yaml";
import { z } from "zod";
import { LANGUAGES } from "../text/language.ts";
import { type Frontmatter, readFrontmatter, scalarText } from "./frontmatter.ts";
import type { FileProblems } from "./problems.ts";
import { readRounds } from "./rounds.ts";
import type { Skill } from "./skill.ts";
import { readOpeners, readRequires, readToolLists } from "./tool-lists.ts";

export const RESERVED_NAMES = ["help", "new", "stop", "pause", "resume", "approvals", "console", "deskhand"];

/** Any other command of the bot's own gives way to a user's skill of its name. */
export function isTakenBySkill(command: string, skills: readonly { name: string }[]): boolean {
  return !RESERVED_NAMES.includes(command) && skills.some(({ name }) => name === command);
}
const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1536;

/** Reads a `SKILL.md` as far as it can. The skill is fit for use only if `problems` has no error. */
export function parseSkill(text: string, problems: FileProblems): { skill: Skill; nameLine: number } | null {
  const frontmatter = readFrontmatter(text, problems);
  if (!frontmatter) return null;
  const nameLine = frontmatter.field("name")?.line ?? 1;
  const { allowed, disallowed } = readToolLists(frontmatter, problems);
  const skill: Skill = {
    name: readName(readString("name", frontmatter, problems), nameLine, problems),
    description: readDescription(frontmatter, problems),
    instructions: frontmatter.body.trim(),
    tools: [...new Set(allowed.map((tool) => tool.name))],
    disallowedTools: disallowed.map((tool) => tool.name),
    argumentHint: readString("argument-hint", frontmatter, problems),
    help: readHelp(frontmatter),
    modelInvocable: !readFlag("disable-model-invocation", frontmatter, problems),
    userInvocable: readFlag("user-invocable", frontmatter, problems) ?? true,
    workflow: null,
    rounds: readRounds(frontmatter, problems),
    requires: readRequires(frontmatter, problems),
    opensWith: readOpeners(frontmatter, allowed, problems),
    file: problems.file,
  };
  warnOfUnsupported(frontmatter, problems);
  return { skill, nameLine };
}

/** The nearest name that can be typed after a slash. */
export function commandName(text: string): string {
  const words =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  return [...words.join("-")].slice(0, LONGEST_NAME).join("").replace(/-$/, "");
}

function readName(given: string, line: number, problems: FileProblems): string {
  const folder = basename(dirname(problems.file));
  const name = commandName(given || folder);
  if (name === "") {
    problems.error(line, "The name has no letters or digits.", "Write one such as `name: order-status`.");
  } else if (RESERVED_NAMES.includes(name)) {
    const message = `/${name} is one of Deskhand's own commands, so this is /${name}-skill.`;
    problems.warn(line, message, "Give the skill another name.");
    return `${name}-skill`;
  } else if (name !== (given || folder)) {
    problems.warn(
      line,
      `"${given || folder}" cannot be a command, so this is /${name}.`,
      `Write \`name: ${name}\`.`,
    );
  } else if (name !== commandName(folder)) {
    problems.warn(line, `The skill /${name} is in a folder called "${folder}".`, "Give both the same name.");
  }
  return name;
}

function readDescription(frontmatter: Frontmatter, problems: FileProblems): string {
  const field = frontmatter.field("description");
  const line = field?.line ?? 1;
  if (!field || scalarText(field.value) === "") {
    const remedy = "Add `description:` with what the skill does and when to use it.";
    problems.error(line, "The skill has no description.", remedy);
  }
  const parts = ["description", "when_to_use"].map((key) => readString(key, frontmatter, problems));
  const characters = [...parts.join(" ").trim()];
  if (characters.length > LONGEST_DESCRIPTION) {
    const message = `Only the first ${LONGEST_DESCRIPTION} characters of the description are used.`;
    problems.warn(line, message, "Move the details into the instructions.");
  }
  return characters.slice(0, LONGEST_DESCRIPTION).join("");
}

function readString(key: string, frontmatter: Frontmatter, problems: FileProblems): string {
  const field = frontmatter.field(key);
  if (!field) return "";
  const text = scalarText(field.value);
  if (text === null) problems.error(field.line, `"${field.key}" is not text.`, "Put it in single quotes.");
  return (text ?? "").replace(/\s+/g, " ");
}

function readHelp({ field }: Frontmatter): Skill["help"] {
  const metadata = field("metadata")?.value;
  if (!isMap(metadata)) return undefined;
  const lines = LANGUAGES.map((language) => [language, scalarText(metadata.get(`help-${language}`, true))]);
  return Object.fromEntries(lines.filter(([, line]) => line));
}

function readFlag(key: string, frontmatter: Frontmatter, problems: FileProblems): boolean | null {
  const field = frontmatter.field(key);
  if (!field) return null;
  const flag = z.stringbool().safeParse(scalarText(field.value));
  return (
    flag.data ??
    problems.error(field.line, `"${field.key}" is neither true nor false.`, "Write true or false.")
  );
}

/** Skills written for coding agents may count on things that never happen here. */
function warnOfUnsupported({ field, body, bodyLine, lineOf }: Frontmatter, problems: FileProblems): void {
  const remedy = "Offer what it does as a tool, or remove it.";
  const hooks = field("hooks");
  if (hooks) problems.warn(hooks.line, "Deskhand does not run hooks.", remedy);

  const script = body
    .split("\n")
    .findIndex((line) => /(^|\s)!`[^`]+`|(^|[\s`("'}]|[.}]\/)scripts\/\w/.test(line));
  if (script >= 0)
    problems.warn(bodyLine + script, "Deskhand does not run scripts or shell commands.", remedy);

  const metadata = field("metadata")?.value;
  for (const client of ["openclaw", "clawdbot"]) {
    const needs = isMap(metadata) && metadata.getIn([client, "requires"], true);
    if (!needs) continue;
    const message = "The skill requires programs or settings, which skills cannot use in Deskhand.";
    problems.warn(lineOf(needs), message, remedy);
  }
}
