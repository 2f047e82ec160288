import type { Services } from "../agent/services.ts";
import { withBudgets } from "../approvals/budget.ts";
import type { Config } from "../config.ts";
import type { Channel } from "../core/channel.ts";
import { AppError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { createMasker } from "../core/masking.ts";
import type { Model } from "../core/model.ts";
import { policyWarnings } from "../core/policy/problems.ts";
import { redactor } from "../core/secrets.ts";
import type { Skill, SkillProblem } from "../core/skill.ts";
import { loadSkills } from "../skills/load.ts";
import { toolProblems } from "../skills/tool-names.ts";
import type { Database } from "../store/database.ts";
import { openQueue } from "../store/queue.ts";
import { buildAuthority } from "./authority.ts";
import { buildRegistry } from "./toolbox.ts";

export type SharedServices = Omit<Services, "channel">;

/** Builds what every channel's runs share. Whatever it opens, it hands to `onStop`. */
export async function buildServices(
  config: Config,
  parts: {
    database: Database;
    channels: readonly Channel[];
    log: Log;
    onStop(close: () => Promise<unknown>): void;
  },
): Promise<SharedServices> {
  const { language, timezone, limits } = config;
  const { database, channels, log, onStop } = parts;
  const { db } = database;
  const authority = buildAuthority(config, channels, log);
  const unmetered = await createConfiguredModel(config, log);
  const model = unmetered && withBudgets(unmetered, config.budgets, authority.people, db);
  const registry = await buildRegistry(config, { db, model, log });
  onStop(registry.close);

  const skills = await loadCheckedSkills(config, log);
  void registry.listed().then(async () => {
    const names = registry.all().map(({ name }) => name);
    const platforms = channels.filter(({ directory }) => directory).length;
    for (const warning of policyWarnings(authority.policy, { tools: names, platforms }))
      log.warn({}, warning);
    for (const skill of skills) logProblems(await toolProblems(skill, names), log);
  });

  const queue = await openQueue(
    database,
    channels.map(({ name }) => name),
    log,
  );
  onStop(queue.close);
  const redact = redactor(config.secrets);
  const masker = createMasker(config.masking);
  const conceal = (text: string): string => masker.text(redact(text));
  return {
    ...authority,
    store: { db, queue },
    model,
    skills,
    registry,
    limits,
    language,
    timezone,
    redact,
    masker,
    conceal,
  };
}

async function loadCheckedSkills(config: Config, log: Log): Promise<Skill[]> {
  const { skills, problems } = await loadSkills(config.skills);
  logProblems(problems, log);
  for (const name of Object.keys(config.access.skills)) {
    if (skills.some((skill) => skill.name === name)) continue;
    const message = `access.skills names ${name}, and there is no such skill. Correct the name, since the skill that was meant is open to everyone.`;
    // It may be one of those that did not load, and a broken skill must not stop the others.
    if (problems.some(({ severity }) => severity === "error")) log.warn({}, message);
    else throw new AppError("config_invalid", message);
  }
  return skills;
}

async function createConfiguredModel({ model, limits }: Config, log: Log): Promise<Model | null> {
  if (!model) return null;
  const { createModel } = await import("../model/client.ts");
  return createModel({ ...model, silenceMs: limits.modelSilence, replyMs: limits.modelReply }, log);
}

function logProblems(problems: readonly SkillProblem[], log: Log): void {
  for (const { severity, file, line, message, remedy } of problems) {
    log[severity === "error" ? "error" : "warn"]({}, `${file}:${line}: ${message} ${remedy}`);
  }
}
