import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseJson } from "../../src/json/json.ts";
import { LineReader } from "../../src/json/rpc-lines.ts";
import { MAX_RESULT_BYTES } from "../../src/tools/tool.ts";
import { RAW_SERVER, serveRaw } from "../support/mcp/raw-server.mjs";
import { context, outcome, sourceFor } from "./fixture.ts";

const MIB = 1024 * 1024;
const ID = "1843920571162349571";

async function raw(kind: string, timings = {}) {
  const manners = kind.startsWith("2026") ? { revision: "2026-07-28" } : {};
  const server = kind === "stdio" ? undefined : await serveRaw(kind.replace("2026 ", ""), manners);
  onTestFinished(() => server?.close());
  const address = server
    ? { url: server.url, type: kind === "sse" ? "sse" : "http" }
    : { command: process.execPath, args: [RAW_SERVER] };
  const client = sourceFor({ ...address, readOnly: ["read"] }, { timings });
  await client.source.connect();
  const echo = async (args = {}) => JSON.parse((await client.run("write", args)).text);
  return { ...client, echo, seen: server?.seen };
}

describe.each(["stdio", "json", "stream", "resumable", "sse", "2026 json", "2026 stream"])(
  "over %s",
  (kind) => {
    test("numbers keep every digit, both ways", async () => {
      const { tool, run, echo } = await raw(kind);
      const written = `{"id":${ID},"more":[-${ID}000000,0.1234567890123456789012,"退"]}`;
      const args = await tool("write").check(parseJson(written) as any, context());
      expect((await echo(args)).request).toContain(`"arguments":${written}`);

      const output = await run("write", { result: `{"content":[],"structuredContent":${written}}` });
      expect([output.text, JSON.stringify(output.data)]).toEqual([written, written]);
      expect(JSON.stringify(tool("write").parameters)).toContain("9223372036854775807");
    });

    test("a result nested 100,000 deep is returned, with a note for its depths", async () => {
      const { run } = await raw(kind);
      const deep = `{"id":${ID},"deep":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
      const { text } = await run("write", { result: `{"content":[],"structuredContent":${deep}}` });
      expect(text).toMatch(new RegExp(`^{"id":${ID}.*nested too deeply`));
    });

    test("past the limit a read fails and a write is unknown, neither is repeated, and the server serves on", async () => {
      const { run, echo, seen } = await raw(kind);
      const before = await echo();
      expect(await outcome(run("write", { mib: 50 }))).toMatch(/^UnknownOutcome: .*more than 10 MiB/);
      expect(seen?.bytesSent ?? 0).toBeLessThan(30 * MIB);
      await expect(run("read", { mib: 11, idLast: true })).rejects.toMatchObject({
        name: "ToolError",
        hint: "Ask it for less at a time.",
      });
      expect(await echo()).toMatchObject({ pid: before.pid, calls: before.calls + 3 });
      expect(seen?.resumptions ?? 0).toBe(0);
    });
  },
);

test.each(["stdio", "json", "stream", "sse"])("%s: an answer that never ends is given up", async (kind) => {
  const { run } = await raw(kind, { skipMs: 50 });
  expect(await outcome(run("write", { mib: 11, endless: true }))).toMatch(/^UnknownOutcome: .*10 MiB/);
  expect(await outcome(run("write", {}))).toBe("ok");
});

test("an over-large notification over stdio costs no call", async () => {
  const { echo } = await raw("stdio");
  expect(await echo({ notice: 11 })).toMatchObject({ calls: 1 });
});

test("only the start of an error's body is read", async () => {
  const { run, seen } = await raw("json");
  seen.refusal = 500;
  expect(await outcome(run("write", {}))).toMatch(/^UnknownOutcome: .*HTTP 500/);
  expect(seen.bytesSent).toBeLessThan(20 * MIB);
});

test("lines are the same wherever the chunks are cut", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "退", "😀", "\r") });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    const reader = new LineReader(MAX_RESULT_BYTES);
    const read = [];
    for (let at = 0; at < bytes.length; at += size) read.push(...reader.read(bytes.subarray(at, at + size)));
    expect(read).toEqual(lines.map((text) => ({ kind: "text", text })));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
