import type { Channel } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import { createConnections } from "../connections/connections.ts";
import { outgrows } from "../engine/prompt/catalogue.ts";
import type { SharedServices } from "../engine/services.ts";
import { chargingRuns } from "../engine/spending.ts";
import { createTasks, type Tasks } from "../engine/tasks/tasks.ts";
import { withBudgets } from "../gate/budget.ts";
import type { Authority } from "../gate/judge.ts";
import { policyWarnings } from "../gate/policy/warnings.ts";
import { controlFor } from "../intake/control.ts";
import type { Model } from "../model/model.ts";
import type { Events } from "../plugins/events.ts";
import type { Staff } from "../plugins/staff.ts";
import type { Log } from "../runtime/log.ts";
import { createRanker } from "../skills/ranking.ts";
import type { Skill } from "../skills/skill.ts";
import type { Database } from "../store/database.ts";
import { openQueue } from "../store/queue.ts";
import { createTally } from "../store/tally.ts";
import { createTelemetry } from "../telemetry/telemetry.ts";
import { createMasker } from "../text/masking.ts";
import { statusOf } from "../tools/source.ts";
import { eachTrigger, roomOf, type Trigger } from "../triggers/config.ts";
import { createEvents, createFire, type Fire } from "../triggers/fire.ts";
import { VERSION } from "../version.ts";
import { buildAuthority } from "./authority.ts";
import { clientIdsOf } from "./client-ids.ts";
import { createConfiguredEmbedder, createConfiguredModel, seesPictures } from "./models.ts";
import { type Plugins, setUpPlugins } from "./plugins.ts";
import { redactFor } from "./redact.ts";
import { openSkills, type Skills } from "./skills.ts";
import { createStaff } from "./staff.ts";
import { buildRegistry } from "./toolbox.ts";
import { createVault, signInSetupOf } from "./vault.ts";

export interface Built {
  shared: SharedServices;
  staff: Staff;
  library: Skills;
  telemetry: Awaited<ReturnType<typeof createTelemetry>>;
  tasks: Tasks;
  plugins: Plugins;
  channels: readonly Channel[];
  triggers: readonly Trigger[];
  fire: Fire;
  events: Events;
}

/** Builds what every channel's runs share. Whatever it opens, it hands to `onStop`. */
export async function buildServices(
  config: Config,
  parts: {
    database: Database;
    /** Every channel, given those of the plugins. */
    channelsWith(platforms: readonly Channel[]): readonly Channel[];
    /** Sees every request, whether a run or a tool makes it. */
    wrapModel?(model: Model): Model;
    log: Log;
    /** Not needed where nobody can sign in. */
    consoleUrl?(): string;
    /** It answers at `publicUrl`. */
    serves?: boolean;
    onStop(close: () => Promise<unknown>): void;
  },
): Promise<Built> {
  const { language, timezone, limits } = config;
  const { database, log, onStop, consoleUrl = () => "" } = parts;
  const { db } = database;
  // These depend on what the plugins bring.
  let model: Model | null = null;
  let library: Skills | undefined;
  const skills = (): Skill[] => library?.all() ?? [];
  const staff = createStaff(config, () => authority.people);
  const vault = createVault(() => basics);
  const triggers = eachTrigger(config.triggers);
  const fire = createFire(() => basics);
  const events = createEvents(() => basics, parts.serves ? triggers : [], fire);
  const lent = {
    db,
    tally: createTally(db),
    log,
    staff,
    vault,
    model: () => model && chargingRuns(model),
    skills,
    events,
  };
  const plugins = await setUpPlugins(config, lent);
  onStop(plugins.stop);
  const channels = parts.channelsWith(plugins.channels);
  const queue = await openQueue(
    database,
    channels.map(({ name }) => name),
    log,
  );
  onStop(queue.close);

  const redact = redactFor(config.secrets);
  const masker = createMasker(config.masking);
  const conceal = (text: string): string => masker.text(redact(text));
  const authority: Authority = buildAuthority(config, channels, log);
  const signInSetup = signInSetupOf(config, plugins.sources, parts.serves ? consoleUrl : undefined);
  const basics = {
    ...{ ...authority, store: { db, queue }, signInSetup },
    ...{ limits, language, timezone, redact, masker, conceal },
  };
  const telemetry = await createTelemetry({
    ...config.telemetry,
    collector: config.collector,
    conceal,
    version: VERSION,
    log,
  });
  onStop(() => telemetry.close());
  const { observer } = telemetry;
  const unmetered = await createConfiguredModel(config, observer, log);
  model =
    unmetered && withBudgets(parts.wrapModel?.(unmetered) ?? unmetered, config.budgets, authority.people, db);

  const tasks = createTasks(basics);
  const registry = await buildRegistry(config, plugins, { withTasks: tasks.wrap, services: () => shared });
  onStop(registry.close);
  onStop(() => Promise.all(signInSetup.revoking));
  library = await openSkills({ ...config, skills: plugins.skillFolders }, registry, log);
  onStop(library.close);
  const embedder = await createConfiguredEmbedder(config, log);
  const ranker = createRanker(embedder && { ...config.embeddings, embedder }, log);
  onStop(async () => ranker.close());
  const routable = skills().filter(({ modelInvocable }) => modelInvocable);
  if (model && outgrows(routable, limits.catalogueChars)) void ranker.prepare(routable);

  void registry.listed().then((listed) => {
    if (!listed) return;
    const known = {
      tools: registry.all(),
      sources: registry.sources.map(statusOf),
      platforms: channels.filter(({ directory }) => directory).length,
    };
    for (const { message, remedy } of policyWarnings(authority.policy, known))
      log.warn({}, `${message} ${remedy}`);
  });
  const shared: SharedServices = {
    ...{ ...basics, model, skills, ranker, registry, observer, consoleUrl },
    seesPictures: seesPictures(config),
    clientIds: clientIdsOf(config),
    retention: config.retention,
    triggers: triggers.map((each) => ({ name: each.name, as: each.as, room: roomOf(each) })),
    connections: createConnections(basics),
    controlFor: (run, patient) => controlFor({ ...shared, patient, runId: run.id }, run),
  };
  return { shared, staff, library, tasks, telemetry, plugins, channels, triggers, fire, events };
}
