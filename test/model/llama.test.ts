import { describe, expect, test } from "vitest";
import { createModel, type ModelConfig } from "../../src/model/client.ts";
import type { ModelMessage, ToolSpec } from "../../src/model/model.ts";
import { silentLog } from "../support/log.ts";

// Against llama.cpp's own server, such as TEST_LLAMA_URL=http://127.0.0.1:8080/v1. Any model will do for the
// first tests. TEST_LLAMA_TOOLS=1 says that its template also has reasoning and tool calls.
const baseUrl = process.env.TEST_LLAMA_URL;

const user = (content: string) => ({ role: "user", content }) as const;
const find = {
  name: "find",
  description: "Find an order.",
  parameters: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
};

describe.skipIf(!baseUrl).each(["chat", "responses"] as const)("llama.cpp through %s", (api) => {
  function ask(messages: ModelMessage[], config: Partial<ModelConfig> = {}, tools: ToolSpec[] = []) {
    const options = { api, temperature: 0, maxTokens: 3, silenceMs: 170_000, replyMs: 170_000, ...config };
    const model = createModel({ baseUrl, name: "local", ...options }, silentLog);
    return model.reply({ messages, tools, signal: new AbortController().signal });
  }
  const quick = { extraBody: { chat_template_kwargs: { enable_thinking: false } } };

  test("a long reply is cut short, and a repeated prompt is counted as cached", async () => {
    const messages = [{ role: "system", content: "Do as you are told." } as const, user("Count to fifty.")];
    const [first, second] = [await ask(messages, quick), await ask(messages, quick)];
    expect(first).toMatchObject({
      content: expect.stringMatching(/\S/),
      cutShort: true,
      usage: { output: 3 },
    });
    expect(second.usage.cached).toBeGreaterThan(second.usage.input / 2);
  });

  function lookedUp(id: string): ModelMessage[] {
    const text = "I must look.";
    const item = {
      type: "reasoning",
      id: `rs_${id}`,
      summary: [],
      content: [{ type: "reasoning_text", text }],
    };
    const fields = api === "chat" ? { reasoning_content: text } : { outline: [item] };
    const vendor = { source: `local at ${baseUrl}`, format: api, fields };
    const calls = [{ id, name: "find", arguments: JSON.stringify({ id }) }];
    return [
      user(`Find ${id}.`),
      { role: "assistant", content: "", calls, vendor },
      { role: "tool", callId: id, content: "Shipped." },
    ];
  }

  test("it takes back reasoning, a call, its result and an answer", async () => {
    const answer = { role: "assistant", content: "It has shipped.", calls: [] } as const;
    const reply = await ask([...lookedUp("A1"), answer, user("Thanks.")], quick, [find]);
    expect(reply.usage.output).toBeGreaterThan(0);
  });

  test("a model that cannot see is asked again without the picture", async () => {
    const pictures = [{ mediaType: "image/png", base64: "iVBORw0KGgo=" }];
    expect(await ask([{ ...user("What is it?"), pictures }], quick)).toMatchObject({ picturesUnseen: true });
  });

  test("a request beyond the context is an overflow", async () => {
    await expect(ask([user("one two ".repeat(150_000))])).rejects.toMatchObject({ code: "model_overflow" });
  });

  test.skipIf(!process.env.TEST_LLAMA_TOOLS)(
    "its own reasoning and call are read, and reach its next prompt",
    async () => {
      // Even a tiny model follows examples.
      const messages = [...["A1", "B2", "C3"].flatMap(lookedUp), user("Find D4.")];
      const turn = await ask(messages, { maxTokens: 400 }, [find]);
      expect(turn.calls.map((call) => [call.name, JSON.parse(call.arguments)])).toEqual([
        ["find", { id: "D4" }],
      ]);
      expect(turn.content).toBe("");
      const result = { role: "tool", callId: turn.calls[0]!.id, content: "Shipped." } as const;
      const promptWith = async (vendor: typeof turn.vendor) =>
        (await ask([...messages, { role: "assistant", ...turn, vendor }, result], {}, [find])).usage.input;
      expect(await promptWith(turn.vendor)).toBeGreaterThan(await promptWith(undefined));
    },
  );
});
