import { onTestFinished } from "vitest";
import type { Model, ModelReply } from "../../src/model/model.ts";
import type { Outcome, Run } from "../../src/store/records/run.ts";
import { createTelemetry, type TelemetryOptions } from "../../src/telemetry/telemetry.ts";
import type { Tool } from "../../src/tools/tool.ts";
import { silentLog } from "../support/log.ts";

export async function startTelemetry(options: Partial<TelemetryOptions> = {}) {
  const defaults = {
    collector: undefined,
    content: false,
    conceal: String,
    version: "1.2.3",
    log: silentLog,
  };
  const telemetry = await createTelemetry({ ...defaults, ...options });
  onTestFinished(telemetry.close);
  return telemetry;
}

export function runOf(id: string, state: Partial<Run> = {}) {
  const user = { id: "slack:U1", name: "Mei" };
  const base = { id, channel: "slack", conversationId: `in-${id}`, user, text: "private question" };
  return { ...base, skill: null, end: null, workedMs: 0, ...state } as Run;
}

export function callOf(name: string, args: unknown = { note: "private argument" }) {
  return { id: `call-${name}`, tool: { name, effect: "write" } as Tool, args };
}

export const SUCCESS: Outcome = { kind: "success", output: { text: "private result" } };

export const REQUEST = {
  messages: [{ role: "user", content: "private question" }],
  tools: [],
  userId: "slack:U1",
  signal: new AbortController().signal,
} as const;

export const REPLY: ModelReply = {
  content: "private answer",
  calls: [],
  cutShort: false,
  usage: { input: 12, output: 5, cached: 8 },
};

export const answering: Model = { reply: async () => REPLY };
