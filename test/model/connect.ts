import { expect, onTestFinished } from "vitest";
import { createModel, type ModelConfig } from "../../src/model/client.ts";
import type { ModelMessage, ModelRequest } from "../../src/model/model.ts";
import { type Script, says, startModel, type Turn } from "../support/model-stand-in.ts";

export const useSkill = { name: "use_skill", description: "Picks one.", parameters: {} };
export const exchange = (name: string, result: string): ModelMessage[] => [
  { role: "assistant", content: "", calls: [{ id: "c", name, arguments: "{}" }] },
  { role: "tool", callId: "c", content: result },
];

/** A client and its stand-in, which must see no violation by the end of the test. */
export async function connect(script: Script, config: Partial<ModelConfig> = {}, local = false) {
  const server = await startModel(script, local ? { apiKey: null } : {});
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const logged: unknown[] = [];
  const write = (...entry: unknown[]) => void logged.push(entry);
  const log = { debug: write, info: write, warn: write, error: write, child: () => log };
  const defaults = {
    baseUrl: server.url,
    apiKey: server.env.OPENAI_API_KEY,
    name: "m",
    silenceMs: 30_000,
    replyMs: 60_000,
    routing: { choose: "use_skill" },
  };
  const shown: string[] = [];
  const client = (changes: Partial<ModelConfig> = {}) => {
    const model = createModel({ ...defaults, ...config, ...changes }, log);
    return (request: Partial<ModelRequest> = {}) =>
      model.reply({
        messages: [{ role: "user", content: "Hi" }],
        tools: [],
        signal: new AbortController().signal,
        onText: (text) => shown.push(text),
        ...request,
      });
  };
  return { server, ask: client(), client, shown, logged };
}

/** A client that has seen one plain reply, and so streams the next. */
export async function connectStreaming(turns: readonly Turn[], config: Partial<ModelConfig> = {}) {
  const connection = await connect([says("Ready"), ...turns], config);
  await connection.ask();
  connection.shown.length = 0;
  connection.server.requests.length = 0;
  return connection;
}
