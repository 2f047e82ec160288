import { randomUUID } from "node:crypto";
import { channelOf } from "../gate/people.ts";
import { asText } from "../json/json.ts";
import type { Part } from "../parts/part.ts";
import { AppError } from "../runtime/errors.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { Db } from "../store/database.ts";
import { destinationOf } from "../store/destination.ts";
import { hasRun, insertRun, type NewRun } from "../store/messages.ts";
import { post } from "../store/outbox.ts";
import type { Occurrence } from "../store/records/occurrence.ts";
import { TRIGGER_KEY } from "../store/records/run.ts";
import { claimTally } from "../store/tally.ts";
import { addFiring, firingsWithin } from "../store/triggers/firings.ts";
import { plain } from "../text/markdown.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import { askerOf, roomOf, type Trigger } from "./config.ts";
import { headingOf } from "./heading.ts";
import type { TriggerNeeds } from "./needs.ts";

export type Begun = { status: "started"; runId: string } | { status: "duplicate" | "ceiling" };

const HOUR_MS = 3_600_000;

/** Stores and queues a trigger's run, unless that has been done or its ceiling is reached. The caller holds its lock. */
export async function begin(
  needs: TriggerNeeds,
  tx: Db,
  trigger: Trigger,
  occurrence: Occurrence,
  /** What has changed since the run before, which the last payload alone may not show. */
  changes?: string,
): Promise<Begun> {
  const { store, words } = needs;
  const { name, quiet } = trigger;
  const { key, lines, input } = occurrence;
  const id = randomUUID();
  const message = messageOf(needs, trigger, occurrence, occurrence.id ?? id);
  if (await hasRun(tx, message)) return { status: "duplicate" };
  if ((await firingsWithin(tx, name, HOUR_MS)) >= trigger.perHour) {
    await tellOfCeiling(needs, tx, trigger, occurrence);
    return { status: "ceiling" };
  }

  const now = new Date();
  const firing = { id, trigger: name, lines, count: 1, startedAt: now, lastAt: now };
  // Under another app's post, that post says why the run began.
  const heading = occurrence.post ? undefined : headingOf(firing, words);
  const unasked = quiet ? { input, quiet, heading } : { input };
  const run = await insertRun(tx, { ...message, parts: partsOf(name, occurrence, changes), unasked }, null);
  if (!run) return { status: "duplicate" };
  await addFiring(tx, { ...firing, key, runId: run.id, latest: occurrence, seen: [occurrence.id ?? id] });
  if (heading && !quiet) await post(tx, store.queue, run, [heading]);
  await store.queue.enqueue(tx, "advance", run);
  const details = { trigger: name, as: message.user.id, to: roomOf(trigger) };
  await appendAudit(tx, [{ event: "trigger", actor: null, runId: run.id, details }]);
  return { status: "started", runId: run.id };
}

/** @throws if a trigger could post nowhere, so that this shows at the start and not at the first alert. */
export function requireDestinations({ people }: TriggerNeeds, triggers: readonly Trigger[]): void {
  for (const trigger of triggers) {
    const to = roomOf(trigger);
    if (destinationOf(people.directoryOf(to), to, "")) continue;
    const remedy = `Set up ${channelOf(to)} if it is a chat platform, and name a channel, group or person by id under \`to\`.`;
    throw new AppError("config_invalid", `The trigger ${trigger.name} cannot post to ${to}. ${remedy}`);
  }
}

/** Only the config says what is asked, where and as whom. */
function messageOf(
  { people, policy }: TriggerNeeds,
  trigger: Trigger,
  { post: thread }: Occurrence,
  topic: string,
): NewRun {
  const { name, run: text } = trigger;
  const to = roomOf(trigger);
  const key = `${TRIGGER_KEY}${name} ${topic}`;
  const place = thread ?? destinationOf(people.directoryOf(to), to, key);
  if (!place)
    throw new AppError("trigger_unfit", `The trigger ${name} has nowhere to post. Give it a \`to\`.`);
  return { origin: {}, ...place, key, user: askerOf(trigger, policy), text, unasked: {} };
}

function partsOf(trigger: string, { parts, body, kind }: Occurrence, changes?: string): Part[] {
  const quoted = (text: string): Part => ({
    kind: "quotation",
    author: `the trigger ${trigger}`,
    source: kind,
    parts: [{ kind: "text", text }],
  });
  return [...(changes ? [quoted(changes)] : []), ...(parts ?? [quoted(asText(body))])];
}

/** Once an hour, however many are turned away. */
async function tellOfCeiling(
  needs: TriggerNeeds,
  tx: Db,
  trigger: Trigger,
  occurrence: Occurrence,
): Promise<void> {
  const { name, perHour } = trigger;
  if (!(await claimTally(tx, `ceiling of ${name} told`, HOUR_MS))) return;
  const say = TRIGGER_WORDING[needs.language];
  const message = { ...messageOf(needs, trigger, occurrence, randomUUID()), text: say.title(name) };
  const run = await insertRun(tx, message, "refused");
  if (!run) return;
  const markdown = say.ceiling(plain(name), perHour);
  needs.log.warn({ trigger: name, perHour }, "a trigger has reached its ceiling");
  await post(tx, needs.store.queue, run, [{ kind: "reply", markdown }]);
  await appendAudit(tx, [
    { event: "refusal", actor: null, runId: run.id, details: { trigger: name, why: markdown } },
  ]);
}
