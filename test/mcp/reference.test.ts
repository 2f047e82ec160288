import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { context, sourceFor } from "./fixture.ts";

const require = createRequire(import.meta.url);

test("server-everything gives tools, resources, templates and prompts", async () => {
  const script = require.resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const { source, run } = sourceFor({ command: process.execPath, args: [script] });
  await source.connect();
  expect((await run("get-sum", { a: 2, b: 3 })).text).toContain("5");

  const { text: list } = await run("list_resources", {});
  expect(list).toContain("demo://resource/dynamic/text/{resourceId} (template)");
  const read = async (uri?: string) => (await run("read_resource", { uri })).text;
  expect(await read(/demo:\S+architecture\.md/.exec(list)?.[0])).toContain("Architecture");
  expect(await read("demo://resource/dynamic/text/7")).toContain("Resource 7");
  expect(await read("demo://resource/dynamic/blob/7")).toMatch(/^\[binary .*blob\/7\]$/);

  const prompt = source.prompts!().find(({ name }) => name === "shop__args-prompt");
  expect(await prompt!.render({ city: "北京" }, context())).toContain("北京");
});

test("a tool that runs only as a task is a write with a job, or a read that waits", {
  tags: "slow",
}, async () => {
  const script = require.resolve("@modelcontextprotocol/server-everything/dist/index.js");
  const name = "simulate-research-query";
  const server = { command: process.execPath, args: [script] };
  const [writing, reading] = [sourceFor(server), sourceFor({ ...server, readOnly: [name] })];
  await Promise.all([writing.source.connect(), reading.source.connect()]);
  const read = reading.run(name, { topic: "owls" });

  const job = writing.tool(name).job!;
  const id = `${job.id((await writing.run(name, { topic: "cats", ambiguous: true })).data!)}`;
  expect(await job.poll(id, context())).toEqual({ state: "running" });
  await expect
    .poll(() => job.poll(id, context()), { interval: 250 })
    .toMatchObject({ state: "done", text: expect.stringContaining("Research Report: cats") });
  expect(await job.poll("lost", context())).toEqual({
    state: "given_up",
    why: expect.stringMatching(/not found/i),
  });
  expect((await read).text).toContain("Research Report: owls");
});

test("server-memory remembers in the file that its envFile names", async () => {
  const baseDir = mkdtempSync(join(tmpdir(), "deskhand-memory-"));
  onTestFinished(() => rmSync(baseDir, { recursive: true }));
  writeFileSync(join(baseDir, ".env"), `\uFEFFMEMORY_FILE_PATH=${join(baseDir, "memory.jsonl")}\r\n`);
  const script = require.resolve("@modelcontextprotocol/server-memory/dist/index.js");
  const entry = { command: process.execPath, args: [script], envFile: ".env", trustAnnotations: true };
  const { source, run, tool } = sourceFor(entry, { baseDir });
  await source.connect();
  expect([tool("search_nodes").effect, tool("create_entities").effect]).toEqual(["read", "write"]);
  await run("create_entities", { entities: [{ name: "A1", entityType: "order", observations: ["paid"] }] });
  expect((await run("search_nodes", { query: "A1" })).text).toContain("paid");
  expect(readFileSync(join(baseDir, "memory.jsonl"), "utf8")).toContain("paid");
  const uri = /^- (\S+)/m.exec((await run("list_resources", {})).text)?.[1];
  expect((await run("read_resource", { uri })).text).toContain("paid");
});
