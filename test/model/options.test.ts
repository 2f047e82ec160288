import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { embeddingsConfig, modelOptionsConfig } from "../../src/model/config.ts";
import { fails, says, stalls } from "../support/model-stand-in.ts";
import { folderWith } from "./configured.ts";
import { connect } from "./connect.ts";

const refusal = (message: string) => fails(400, { error: { message } });

test.each([
  [{ temperature: 0 }, "temperature", 0],
  [{ temperature: null }, "temperature", undefined],
  [{ extraBody: { temperature: 1 } }, "temperature", 1],
  [{ usage: false }, "stream_options", undefined],
  [{ maxTokens: 50 }, "max_tokens", 50],
  [{ extraBody: { thinking: { type: "disabled" } } }, "thinking", { type: "disabled" }],
])("with %j, %s is sent as %j", async (config, field, value) => {
  const { ask, server } = await connect([says("Hi")], config);
  await ask();
  expect(server.requests[0]?.[field]).toEqual(value);
});

test.each([
  ["temperature", "Unsupported value: 'temperature' does not support 0.2 with this model."],
  ["temperature", "invalid temperature: only 1 is allowed for this model"],
  ["temperature", "`temperature` is deprecated for this model."],
  ["stream_options", "Unrecognized request argument supplied: stream_options"],
  ["max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
])("%s is dropped after %j, and stays dropped", async (field, message) => {
  const { ask, server } = await connect((body) => (field in body ? refusal(message) : says("Hi")), {
    maxTokens: 50,
  });
  await ask();
  await ask();
  expect(server.requests.map((body) => field in body)).toEqual([true, false, false]);
  expect(server.requests.map((body) => body.max_tokens ?? body.max_completion_tokens)).toEqual([50, 50, 50]);
});

test("a reasoning model's three refusals are all met within one turn", async () => {
  const { ask, server } = await connect(
    [
      refusal("Use max_completion_tokens"),
      refusal("No temperature"),
      refusal("Set reasoning_effort"),
      says("Hi"),
    ],
    { maxTokens: 50, usage: false },
  );
  await ask();
  const { model: _model, messages: _messages, ...sent } = server.requests[3]!;
  expect(sent).toEqual({ stream: true, max_completion_tokens: 50, reasoning_effort: "none" });
});

test("a change that did not help is not remembered", async () => {
  const { ask, server } = await connect([refusal("temperature"), refusal("temperature"), says("Hi")]);
  await expect(ask()).rejects.toThrow("refused the request");
  await ask();
  expect(server.requests.map((body) => body.temperature)).toEqual([0.2, undefined, 0.2]);
});

test("requests beyond the ceiling wait, and one that is abandoned meanwhile is never sent", async () => {
  const { ask, server } = await connect([stalls(), stalls(), says("Hi")], { concurrency: 2 });
  const start = (content: string) => {
    const stop = new AbortController();
    const reply = ask({ messages: [{ role: "user", content }], signal: stop.signal }).catch(
      (reason) => reason,
    );
    return { reply, stop: () => stop.abort("stopped") };
  };
  const [first, second, abandoned, last] = [start("1"), start("2"), start("abandoned"), start("last")];
  await expect.poll(() => server.requests).toHaveLength(2);
  abandoned.stop();
  expect(await abandoned.reply).toBe("stopped");
  expect(server.requests).toHaveLength(2);

  first.stop();
  expect(await last.reply).toMatchObject({ content: "Hi" });
  second.stop();
  expect(server.requests.slice(2).map((body) => body.messages[0].content)).toEqual(["last"]);
});

test("options are read from text too, as variables give them", () => {
  expect(
    modelOptionsConfig.parse({ temperature: "off", maxTokens: "50", usage: "false", toolCalling: "JSON" }),
  ).toEqual({
    temperature: null,
    maxTokens: 50,
    usage: false,
    toolCalling: "json",
  });
  expect(modelOptionsConfig.parse({ temperature: "0" })).toEqual({ temperature: 0 });
  expect(embeddingsConfig.parse({ model: "e" })).toEqual({ model: "e", queryPrefix: "", documentPrefix: "" });
});

test.each([
  ["gpt-5", "OPENAI_MODEL"],
  [{ temperature: 3 }, "from 0 to 2"],
  [{ temperature: "warm" }, "from 0 to 2"],
  [{ concurrency: 0 }, "1 or more"],
  [{ fallback: {} }, "the model's name"],
  [{ fallback: { name: "m", baseUrl: "localhost:8080" } }, "the whole address"],
])("model: %j is refused with its remedy", (options, words) => {
  expect(modelOptionsConfig.safeParse(options).error?.issues[0]?.message).toContain(words);
});

test("the documented options load", async () => {
  const page = readFileSync(new URL("../../docs/models.md", import.meta.url), "utf8");
  const loaded = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(async ([, yaml]) => {
    const cwd = folderWith({});
    writeFileSync(join(cwd, "deskhand.yaml"), yaml!);
    return (await loadConfig({ cwd, env: { OPENAI_MODEL: "m", DEEPSEEK_API_KEY: "sk-0123456789" } }))
      .modelOptions;
  });
  expect(await Promise.all(loaded)).toMatchObject([
    { temperature: null },
    { api: "responses" },
    { fallback: { apiKey: "sk-0123456789" } },
    { toolCalling: "json" },
    { toolCalling: "grammar" },
  ]);
});
