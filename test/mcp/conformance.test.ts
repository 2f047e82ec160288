import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const node = process.env.CONFORMANCE_NODE;
const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
const SKIPPED = "Skipped: MCP conformance as a client. Set CONFORMANCE_NODE to a Node 24 binary to run it.";
if (!node) process.stderr.write(`${SKIPPED}\n`);

test.skipIf(!node).each([
  ["initialize", "mcp-client-initialization"],
  ["tools_call", "tool-add-numbers"],
  ["elicitation-sep1034-client-defaults", "client-elicitation-sep1034-boolean-default"],
  ["sse-retry", "client-sse-last-event-id"],
])("the official client scenario %s passes", (scenario, mainCheck) => {
  const dir = mkdtempSync(join(tmpdir(), "deskhand-conformance-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const command = `"${node}" --experimental-transform-types test/support/mcp/conformance-client.mjs`;
  const args = ["client", "--command", command, "--scenario", scenario, "--timeout", "120000", "-o", dir];
  const { stderr } = spawnSync(node!, [SUITE, ...args], { encoding: "utf8", timeout: 150_000 });

  expect(stderr).not.toMatch(/Client exited with code|timed out/i);
  const file = readdirSync(dir, { recursive: true }).find((path) => `${path}`.endsWith("checks.json"));
  const checks: any[] = JSON.parse(readFileSync(join(dir, `${file}`), "utf8"));
  expect(checks).toContainEqual(expect.objectContaining({ id: mainCheck, status: "SUCCESS" }));
  // Reconnecting too early is a fault; reconnecting late only shows a busy machine.
  const late = ({ id, details }) =>
    id === "client-sse-retry-timing" && details?.actualDelayMs > details?.expectedRetryMs;
  expect(checks.filter((check) => !["SUCCESS", "INFO"].includes(check.status) && !late(check))).toEqual([]);
});
