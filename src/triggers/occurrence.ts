import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { Expression } from "../expressions/expression.ts";
import { asText, type Json } from "../json/json.ts";
import { keptParts } from "../parts/keep.ts";
import type { ServiceEvent } from "../plugins/events.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import type { Occurrence } from "../store/records/occurrence.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import { type Concealing, concealData, concealParts, concealUnder } from "../tools/conceal.ts";
import type { Trigger } from "./config.ts";
import { lineOf, mainLines } from "./fields.ts";
import type { TriggerNeeds } from "./needs.ts";

/** What a hook or a plugin hands in. */
export type Arrival = Pick<ServiceEvent, "key" | "subject" | "parts" | "post"> & {
  id?: string;
  body: Json;
  headers?: Record<string, string>;
  kind?: string;
};

/**
 * Reads an arrival with the trigger's expressions, and masks it. Null if `when` is false.
 *
 * @throws `trigger_unfit` if `when` cannot tell.
 */
export async function occurrenceOf(
  needs: TriggerNeeds,
  trigger: Trigger,
  { id, body, headers = {}, parts, post, kind, subject, key: ownKey }: Arrival,
): Promise<Occurrence | null> {
  const { language, timezone, redact, masker, log } = needs;
  const variables = { body, headers };
  if (!isWanted(trigger, variables)) return null;
  // An alert must not be lost for want of one field.
  const read = (expression: Expression): Json | undefined => {
    try {
      return expression.evaluateAsJson(variables) ?? undefined;
    } catch (error) {
      const why = needs.conceal(messageOf(error));
      log.warn({ trigger: trigger.name, expression: expression.source, why }, "a payload lacks a value");
      return undefined;
    }
  };
  const how: Concealing = {
    language,
    timezone,
    redact,
    masker,
    signal: new AbortController().signal,
    spare: "",
  };
  const masked = await concealData(body, how);
  const digest = digestOf(body);
  const key = trigger.key ? read(trigger.key) : ownKey;
  const shown = Object.entries(trigger.show ?? {}).map(([label, expression]) =>
    lineOf(label, asText(concealUnder(label, read(expression) ?? TRIGGER_WORDING[language].missing, how))),
  );
  const input = Object.entries(trigger.input).flatMap(([name, expression]) => {
    const value = read(expression);
    return value === undefined ? [] : [[name, asText(concealUnder(name, value, how))]];
  });
  return {
    ...{ id: id && digestOf(id), key: key === undefined ? digest : digestOf([key]), digest, kind, subject },
    body: masked,
    parts: parts && (await concealParts(keptParts(parts), how)),
    lines: trigger.show ? shown : mainLines(masked),
    input: Object.fromEntries(input),
    post: trigger.to ? undefined : post,
  };
}

function isWanted({ name, when }: Trigger, variables: object): boolean {
  try {
    const wanted = when ? when.evaluate(variables) : true;
    if (typeof wanted === "boolean") return wanted;
    throw new Error("it gave neither true nor false");
  } catch (error) {
    const remedy = "If a field may be missing, test for it first, as in has(body.status).";
    throw new AppError("trigger_unfit", `The \`when\` of ${name} failed: ${messageOf(error)}. ${remedy}`);
  }
}

/** The same whatever the order of its keys. */
function digestOf(value: Json): string {
  return createHash("sha256").update(stringify(value)).digest("hex").slice(0, 32);
}
