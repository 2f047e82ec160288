import { z } from "zod";
import type { Plugins } from "../app/plugins.ts";
import { withPlugins } from "../app/toolbox.ts";
import { type Config, type ConfigOptions, loadConfig } from "../config/load.ts";
import type { Check } from "../plugins/plugin.ts";
import { messageOf } from "../runtime/errors.ts";
import { error, type Finding, failure, off, ok, partsOf } from "../runtime/findings.ts";
import type { SourceStatus } from "../runtime/source-status.ts";
import { loadSkills } from "../skills/load.ts";
import { mapStrings, redactor } from "../text/secrets.ts";
import type { Registry } from "../tools/registry.ts";
import type { ToolSource } from "../tools/source.ts";
import { statusOf } from "../tools/source.ts";
import { checkConnections } from "./connections.ts";
import { checkDatabase } from "./database.ts";
import { checkFiles } from "./files.ts";
import { type CheckedFinding, noAnswer } from "./findings.ts";
import { quiet } from "./log.ts";
import { checkEmbeddings, checkFallback, checkModel } from "./models.ts";
import { checkNotes } from "./notes.ts";
import { checkPolicy } from "./policy.ts";
import { checkProxies } from "./proxies.ts";
import { checkSchedules } from "./schedules.ts";
import { checkTargets } from "./targets.ts";
import { ALL_WAYS_MS } from "./tool-calling.ts";
import { checkSkills, checkTools, type DryStart } from "./tools.ts";
import { checkTriggers } from "./triggers.ts";

/** Longer than an MCP server has to connect, so that its own account of a failure comes first. */
const DEADLINE_MS = 45_000;

type TimedCheck = Required<Check> & { extraMs?: number };

const NO_TARGETS = off(
  "Nothing is scheduled or notified.",
  "To change that, add schedules, triggers or notify to deskhand.yaml.",
);
const NO_FINDING = error(
  "The plugin's check returned something that is no finding.",
  'Return { status: "ok", message }, or "off", "warning" or "error" with a message and a remedy.',
);

const findingsShape: z.ZodType<Finding[]> = z.array(
  z.union([
    z.object({ status: z.literal("ok"), message: z.string() }),
    z.object({ status: z.enum(["off", "warning", "error"]), message: z.string(), remedy: z.string() }),
  ]),
);

/** Runs every check side by side. It changes nothing, sends no message and returns no secret. */
export async function examine(options: ConfigOptions, deadlineMs = DEADLINE_MS): Promise<CheckedFinding[]> {
  let config: Config;
  try {
    config = await loadConfig(options);
  } catch (thrown) {
    return [
      ...configErrors(thrown),
      off("Nothing else can be checked until the config loads.", "Then run deskhand doctor again."),
    ].map((finding) => ({ check: "config", ...finding }));
  }
  const faults: CheckedFinding[] = [];
  const noteFault = (check: string, thrown: unknown): void => {
    const findings = check === "config" ? configErrors(thrown) : [failure(thrown)];
    faults.push(...findings.map((finding) => ({ check, ...finding })));
  };
  const runChecks = async (registry: Registry, plugins: Plugins): Promise<CheckedFinding[]> => {
    const checks = checksOf(config, registry, plugins, deadlineMs);
    const found = await Promise.all(
      checks.map(async (check) =>
        (await within(deadlineMs + (check.extraMs ?? 0), check)).map((each) => ({
          check: check.name,
          ...each,
        })),
      ),
    );
    const isFaulty = ({ check }: CheckedFinding): boolean => faults.some((fault) => fault.check === check);
    const all = [...faults, ...found.flat().filter((each) => each.status !== "ok" || !isFaulty(each))];
    if (!all.some(({ check }) => check === "targets")) all.push({ check: "targets", ...NO_TARGETS });
    // A plugin may add to a heading of Deskhand's own.
    const place = ({ check }: CheckedFinding): number => checks.findLastIndex(({ name }) => name === check);
    return all.sort((a, b) => place(a) - place(b));
  };
  return mapStrings(
    await withPlugins(config, quiet, runChecks, { onFault: noteFault }),
    redactor(config.secrets),
  );
}

function checksOf(config: Config, registry: Registry, plugins: Plugins, deadlineMs: number): TimedCheck[] {
  const { channels, postsTo, skillFolders } = plugins;
  const dryStart: Promise<DryStart> = Promise.all([loadSkills(skillFolders), registry.listed()]).then(
    ([{ skills, problems }]) => ({
      ...{ skills, problems, channels, tools: registry.all() },
      ...{ names: registry.names(), sources: registry.sources.map(statusWithoutAccounts) },
      optionalTools: registry.optionalTools,
      prompts: registry.sources.flatMap((source) => source.prompts?.() ?? []),
    }),
  );
  const database = checkDatabase(config);
  return [
    {
      name: "config",
      run: () => [...checkConfig(config), ...checkProxies(config.proxy), ...checkNotes(config.limits)],
    },
    { name: "database", run: async () => (await database).findings },
    { name: "model", run: () => checkModel(config, deadlineMs), extraMs: ALL_WAYS_MS },
    { name: "fallback", run: (signal) => checkFallback(config, signal) },
    { name: "embeddings", run: (signal) => checkEmbeddings(config, signal) },
    { name: "files", run: (signal) => checkFiles(config, signal) },
    ...plugins.checks,
    {
      name: "connections",
      run: async () =>
        checkConnections(config, registry.sources, (await database.catch(() => null))?.census ?? null),
    },
    { name: "skills", run: async () => checkSkills(config, await dryStart) },
    { name: "tools", run: async () => checkTools(await dryStart) },
    { name: "policy", run: async () => checkPolicy(config, await dryStart) },
    { name: "schedules", run: async () => checkSchedules(config, await dryStart) },
    { name: "triggers", run: async () => checkTriggers(config, await dryStart, plugins.eventSources) },
    { name: "targets", run: () => checkTargets(config, channels, postsTo) },
  ];
}

/** `doctor` reads no sign-in, and such a server has a check of its own. */
function statusWithoutAccounts(source: ToolSource): SourceStatus {
  return { ...statusOf(source), ...(source.signIn && { state: "sign_in" }) };
}

function configErrors(thrown: unknown): Finding[] {
  return messageOf(thrown)
    .split("\n")
    .map((line) => error(line, "Correct it as the message says."));
}

function checkConfig({ incomplete, baseDir }: Config): Finding[] {
  if (incomplete.length === 0) return [ok(`The settings in ${baseDir} load.`)];
  return incomplete.map((problem) => error(...partsOf(problem, "Add what is missing to .env.")));
}

async function within(ms: number, check: Check): Promise<Finding[]> {
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<Finding[]>((resolve) => {
    timer = setTimeout(resolve, ms, [noAnswer(ms)]);
  });
  try {
    const found = await Promise.race([check.run(stop.signal), overdue]);
    return findingsShape.safeParse([found].flat()).data ?? [NO_FINDING];
  } catch (thrown) {
    return [failure(thrown)];
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}
