import { homedir } from "node:os";
import { dirname } from "node:path";
import { isJsonObject } from "../json/json.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { AppError } from "../runtime/errors.ts";
import { lineAt, parseYaml, strayAlias } from "../skills/yaml-source.ts";
import { SECRET_NAME } from "../text/blank.ts";
import { redactor } from "../text/secrets.ts";
import { keysIn, type Path, type Report, reportIssues } from "./issues.ts";
import { configJsonSchema } from "./json-schema.ts";
import { type ConfigFile, configFile } from "./keys.ts";
import { type ChosenPlugin, listedPlugins, pluginsConfig } from "./plugins.ts";
import { type Environment, secretsIn } from "./variables.ts";

export interface ReadFile {
  file: ConfigFile;
  /** Those under its `plugins` key. */
  listed: ChosenPlugin[];
  secrets: string[];
  /** For what is known only later. @throws with all that `look` reports, each with its line. */
  check(look: (report: Report) => void): void;
}

const PASTED = SHIPPED.flatMap(({ key }) => key?.pasted ?? []);

/** Also as Cursor and VS Code write them. */
const VARIABLE = /\$\{(?:env:|(input):)?([\w-]+)(?::-([^}]*))?\}/g;

/** @throws with every problem at once, each with its line. */
export async function readConfigFile(path: string, text: string, env: Environment): Promise<ReadFile> {
  const source = parseYaml(text, "core", { merge: true });
  const fault = source.fault ?? strayAlias(source);
  if (fault) {
    const { line, cause, remedy } = fault;
    throw new AppError("config_invalid", `${path}:${line}: this is not valid YAML. ${cause}. ${remedy}`);
  }

  const raw: unknown = source.document.toJS() ?? {};
  const problems: string[] = [];
  const report: Report = (read, message) => {
    const key = PASTED.reduce((each, { asWritten }) => asWritten(raw, each), read);
    const sentences = `${message.endsWith("?") ? message : `${message}.`}${source.hintAt(key)}`;
    problems.push(
      `${path}:${lineAt(key, source)}: ${key.length > 0 ? `${key.join(".")}: ` : ""}${sentences}`,
    );
  };
  const refusal = (): AppError => new AppError("config_invalid", problems.splice(0).join("\n"));
  const gathered = PASTED.reduce((each, { gather }) => gather(each), raw);
  const { expanded, secrets } = expandVariables(gathered, env, dirname(path), report);
  if (problems.length > 0) throw refusal();

  const parsed = configFile.safeParse(expanded, { reportInput: true });
  if (parsed.error) reportIssues(parsed.error, (key) => keysIn(configJsonSchema(), key), report);
  const entries = pluginsConfig.safeParse(isJsonObject(expanded) ? expanded.plugins : []).data ?? [];
  const redact = redactor([...secrets, ...secretsIn(env)]);
  // A plugin's own words may quote what it was given.
  const listed = await listedPlugins(entries, dirname(path), (key, message) => report(key, redact(message)));
  if (!parsed.success || problems.length > 0) throw refusal();
  return {
    file: parsed.data,
    listed,
    secrets,
    check(look) {
      look(report);
      if (problems.length > 0) throw refusal();
    },
  };
}

function expandVariables(
  raw: unknown,
  env: Environment,
  baseDir: string,
  report: Report,
): { expanded: unknown; secrets: string[] } {
  const folders = new Map([
    ["workspaceFolder", baseDir],
    ["userHome", homedir()],
  ]);
  const secrets: string[] = [];
  const expanded = mapTexts(raw, [], (value, key) => {
    const secretKey = holdsSecret(key);
    const result = value.replace(
      VARIABLE,
      (_, input: string | undefined, written: string, fallback?: string) => {
        const name = input ? written.toUpperCase().replaceAll("-", "_") : written;
        const found = folders.get(name) ?? (env[name] || fallback);
        if (found === undefined) report(key, `the variable ${name} is not set; set it, or add it to .env`);
        else if (secretKey || key.includes("headers")) secrets.push(found);
        return found ?? "";
      },
    );
    if (secretKey) secrets.push(result.replace(/^(Bearer|Basic) +/i, ""));
    return result;
  });
  return { expanded, secrets };
}

function holdsSecret(key: Path): boolean {
  // These give expressions for another tool's arguments, which may well be called `token` or `key`.
  const isExpression = key[0] === "facts" || key[0] === "jobs" || (key[0] === "triggers" && key.length > 3);
  const isAddress = key.at(-1) === "tokenUrl";
  return !isExpression && !isAddress && SECRET_NAME.test(String(key.at(-1)));
}

/** Expands after parsing, so that a variable's value is never read as YAML. A key left empty is dropped. */
function mapTexts(value: unknown, key: Path, change: (text: string, key: Path) => string): unknown {
  if (typeof value === "string") return change(value, key);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, [...key, index], change));
  if (!isJsonObject(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null || key.length > 0);
  return Object.fromEntries(filled.map(([name, item]) => [name, mapTexts(item, [...key, name], change)]));
}
