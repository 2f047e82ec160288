import { homedir } from "node:os";
import { dirname } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { dingtalkOptions } from "../channels/dingtalk/config.ts";
import { duration } from "../core/duration.ts";
import { AppError } from "../core/errors.ts";
import { isJsonObject } from "../core/json.ts";
import { LANGUAGES } from "../core/language.ts";
import { limitsConfig } from "../core/limits.ts";
import { maskingConfig } from "../core/masking.ts";
import { policyKeys } from "../core/policy/config.ts";
import { policyProblems } from "../core/policy/problems.ts";
import { scheduleConfig, timezoneConfig } from "../core/schedule.ts";
import { clientsConfig, mcpConfig } from "../http/clients.ts";
import { emailConfig } from "../toolkits/email/config.ts";
import { knowledgeConfig } from "../toolkits/knowledge/config.ts";
import { notifyConfig } from "../toolkits/notify/config.ts";
import { weatherConfig } from "../toolkits/weather/config.ts";
import { acceptPasted, mcpServerConfig } from "../tools/mcp/config.ts";
import { type Environment, SECRET_NAME } from "./variables.ts";

type Path = readonly PropertyKey[];

const CHANNELS = ["slack", "dingtalk", "client", "terminal"];

const paths = z.array(z.string().min(1), "write a list of paths, such as [./skills]");

const yesOrNo = z.union([z.boolean(), z.stringbool()], "use true or false");

const WRITE_ORIGIN = "write an address with no path, such as https://deskhand.example.com";
const origin = z
  .url({ protocol: /^https?$/, error: WRITE_ORIGIN, abort: true })
  .refine((text) => new URL(text).href === `${new URL(text).origin}/`, WRITE_ORIGIN)
  .transform((text) => new URL(text).origin);

const configFile = z.strictObject(
  {
    language: z.string().toLowerCase().pipe(z.enum(LANGUAGES, "use en or zh")).default("en"),
    timezone: timezoneConfig.optional(),
    demo: yesOrNo.default(false),
    skills: paths.optional(),
    tools: paths.default([]),
    mcpServers: z
      .record(z.string().regex(/^(?!.*__)[\w-]{1,32}$/), mcpServerConfig, {
        error: ({ code }) =>
          code === "invalid_key"
            ? "name the server with up to 32 letters, digits, - and single _"
            : undefined,
      })
      .default({}),
    ...policyKeys,
    schedules: z.array(scheduleConfig, "write a list of schedules").default([]),
    clients: clientsConfig.prefault({}),
    mcp: mcpConfig.prefault({}),
    notify: notifyConfig.prefault({}),
    knowledge: knowledgeConfig.optional(),
    weather: weatherConfig.optional(),
    email: emailConfig.optional(),
    masking: maskingConfig.prefault({}),
    retention: duration
      .refine(
        (ms) => ms >= 2 * 86_400_000,
        "keep at least 2d, since a redelivered message is known by its stored run",
      )
      .optional(),
    dingtalk: dingtalkOptions.prefault({}),
    limits: limitsConfig.prefault({}),
    publicUrl: origin.optional(),
    telemetry: z.strictObject({ content: yesOrNo.default(false) }).prefault({}),
  },
  {
    error: ({ code }) =>
      code === "invalid_type" ? "write keys and values, such as language: en" : undefined,
  },
);

export type ConfigFile = z.output<typeof configFile>;

/** Also as Cursor and VS Code write them. */
const VARIABLE = /\$\{(?:env:|(input):)?([\w-]+)(?::-([^}]*))?\}/g;

/** @throws with every problem at once, each with its line. */
export function readConfigFile(
  path: string,
  text: string,
  env: Environment,
): { file: ConfigFile; secrets: string[] } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${path}:${Math.max(1, lineCounter.linePos(offset).line)}`;
  // The library's own message would quote the line, which may hold a secret.
  const problems = document.errors.map(
    ({ pos, message }) => `${at(pos[0])}: this is not valid YAML. ${message}.`,
  );
  if (problems.length > 0) throw new AppError("config_invalid", problems.join("\n"));

  const report = (key: Path, message: string): void => {
    problems.push(`${at(offsetOf(document, key))}: ${key.length > 0 ? `${key.join(".")}: ` : ""}${message}.`);
  };
  const folders = new Map([
    ["workspaceFolder", dirname(path)],
    ["userHome", homedir()],
  ]);
  const secrets: string[] = [];
  const expanded = mapTexts(acceptPasted(document.toJS() ?? {}), [], (value, key) => {
    const secretKey = key[0] !== "facts" && key.at(-1) !== "tokenUrl" && SECRET_NAME.test(String(key.at(-1)));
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

  const parsed = configFile.safeParse(expanded);
  for (const issue of problems.length > 0 ? [] : (parsed.error?.issues ?? [])) {
    if (issue.code !== "unrecognized_keys") report(issue.path, issue.message);
    else
      for (const key of issue.keys)
        report([...issue.path, key], "unknown key; correct its spelling or remove it");
  }
  for (const { path: key, message } of parsed.data ? policyProblems(parsed.data, CHANNELS) : [])
    report(key, message);
  for (const [index, { as }] of parsed.data?.schedules.entries() ?? []) {
    if (
      Object.hasOwn(parsed.data?.people ?? {}, as) ||
      CHANNELS.some((channel) => as.startsWith(`${channel}:`))
    )
      continue;
    report(
      ["schedules", index, "as"],
      `"${as}" is neither a name under people nor an identity such as slack:U123`,
    );
  }
  if (!parsed.success || problems.length > 0) throw new AppError("config_invalid", problems.join("\n"));
  return { file: parsed.data, secrets };
}

/** Expands after parsing, so that a variable's value is never read as YAML. A key left empty is dropped. */
function mapTexts(value: unknown, key: Path, change: (text: string, key: Path) => string): unknown {
  if (typeof value === "string") return change(value, key);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, [...key, index], change));
  if (!isJsonObject(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null || key.length > 0);
  return Object.fromEntries(filled.map(([name, item]) => [name, mapTexts(item, [...key, name], change)]));
}

/** Where a key is written, or else its nearest ancestor. */
function offsetOf(document: Document, key: Path): number {
  if (key.length === 0) return 0;
  const parent = document.getIn(key.slice(0, -1), true);
  const last = key.at(-1);
  const node = isMap(parent)
    ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === last)?.key
    : isSeq(parent) && parent.items[Number(last)];
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, key.slice(0, -1));
}
