import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { moduleResolve } from "import-meta-resolve";
import { z } from "zod";
import { isPlugin, type Plugin } from "../plugins/plugin.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { SECRET_NAME } from "../text/blank.ts";
import { importOwnModule } from "../tools/load-modules.ts";
import { keysIn, type Report, reportIssues } from "./issues.ts";

const MODULE = "name the plugin's file, such as ./plugins/crm.mjs, or its package";
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*$/;
const CONDITIONS = new Set(["node", "import", "require"]);

/** The `plugins` key. */
export const pluginsConfig = z
  .array(
    z.strictObject(
      { module: z.string(MODULE).trim().min(1, MODULE), options: z.unknown().optional() },
      { error: ({ code }) => (code === "invalid_type" ? "write it as { module: ./crm.mjs }" : undefined) },
    ),
    "write a list, such as [{ module: ./plugins/crm.mjs }]",
  )
  .default([]);

/** A plugin that a program hands over, by itself or with its options. */
export type GivenPlugin = Plugin | { plugin: Plugin; options?: unknown };

/** A plugin with its checked options. */
export interface ChosenPlugin {
  plugin: Plugin;
  options: unknown;
  /** Where its relative paths start. */
  folder: string;
  shipped?: boolean;
}

/** Imports the config's plugins, and checks their options. What is wrong is reported, and left out. */
export async function listedPlugins(
  entries: z.output<typeof pluginsConfig>,
  baseDir: string,
  report: Report,
): Promise<ChosenPlugin[]> {
  const chosen: ChosenPlugin[] = [];
  for (const [index, { module, options }] of entries.entries()) {
    const reportHere: Report = (path, message) => report(["plugins", index, ...path], message);
    try {
      const file = fileOf(module, baseDir);
      const plugin = pluginIn(await importOwnModule(file), file);
      requireNewName(plugin, chosen);
      chosen.push({
        plugin,
        options: await checkOptions(plugin, options, reportHere),
        folder: dirname(file),
      });
    } catch (error) {
      reportHere(["module"], messageOf(error).replace(/\.$/, ""));
    }
  }
  return chosen;
}

/** Adds a program's plugins. One that the config lists too, and that comes with no options, keeps the config's. */
export async function withGivenPlugins(
  listed: readonly ChosenPlugin[],
  given: readonly GivenPlugin[],
  baseDir: string,
): Promise<ChosenPlugin[]> {
  const chosen = [...listed];
  for (const [index, entry] of given.entries()) {
    const { plugin, options } = isPlugin(entry) ? { plugin: entry, options: undefined } : { ...entry };
    if (!isPlugin(plugin)) {
      const remedy = "Give what definePlugin({ name, setup }) returns, or { plugin, options }.";
      throw new AppError("plugin_invalid", `plugins[${index}] is no plugin. ${remedy}`);
    }
    if (options === undefined && listed.some((each) => each.plugin === plugin)) continue;
    requireNewName(plugin, chosen);
    const problems: string[] = [];
    const checked = await checkOptions(plugin, options, (path, message) =>
      problems.push(`Plugin "${plugin.name}": ${path.join(".")}: ${message.replace(/[^?]$/, "$&.")}`),
    );
    if (problems.length > 0) {
      const remedy =
        options === undefined ? ["Give it as { plugin, options }, or list it in the config."] : [];
      throw new AppError("config_invalid", [...problems, ...remedy].join("\n"));
    }
    chosen.push({ plugin, options: checked, folder: baseDir });
  }
  return chosen;
}

/** The texts under keys that are named like secrets. A program's options may hold anything, even themselves. */
export function secretsAmong(value: unknown, isSecret = false, depth = 6): string[] {
  if (typeof value === "string") return isSecret ? [value.trim().replace(/^(Bearer|Basic) +/i, "")] : [];
  if (depth === 0) return [];
  if (Array.isArray(value)) return value.flatMap((item) => secretsAmong(item, isSecret, depth - 1));
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    secretsAmong(item, key !== "tokenUrl" && SECRET_NAME.test(key), depth - 1),
  );
}

function fileOf(module: string, baseDir: string): string {
  const path = resolve(baseDir, module);
  if (existsSync(path) && statSync(path).isFile()) return path;
  try {
    return fileURLToPath(moduleResolve(module, pathToFileURL(join(baseDir, "deskhand.yaml")), CONDITIONS));
  } catch (error) {
    const isPath = !PACKAGE_NAME.test(module) || /\.[cm]?[jt]s$/.test(module);
    const why = isPath
      ? `there is no file ${path}. Paths are relative to the config file`
      : (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND"
        ? `the package "${module}" is not installed. Run \`npm install ${module}\` in ${baseDir}`
        : `the package "${module}" has no default entry. Name its file, under ./node_modules/`;
    throw new AppError("plugin_invalid", why);
  }
}

function pluginIn({ default: exported }: { default?: unknown }, file: string): Plugin {
  // A module that was compiled to CommonJS has its default one level down.
  const plugin = [exported, (exported as { default?: unknown } | undefined)?.default].find(isPlugin);
  if (plugin) return plugin;
  const fault = exported === undefined ? "has no default export" : "has a default export that is no plugin";
  throw new AppError(
    "plugin_invalid",
    `${file} ${fault}. Write export default definePlugin({ name, setup }).`,
  );
}

function requireNewName({ name }: Plugin, earlier: readonly ChosenPlugin[]): void {
  if (earlier.some(({ plugin }) => plugin.name === name))
    throw new AppError("plugin_invalid", `Two plugins are named "${name}". Remove or rename one of them.`);
}

async function checkOptions({ options: schema }: Plugin, written: unknown, report: Report): Promise<unknown> {
  if (!schema) return written ?? {};
  // Left out, they are whatever the schema makes of nothing, or else of an empty object.
  const unwritten = written == null ? await schema.safeParseAsync(undefined) : undefined;
  const parsed = unwritten?.success
    ? unwritten
    : await schema.safeParseAsync(written ?? {}, {
        reportInput: true,
        error: ({ input }) => (input === undefined ? "this is missing; add it" : undefined),
      });
  if (parsed.success) return parsed.data;
  const described = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  reportIssues(
    parsed.error,
    (path) => keysIn(described, path),
    (path, message) => report(["options", ...path], message),
  );
  return undefined;
}
