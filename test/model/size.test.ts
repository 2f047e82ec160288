import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { createEmbedder } from "../../src/model/embedder.ts";
import { chunk, REASONING, raw, says, startModel, type Turn } from "../support/model-stand-in.ts";
import { connect } from "./connect.ts";

const MIB = 1024 * 1024;
const event = (delta: object) => `data: ${JSON.stringify(chunk(delta))}\n\n`;

/** Sends 100 MiB if the client lets it, and counts what it got rid of. */
function flood(status: number, type: string, start: string, piece: (count: number) => string) {
  const turn = {
    label: "floods",
    sent: 0,
    async send(response) {
      response.writeHead(status, { "content-type": type }).write(start);
      const closed = once(response, "close");
      for (let count = 0; turn.sent < 100 * MIB && !response.destroyed; count++) {
        const text = piece(count);
        turn.sent += text.length;
        if (!response.write(text)) await Promise.race([once(response, "drain"), closed]);
      }
      response.end();
    },
  } satisfies Turn & { sent: number };
  return turn;
}

const STREAM = "text/event-stream";
const filler = "x".repeat(65_536);
const call = (index: number, args: string) => ({
  tool_calls: [{ index, function: { name: "f", arguments: args } }],
});

test.each([
  ["no line break", flood(200, STREAM, "data: ", () => filler), "10 MiB", 30],
  ["one endless event", flood(200, STREAM, "", () => `data: ${filler}\n`), "10 MiB", 30],
  ["a body that is no stream", flood(200, "application/json", '{"a":"', () => filler), "10 MiB", 30],
  ["endless text", flood(200, STREAM, "", () => event({ content: filler })), "2,000,000 characters", 20],
  [
    "endless reasoning",
    flood(200, STREAM, "", () => event({ reasoning: filler })),
    "2,000,000 characters",
    20,
  ],
  ["endless arguments", flood(200, STREAM, "", () => event(call(0, filler))), "2,000,000 characters", 20],
  ["endless calls", flood(200, STREAM, "", (count) => event(call(count, "{}"))), "1,000 calls", 20],
  ["endless comments", flood(200, STREAM, "", () => `: ${filler}\n\n`), "50 MiB", 70],
  ["an endless error", flood(400, "text/plain", "No such thing ", () => filler), "No such thing", 20],
])("a reply with %s is given up as it arrives, and the next one works", async (_, turn, words, mostMib) => {
  const { ask } = await connect([turn, says("Hi")]);
  await expect(ask()).rejects.toMatchObject({
    code: "model_failed",
    message: expect.stringContaining(words),
  });
  expect((await ask()).content).toBe("Hi");
  expect(turn.sent).toBeLessThan(mostMib * MIB);
});

test("endless embeddings are given up", async ({ onTestFinished }) => {
  const server = await startModel([], { embed: () => flood(200, "application/json", "[", () => filler) });
  onTestFinished(server.close);
  const config = { baseUrl: server.url, apiKey: server.env.OPENAI_API_KEY, name: "e", deadlineMs: 60_000 };
  const embedder = createEmbedder(config, console as any);
  await expect(embedder.embed(["a"], new AbortController().signal)).rejects.toThrow("more than 50 MiB");
});

/** The characters that string and pattern methods were asked to look through. */
async function charactersRead(work: () => Promise<unknown>) {
  let count = 0;
  const methods = [
    ...["slice", "split", "trim", "trimEnd", "replace", "matchAll", "lastIndexOf", "startsWith"].map(
      (name) => [String.prototype, name] as const,
    ),
    [RegExp.prototype, "exec"] as const,
    [JSON, "parse"] as const,
  ] as [any, string][];
  const originals = methods.map(([owner, name]) => owner[name]);
  for (const [at, [owner, name]] of methods.entries()) {
    owner[name] = function (...args: any[]) {
      const result = originals[at].apply(this, args);
      const subject = name === "slice" ? result : owner === String.prototype ? this : args[0];
      count += subject?.length ?? 0;
      return result;
    };
  }
  try {
    await work();
  } finally {
    for (const [at, [owner, name]] of methods.entries()) owner[name] = originals[at];
  }
  return count;
}

const text = (content: string) => ({ content });
test.each([
  ["text", "native", text("So"), text(" a `word` <b>\n"), text(".")],
  ["reasoning", "native", text("<think>"), text(" a long thought"), text("</think>Hi")],
  ["arguments", "native", call(0, '{"a":['), call(0, '{"b":"a word"},'), call(0, "1]}")],
  ["text in JSON mode", "json", text("So"), text(" a few more words"), text(".")],
  [
    "text under a grammar",
    "grammar",
    text('{"tool":"reply_to_person","args":{"text":"'),
    text("a few words\\n"),
    text('"}}'),
  ],
] as const)("twice the %s takes twice the work", async (_, toolCalling, first, token, last) => {
  const { ask, server } = await connect([], { toolCalling });
  const tools = [{ name: "f", description: "", parameters: {} }];
  const workFor = (tokens: number) => {
    server.push(raw([REASONING, chunk(first), event(token).repeat(tokens), chunk(last, "stop")]));
    return charactersRead(() => ask({ tools, onText: vi.fn() }));
  };
  expect((await workFor(2_000)) / (await workFor(1_000))).toBeLessThan(2.3);
});
