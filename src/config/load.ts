import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { z } from "zod";
import { withSampleRules } from "../demo/people.ts";
import { sampleFacts } from "../demo/servers.ts";
import { sampleTriggers } from "../demo/trigger.ts";
import { policyKeys } from "../gate/policy/config.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { useProxies } from "../runtime/proxy.ts";
import { type Decoded, decodeText } from "../skills/decode-text.ts";
import { redactor } from "../text/secrets.ts";
import { triggersConfig } from "../triggers/config.ts";
import { readConfigFile } from "./file.ts";
import type { ConfigFile } from "./keys.ts";
import { reportNames, reportRoom } from "./names.ts";
import { type ChosenPlugin, type GivenPlugin, secretsAmong, withGivenPlugins } from "./plugins.ts";
import { type ProxySettings, proxiesIn } from "./proxies.ts";
import {
  type Environment,
  ownVariables,
  parseDotEnv,
  readVariables,
  type Settings,
  secretsIn,
  settingsFrom,
} from "./variables.ts";

export type ConfiguredPlugin = ChosenPlugin & { variables: unknown };

export interface Config extends Settings, Omit<ConfigFile, "skills" | "timezone" | "model" | "plugins"> {
  /** The file's `model` key. `model` itself is what the OPENAI_ variables say. */
  modelOptions: ConfigFile["model"];
  /** Where the config file is, or would be. */
  path: string;
  /** The folder that the config's paths are relative to. */
  baseDir: string;
  timezone: string;
  /** What `people` names besides chat identities, such as `ops:7`. `people` itself no longer holds these. */
  accounts: Record<string, string[]>;
  skills: string[];
  /** Folders that do not exist yet, and count once they do. */
  laterSkills: string[];
  secrets: string[];
  proxy: ProxySettings;
  /** The shipped ones, then the config's, then the program's. */
  plugins: ConfiguredPlugin[];
  /**
   * Checks the config's identities and conversations, and those that plugins post to, against the plugins' channels.
   *
   * @throws with every problem at once.
   */
  checkNames(channels: readonly string[], postsTo: Readonly<Record<string, string>>): void;
}

export interface ConfigOptions {
  demo?: boolean;
  env?: Environment;
  cwd?: string;
  /** Whether `.env` files add to `env`. Default: yes. */
  dotEnv?: boolean;
  /** The config file, in place of DESKHAND_CONFIG. */
  file?: string;
  plugins?: readonly GivenPlugin[];
}

export const SHIPPED_SKILLS = fileURLToPath(new URL("../../skills", import.meta.url));

export function isShippedSkill({ file }: { file: string }): boolean {
  return file.startsWith(join(SHIPPED_SKILLS, "/"));
}

/**
 * Reads `.env`, the environment and the config file. Variables from `.env` join `env`, for users' tools,
 * and the process obeys the proxy variables from here on.
 */
export async function loadConfig(options: ConfigOptions = {}): Promise<Config> {
  const { env = process.env, cwd = process.cwd(), dotEnv = true } = options;
  if (dotEnv) addDotEnv(env, cwd);
  const named = options.file ?? env.DESKHAND_CONFIG;
  const path = resolve(cwd, named || "deskhand.yaml");
  if (named && !existsSync(path)) {
    const remedy = options.file ? "Correct the path of the config." : "Correct DESKHAND_CONFIG, or unset it.";
    throw new AppError("config_invalid", `${path} does not exist. ${remedy}`);
  }
  const baseDir = dirname(path);
  if (dotEnv) addDotEnv(env, baseDir);
  // Before any plugin is imported.
  const proxy = proxiesIn(env);
  await useProxies(proxy.proxies);

  const { file, listed, secrets, check } = await readConfigFile(
    path,
    existsSync(path) ? readText(path) : "",
    env,
  );
  const outside = await withGivenPlugins(listed, options.plugins ?? [], baseDir);
  const keys: Record<string, unknown> = file;
  const isDemo = options.demo || file.demo;
  const shipped = SHIPPED.map(({ plugin, key }) => ({
    ...{ plugin, folder: baseDir, shipped: true },
    options: key && keys[key.name],
    path: [key?.name ?? ""],
  }));
  const placed = [
    ...shipped,
    ...outside.map((each, index) => ({ ...each, path: ["plugins", index, "options"] })),
  ];
  const chosen = placed.map(({ plugin }) => plugin);
  // A platform that is not set up may still be named, and a plugin's name stands for its channel until it is.
  const platforms = chosen.filter(
    ({ rooms, accounts }, index) => rooms || (index >= SHIPPED.length && !accounts),
  );
  const services = placed
    .flatMap(({ plugin, options }) => plugin.accounts?.(options) ?? [])
    .filter((service) => !platforms.some(({ name }) => name === service));
  const isAccount = (id: string): boolean => services.some((service) => id.startsWith(`${service}:`));
  const roles = placed.flatMap(({ plugin, options, path }) =>
    (plugin.roles?.(options) ?? []).map((role) => ({ ...role, path: [...path, ...role.path] })),
  );
  const checkNames: Config["checkNames"] = (channels, postsTo) =>
    check((report) => {
      const known = [...platforms, ...channels.map((name) => ({ name }))];
      reportNames(file, { platforms: known, services, roles }, report);
      for (const [setting, room] of Object.entries(postsTo))
        reportRoom(setting.split("."), room, known, report);
    });
  // Another plugin's channels are known only once it is set up.
  if (outside.length === 0) checkNames([], {});

  const [own, ...variables] = readVariables([ownVariables, ...chosen.map((each) => each.variables)], env);
  const settings = settingsFrom(own as z.output<typeof ownVariables>, cwd);
  const plugins = placed.map(({ path: _, ...each }, index) => ({ ...each, variables: variables[index] }));
  const people = (keep: (id: string) => boolean): Record<string, string[]> =>
    Object.fromEntries(Object.entries(file.people).map(([name, ids]) => [name, ids.filter(keep)]));
  const inChat = { ...file, people: people((id) => !isAccount(id)) };
  const declared = plugins.map(declaredBy);
  const allSecrets = [
    ...secrets,
    ...secretsIn(env),
    ...[file.model.fallback?.apiKey, file.embeddings?.apiKey].flatMap((key) => key?.trim() || []),
    ...declared.flatMap((each) => each.secrets),
  ];
  const incomplete = [...declared.flatMap((each) => each.incomplete), ...settings.incomplete];
  const ownSkills = join(baseDir, "skills");
  const defaultSkills = existsSync(ownSkills) ? [SHIPPED_SKILLS, ownSkills] : [SHIPPED_SKILLS];
  return {
    ...inChat,
    accounts: people(isAccount),
    ...settings,
    // Sample data never mixes with real data.
    ...(isDemo && { databaseUrl: undefined, dataDir: join(settings.dataDir, "demo") }),
    ...(isDemo && withSampleRules(inChat, file.language)),
    modelOptions: file.model,
    path,
    baseDir,
    demo: isDemo,
    timezone: file.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    skills: [...new Set(file.skills?.map((dir) => resolve(baseDir, dir)) ?? defaultSkills)],
    laterSkills: file.skills || existsSync(ownSkills) ? [] : [ownSkills],
    facts: [...file.facts, ...(isDemo ? policyKeys.facts.parse(sampleFacts(file)) : [])],
    triggers: { ...(isDemo && triggersConfig.parse(sampleTriggers(file.language))), ...file.triggers },
    plugins,
    checkNames,
    incomplete: incomplete.map(redactor(allSecrets)),
    tools: file.tools.map((module) => resolve(baseDir, module)),
    secrets: allSecrets,
    proxy,
  };
}

function declaredBy({ plugin, options, variables, shipped }: ConfiguredPlugin): {
  secrets: string[];
  incomplete: string[];
} {
  const texts = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");
  try {
    return {
      // A shipped plugin's options were searched with the rest of the file.
      secrets: [...(shipped ? [] : secretsAmong(options)), ...texts(plugin.secrets?.(options, variables))],
      incomplete: texts(plugin.incomplete?.(options, variables)),
    };
  } catch (cause) {
    const why = redactor(secretsAmong([options, variables]))(messageOf(cause));
    throw new AppError("plugin_invalid", `Plugin "${plugin.name}" failed to read its settings: ${why}`);
  }
}

function addDotEnv(env: Environment, dir: string): void {
  const path = join(dir, ".env");
  if (!existsSync(path)) return;
  const text = readText(path);
  const { variables, strayLine } = parseDotEnv(text);
  if (strayLine)
    throw new AppError("config_invalid", `${path}:${strayLine}: write it as NAME=value, or start it with #.`);
  for (const [name, value] of Object.entries(variables)) env[name] ??= value;
}

function readText(path: string): string {
  let decoded: Decoded;
  try {
    decoded = decodeText(readFileSync(path));
  } catch (cause) {
    throw new AppError("config_invalid", `Cannot read ${path}. It must be a readable file.`, { cause });
  }
  if ("text" in decoded) return decoded.text;
  throw new AppError("config_invalid", `${path}:${decoded.line}: ${decoded.message} ${decoded.remedy}`);
}
