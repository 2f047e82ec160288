import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  STARTER_SKILL,
  STARTER_WORKFLOW,
  starterConfig,
  starterEnv,
  TOKEN_VARIABLE,
} from "../config/starter.ts";
import { parseDotEnv } from "../config/variables.ts";
import { AppError, messageOf } from "../runtime/errors.ts";

const SCHEMA = fileURLToPath(new URL("../../deskhand.schema.json", import.meta.url));
const SKILL = { "skills/hello/SKILL.md": STARTER_SKILL, "skills/hello/workflow.yaml": STARTER_WORKFLOW };

export function init(dir: string | undefined): void {
  const root = resolve(dir ?? ".");
  try {
    writeStarter(root);
  } catch (cause) {
    const remedy = "Name a folder that you may write to, and run it again.";
    throw new AppError("init_failed", `Cannot set up ${root}: ${messageOf(cause)}. ${remedy}`, { cause });
  }
  const steps = [...unfinished(root), ...NEXT];
  if (root !== resolve()) steps.unshift(`Go to ${root}`);
  console.log(`\nNext:\n${steps.map((step, index) => `  ${index + 1}. ${step}`).join("\n")}`);
}

const NEXT = [
  "Try the first skill: deskhand chat /hello",
  "Name your tracker in deskhand.yaml, and pull its tickets: deskhand tickets sync",
  "Add a model, Slack or DingTalk to .env, and check them: deskhand doctor",
  `Start the bot, and sign in to its console with ${TOKEN_VARIABLE} from .env: deskhand serve`,
];

function writeStarter(root: string): void {
  const write = (name: string, text: string, mode?: number): void =>
    console.log(create(join(root, name), text, mode) ? `Wrote    ${name}` : `Skipped  ${name}, which exists`);
  write(".gitignore", ".env\n.deskhand/\n");
  const secret = (): string => randomBytes(32).toString("hex");
  write(".env", starterEnv(secret(), secret()), 0o600);
  write("deskhand.yaml", starterConfig(schemaFrom(root), hasToken(root)));
  // Half of this skill would change the meaning of someone's own.
  if (Object.keys(SKILL).some((name) => existsSync(join(root, name))))
    console.log("Skipped  skills/hello, which exists");
  else for (const [name, text] of Object.entries(SKILL)) write(name, text);
}

function create(path: string, text: string, mode: number | undefined): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: "wx", mode });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

/** Relative where the package is installed in the project, so that the line holds in every clone. */
function schemaFrom(root: string): string {
  const inside = SCHEMA.startsWith(root + sep);
  return inside ? `./${relative(root, SCHEMA).replaceAll(sep, "/")}` : pathToFileURL(SCHEMA).href;
}

function hasToken(root: string): boolean {
  return Boolean(parseDotEnv(textOf(root, ".env")).variables[TOKEN_VARIABLE]?.trim());
}

/** What the files that were already there leave for their owner to add. */
function unfinished(root: string): string[] {
  const config = textOf(root, "deskhand.yaml");
  const ignored = textOf(root, ".gitignore");
  const lacking = [
    !/^\/?\*?\.env\*?\s*$/m.test(ignored) && ".env",
    !/^\/?\.deskhand\/?\s*$/m.test(ignored) && ".deskhand/",
  ].filter(Boolean);
  return [
    lacking.length > 0 && `Add ${lacking.join(" and ")} to .gitignore`,
    !hasToken(root) &&
      `Set ${TOKEN_VARIABLE} in .env to a random token, such as the output of: openssl rand -hex 32`,
    !new RegExp(`^[^#\\n]*${TOKEN_VARIABLE}`, "m").test(config) &&
      `In deskhand.yaml, put admin: { token: "\${${TOKEN_VARIABLE}}" } under clients, and client:admin in roles.admin`,
    /^skills:/m.test(config) && "In deskhand.yaml, see that skills lists ./skills",
  ].filter((step) => typeof step === "string");
}

function textOf(root: string, name: string): string {
  const path = join(root, name);
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}
