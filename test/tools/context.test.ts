import { expect, test } from "vitest";
import { defineTool, type ToolContext, z } from "../../src/index.ts";

const about = { name: "t", description: "T.", input: z.object({}), effect: "read" } as const;
const byHand: ToolContext = {
  ...{ user: { id: "slack:U1", name: "Mei" }, message: "hello", language: "en", timezone: "UTC" },
  ...{ callId: "1", idempotencyKey: "1", signal: new AbortController().signal },
};

test("a context that is built by hand needs no ask, and a question then fails with its own words", async () => {
  const echo = defineTool({ ...about, run: (_, context: ToolContext) => context.message });
  expect((await echo.run({}, byHand)).text).toBe("hello");
  const asking = defineTool({ ...about, run: (_, { ask }) => ask({ question: "Which depot?" }) });
  await expect(asking.run({}, byHand)).rejects.toThrow(/nobody can answer.*Which depot/);
});
