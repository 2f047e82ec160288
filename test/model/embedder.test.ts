import { expect, test } from "vitest";
import { createEmbedder } from "../../src/model/embedder.ts";
import { silentLog } from "../support/log.ts";
import { type Embed, fails, type Turn } from "../support/model-stand-in.ts";
import { provider } from "./configured.ts";

const HANGS: Turn = { label: "hangs", send: async () => {} };

async function connect(vectorOf: Embed, deadlineMs = 30_000) {
  const server = await provider([], { embed: vectorOf });
  const place = { baseUrl: server.url, apiKey: server.env.OPENAI_API_KEY };
  const embedder = createEmbedder({ name: "e", ...place, role: "embeddings", deadlineMs }, silentLog);
  const embed = (texts: string[], signal = new AbortController().signal) => embedder.embed(texts, signal);
  return { embed, asked: server.embeddings };
}

test("texts go in batches, and their vectors come back in order", async () => {
  const { embed, asked } = await connect((text) => [Number(text), 1]);
  const numbers = Array.from({ length: 23 }, (_, index) => index);
  expect(await embed(numbers.map(String))).toEqual(numbers.map((number) => [number, 1]));
  expect(await embed([])).toEqual([]);
  expect(asked.requests.map(({ input }) => input.length)).toEqual([10, 10, 3]);
});

test("an empty text and half an emoji are made acceptable", async () => {
  const { embed, asked } = await connect(() => [1]);
  await embed(["", "😀".slice(0, 1)]);
  expect(asked.inputs).toEqual([" ", "\uFFFD"]);
});

test("a passing failure is tried again, three times in all", async () => {
  const busy = fails(503, "", { "retry-after-ms": "1" });
  const answers = [busy, [1], busy, busy, busy];
  const { embed, asked } = await connect(() => answers.shift()!);
  expect(await embed(["a"])).toEqual([[1]]);
  await expect(embed(["b"])).rejects.toMatchObject({ code: "model_failed", retryable: true });
  expect(asked.inputs).toEqual(["a", "a", "b", "b", "b"]);
});

test.each([
  ["a refused key", () => fails(401), "embeddings.apiKey"],
  ["an unknown model", () => fails(404), "embeddings.baseUrl"],
  ["too long a text", () => fails(400, "maximum context length"), "takes longer texts"],
  ["a web page", () => fails(200, "<html></html>"), "one vector for each text"],
  ["too few vectors", () => fails(200, { data: [{ embedding: [1] }] }), "one vector for each text"],
  ["empty vectors", () => [], "one vector for each text"],
  ["uneven vectors", (text: string) => (text === "a" ? [1] : [1, 2]), "different lengths"],
])("%s is explained and not repeated", async (_, vectorOf, words) => {
  const { embed, asked } = await connect(vectorOf);
  await expect(embed(["a", "b"])).rejects.toThrow(words);
  expect(asked.requests).toHaveLength(1);
});

test("a server that hangs meets the deadline", async () => {
  const { embed } = await connect(() => HANGS, 100);
  await expect(embed(["a"])).rejects.toThrow("sent no vectors within 0.1 s");
});

test("an abort gives its own reason", async () => {
  const stop = new AbortController();
  const { embed } = await connect(() => {
    stop.abort("stopped");
    return HANGS;
  });
  await expect(embed(["a"], stop.signal)).rejects.toBe("stopped");
});
