// @module-tag slow
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { ShopKind } from "../support/mcp/index.ts";
import { context, outcome, shopFor, sourceFor } from "./fixture.ts";

async function stubbornBehindShell() {
  const shop = await shopFor("stdio");
  shop.set({ stubborn: true });
  const { command, args } = shop.config as any;
  return { shop, entry: { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] } };
}

/** Runs the client in a process of its own, which prints its health and then does `last`. */
function host(entry: object, last: string) {
  const script = `
    import { mcpServerConfig } from "./src/plugins/mcp/config.ts";
    import { createMcpSource } from "./src/plugins/mcp/create-source.ts";
    const log = { debug() {}, info() {}, warn() {}, error() {}, child: () => log };
    const source = createMcpSource("shop", mcpServerConfig.parse(${JSON.stringify(entry)}), { baseDir: ".", log });
    await source.connect();
    console.log(JSON.stringify(source.health()));
    ${last}`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, health: once(child.stdout, "data").then(([line]) => JSON.parse(line)) };
}

test("close ends a grandchild that ignores end of input and SIGTERM", async () => {
  const { shop, entry } = await stubbornBehindShell();
  const { source } = sourceFor(entry);
  await source.connect();
  expect(shop.connections()).toBe(1);
  await source.close();
  expect(shop.connections()).toBe(0);
});

test("close ends a server that is still connecting", async () => {
  const { shop, entry } = await stubbornBehindShell();
  shop.set({ hang: true });
  const { source } = sourceFor(entry);
  const connecting = source.connect();
  await expect.poll(shop.connections).toBe(1);
  await Promise.all([source.close(), connecting]);
  expect(shop.connections()).toBe(0);
});

test("a stubborn grandchild does not outlive kill -9 of its host", async () => {
  const { shop, entry } = await stubbornBehindShell();
  const { child, health } = host(entry, "");
  expect(await health).toEqual({ ready: true });
  expect(shop.connections()).toBe(1);
  child.kill("SIGKILL");
  await expect.poll(shop.connections).toBe(0);
});

test.each<ShopKind>(["stdio", "http", "sse"])(
  "after close over %s, the process ends by itself",
  async (kind) => {
    const { child, health } = host((await shopFor(kind)).config, "await source.close();");
    expect(await Promise.all([health, once(child, "exit")])).toEqual([{ ready: true }, [0, null]]);
  },
);

test("a child gets its own env and none of the bot's secrets", async () => {
  process.env.BOT_SECRET = "not-for-children";
  onTestFinished(() => void delete process.env.BOT_SECRET);
  const { source } = sourceFor({ command: "sh", args: ["-c", 'echo "<$BOT_SECRET|$N>" >&2'], env: { N: 8 } });
  await source.connect();
  expect(source.health().detail).toContain("<|8>");
});

test("the real filesystem server, with paths relative to the config's folder", async () => {
  const baseDir = mkdtempSync(join(tmpdir(), "deskhand-files-"));
  onTestFinished(() => rmSync(baseDir, { recursive: true }));
  mkdirSync(join(baseDir, "notes"));
  writeFileSync(join(baseDir, "notes/a.txt"), "你好");
  const script = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const { source, tool, run, warnings } = sourceFor(
    { command: process.execPath, args: [script, "./notes"], trustAnnotations: true },
    { baseDir },
  );
  await source.connect();
  expect(warnings).toEqual([]);
  const writes = source.tools()!.filter((tool) => tool.effect === "write");
  expect(writes.map((tool) => tool.name.slice(6))).toEqual([
    "create_directory",
    "edit_file",
    "move_file",
    "write_file",
  ]);
  expect((await run("read_text_file", { path: "a.txt" })).text).toBe("你好");

  await expect(tool("write_file").check({ path: "b.txt" }, context())).rejects.toThrow("'content'");
  const args = await tool("write_file").check({ path: "b.txt", content: "done" }, context());
  expect(existsSync(join(baseDir, "notes/b.txt"))).toBe(false);
  await run("write_file", args);
  expect(readFileSync(join(baseDir, "notes/b.txt"), "utf8")).toBe("done");
  expect(await outcome(run("read_text_file", { path: "missing.txt" }))).toMatch(/^ToolError: ENOENT/);
});
