import type { Log } from "../runtime/log.ts";
import { createModel, type ModelConfig } from "./client.ts";
import { responses } from "./formats/responses.ts";
import type { ModelCall } from "./model.ts";

type Outcome = "called" | "garbled" | "ignored";

const PROBE = {
  name: "report_number",
  description: "Report a number.",
  parameters: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
};

/** Makes one small request with one tool. @throws as `Model.reply` does. */
export async function probeToolCalling(
  config: ModelConfig,
  signal: AbortSignal,
  log: Log,
): Promise<{ outcome: Outcome; api: string }> {
  const messages = [{ role: "user", content: `Call ${PROBE.name} with the number 7.` }] as const;
  const { calls, vendor } = await createModel(config, log).reply({ messages, tools: [PROBE], signal });
  // Each of its replies has vendor fields, which name their format.
  const api = vendor?.format === responses.name ? "the Responses API" : "Chat Completions";
  return { outcome: outcomeOf(calls[0]), api };
}

function outcomeOf(call: ModelCall | undefined): Outcome {
  if (!call) return "ignored";
  try {
    return call.name === PROBE.name && Number(JSON.parse(call.arguments).number) === 7 ? "called" : "garbled";
  } catch {
    return "garbled";
  }
}
