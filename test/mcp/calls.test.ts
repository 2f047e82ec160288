import { describe, expect, test } from "vitest";
import { httpFault } from "../../src/plugins/mcp/fault.ts";
import { GET_ORDER, REFUND } from "../support/mcp/index.ts";
import { connected, context, outcome, REFUND_ARGS } from "./fixture.ts";

describe.each(["stdio", "http", "stateless", "resumable", "sse", "modern"] as const)("over %s", (kind) => {
  test("calls carry the user and the idempotency key", async () => {
    const { shop, run } = await connected(kind);
    expect(await run("get_order", { order: "A1" })).toEqual({ text: "Order A1 is paid" });
    expect(await run("refund")).toEqual({ text: "Refunded 5 on A1" });
    expect(shop.calls("refund")).toEqual([
      { tool: "refund", args: REFUND_ARGS, user: "slack:U1", idempotencyKey: "k1" },
    ]);
  });

  test("a large result arrives whole", async () => {
    const { shop, run } = await connected(kind);
    const text = "退款 ".repeat(100_000);
    shop.set({ result: { content: [{ type: "text", text }] } });
    expect((await run("refund")).text === text).toBe(true);
  });

  test("a write after a restart runs once on a new session", async () => {
    const { shop, run } = await connected(kind);
    await shop.restart();
    expect(await outcome(run("refund"))).toBe("ok");
    expect(shop.calls()).toHaveLength(1);
  });

  test("a crash inside a call: a write is unknown and never resent, a read is repeated", async () => {
    const { shop, run } = await connected(kind);
    shop.failNext("crash");
    expect(await outcome(run("refund"))).toMatch(/^UnknownOutcome/);
    shop.failNext("crash");
    expect(await outcome(run("get_order"))).toBe("ok");
    expect(shop.calls().map((call) => call.tool)).toEqual(["refund", "get_order", "get_order"]);
  });

  test("a write to a server that is down certainly failed", async () => {
    const { shop, run, source } = await connected(kind);
    await shop.stop();
    expect(await outcome(run("refund"))).toMatch(
      /^ToolError: The MCP server "shop" (cannot be reached|exited)/,
    );
    expect(source.health().ready).toBe(false);
    await shop.start();
    await expect.poll(() => source.health()).toEqual({ ready: true });
    expect(shop.calls()).toEqual([]);
  });

  test("only the server's own word makes a write a failure", async () => {
    const { shop, run } = await connected(kind);
    for (const [fault, expected] of [
      ["invalidParams", /^ToolError: .*-32602: No such order/],
      ["isError", /^ToolError: The card was declined$/],
      ["internalError", /^UnknownOutcome: .*The database went away/],
      ["badResult", /^UnknownOutcome/],
    ] as const) {
      shop.failNext(fault);
      expect(await outcome(run("refund"))).toMatch(expected);
    }
    expect(shop.calls()).toHaveLength(3);
  });

  test("a stopped write is unknown once sent, and failed before", async () => {
    const { shop, run } = await connected(kind);
    const stop = new AbortController();
    const write = outcome(run("slow_refund", REFUND_ARGS, stop.signal));
    await expect.poll(() => shop.calls()).toHaveLength(1);
    stop.abort();
    expect(await write).toMatch(/^UnknownOutcome/);
    expect(await outcome(run("refund", REFUND_ARGS, stop.signal))).toMatch(/^ToolError/);
    expect(shop.calls()).toHaveLength(1);
  });

  test("a tool that changed or vanished across a restart is not called", async () => {
    const { shop, tool } = await connected(kind);
    const [refund, slow] = [tool("refund"), tool("slow_refund")];
    await shop.stop();
    shop.set({ tools: [GET_ORDER, { ...REFUND, description: "Refund twice the amount." }] });
    await shop.start();
    expect(await outcome(refund.run(REFUND_ARGS, context()))).toMatch(/^ToolError: .*has changed refund/);
    expect(await outcome(slow.run(REFUND_ARGS, context()))).toMatch(/^ToolError: .*no longer offers/);
    expect(shop.calls()).toEqual([]);
  });

  test("closing during a write leaves it unknown", async () => {
    const { shop, run, source } = await connected(kind);
    const write = outcome(run("slow_refund"));
    await expect.poll(() => shop.calls()).toHaveLength(1);
    await source.close();
    expect(await write).toMatch(/^UnknownOutcome/);
  });
});

test.each(["http", "sse"] as const)(
  "%s: writes refused for an expired session each run once",
  async (kind) => {
    const { shop, run } = await connected(kind);
    shop.failNext("expireSession");
    await Promise.all([1, 2, 3, 4].map((amount) => run("refund", { order: "A1", amount })));
    const amounts = shop.calls().map((call) => call.args.amount);
    expect(amounts.sort()).toEqual([1, 2, 3, 4]);
  },
);

const errorResult = (text: string) => ({ result: { isError: true, content: [{ type: "text", text }] } });

test("an error result that wraps an internal error, a timeout or a bad result hides a write's outcome", async () => {
  const { shop, run } = await connected("http", { idempotent: ["refund"] });
  for (const [text, expected] of [
    ["MCP error -32603: The database went away", /^UnknownOutcome: .*database went away/],
    ["MCP error -32001: Request timed out", /^UnknownOutcome/],
    ["Error executing tool refund: 1 validation error for refundOutput", /^UnknownOutcome/],
    ["MCP error -32602: Input validation error", /^ToolError/],
  ] as const) {
    shop.set(errorResult(text));
    expect(await outcome(run("refund"))).toMatch(expected);
    expect(await outcome(run("get_order"))).toBe(`ToolError: ${text}`);
  }
  expect(shop.calls("refund")).toHaveLength(4);
});

test("with trustErrors off, any error result hides a write's outcome", async () => {
  const { shop, run } = await connected("http", { trustErrors: false });
  shop.set(errorResult("Unexpected token < in JSON"));
  expect(await outcome(run("refund"))).toMatch(/^UnknownOutcome: .*Unexpected token/);
  expect(await outcome(run("get_order"))).toMatch(/^ToolError: Unexpected token/);
});

test.each([
  [500, '{"error":{"code":-32022}}'],
  [400, '{"error":{"code":-32603}}'],
  [400, '{"error":{"code":-32602,"message":"Invalid tools/call result"}}'],
])("HTTP %i with %s is no proof that nothing happened", (status, body) => {
  expect(httpFault(status, body, { inSession: true }).facts.unseen).toBe(false);
});

test("a 502 hides a write's outcome, and a 429 does not", async () => {
  const { shop, run } = await connected("http");
  shop.failNext("http502");
  expect(await outcome(run("refund"))).toMatch(/^UnknownOutcome: .*HTTP 502/);
  shop.failNext("http429");
  expect(await outcome(run("refund"))).toMatch(/^ToolError: .*HTTP 429/);
  expect(shop.calls()).toEqual([]);
});

test("another call's fault does not cut off a write under way", async () => {
  const { shop, run } = await connected("http");
  const write = outcome(run("slow_refund"));
  await expect.poll(() => shop.calls()).toHaveLength(1);
  shop.failNext("http502");
  await run("get_order");
  shop.release();
  expect(await write).toBe("ok");
});

test("an idempotent write is repeated under the same key", async () => {
  const { shop, run } = await connected("http", { idempotent: ["refund"] });
  shop.failNext("crash");
  await run("refund");
  expect(shop.calls().map((call) => call.idempotencyKey)).toEqual(["k1", "k1"]);
});

test("an idempotent write stays unknown when its repeat is refused", async () => {
  const { shop, run } = await connected("http", { idempotent: ["slow_refund"] });
  const write = outcome(run("slow_refund"));
  await expect.poll(() => shop.calls()).toHaveLength(1);
  await shop.stop();
  expect(await write).toMatch(/^UnknownOutcome/);
});

test("a stream that the server pauses is resumed, not resent", async () => {
  const { shop, run } = await connected("resumable");
  shop.failNext("pauseStream");
  const write = run("slow_refund");
  await expect.poll(() => shop.calls()).toHaveLength(1);
  shop.release();
  expect(await write).toEqual({ text: "Refunded 5 on A1" });
  expect(shop.calls()).toHaveLength(1);
});

test("a write's result is still heard after its timeout", async () => {
  const { shop, run, tool } = await connected("http", { timeout: "1s" });
  expect(tool("slow_refund").timeoutMs).toBe(1000);
  const write = run("slow_refund");
  setTimeout(shop.release, 1200);
  expect(await write).toEqual({ text: "Refunded 5 on A1" });
});

test("a write to a hanging server is not sent, even when the server recovers", async () => {
  const { shop, run } = await connected("http", { timeout: "1s" });
  shop.set({ hang: true });
  expect(await outcome(run("refund"))).toMatch(/^ToolError: .*did not answer/);
  shop.set({ hang: false });
  await run("get_order");
  expect(shop.calls("refund")).toEqual([]);
});

test("a result that breaks its outputSchema is returned", async () => {
  const { shop, run, source } = await connected("http");
  const changed = new Promise<void>((resolve) => source.onChange(resolve));
  shop.setTools([{ ...REFUND, outputSchema: { type: "object", required: ["id"] } }]);
  await changed;
  shop.set({ result: { content: [], structuredContent: { ok: true } } });
  expect(await run("refund")).toEqual({ text: '{"ok":true}', data: { ok: true } });
});

test("a write that finds no room in time fails, and is never sent", async () => {
  const { shop, run } = await connected("http", { concurrency: 1, timeout: "3s" });
  const slow = run("slow_refund");
  await expect.poll(shop.calls).toHaveLength(1);
  expect(await outcome(run("refund"))).toMatch(/^ToolError: .* is busy/);
  shop.release();
  await slow;
  await run("get_order", { order: "A1" });
  expect(shop.calls().map(({ tool }) => tool)).toEqual(["slow_refund", "get_order"]);
});
