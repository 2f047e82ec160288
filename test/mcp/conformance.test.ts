import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pose, valuesOf } from "../../src/tools/question.ts";
import { isSignInNeeded } from "../../src/tools/sign-in.ts";
import { memoryVault } from "../support/sign-in/vault.ts";
import { context, outcome, sourceFor } from "./fixture.ts";

const node = process.env.CONFORMANCE_NODE;
const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
/** It starts from an ID token of the company's single sign-on, which a chat does not give. */
const UNSUPPORTED = "auth/cross-app-access-complete-flow";
const SKIPPED = "Skipped: MCP conformance as a client. Set CONFORMANCE_NODE to a Node 24 binary to run it.";
if (!node) process.stderr.write(`${SKIPPED}\n`);

/** The scenarios other than those of auth, each with the check that it is about, and its call. */
const PLAIN = {
  initialize: { check: "mcp-client-initialization" },
  tools_call: { check: "tool-add-numbers", name: "add_numbers", args: { a: 2, b: 3 } },
  "sse-retry": { check: "client-sse-last-event-id", name: "test_reconnection" },
  "elicitation-sep1034-client-defaults": {
    check: "client-elicitation-sep1034-boolean-default",
    name: "test_client_elicitation_defaults",
  },
};

const onLoopback = (address: string) => expect(new URL(address).hostname).toBe("localhost");

async function play({ scenario, url, ...given }) {
  onLoopback(url);
  if (scenario.startsWith("auth/")) return playSigningIn(scenario, url, given);
  const { source, tool } = sourceFor({ url });
  await source.connect();
  expect(source.health()).toEqual({ ready: true });
  const { name, args = {} } = PLAIN[scenario];
  // A person who leaves every field out.
  const askMidway = async (question) => valuesOf(pose(question), {});
  if (name) await tool(name).run(args, { ...context(), askMidway });
  await source.close();
}

/** Calls the scenario's tool, and signs in whenever that is asked for. */
async function playSigningIn(scenario: string, url: string, given: any) {
  const oauth = {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    privateKey: given.private_key_pem,
    algorithm: given.signing_algorithm,
    // This scenario only compares the address. Another would fetch it.
    clientMetadataUrl:
      scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
  };
  const vault = memoryVault();
  const signIn = scenario.includes("client-credentials") ? undefined : "shared";
  const { source, run } = sourceFor({ url, oauth, signIn }, { vault });
  const { signal } = new AbortController();
  // More than the suite allows, so that the limit which it finds is the product's own.
  for (let round = 0; round < 6; round++) {
    await source.connect();
    if (!source.tools() && !source.signInNeeded?.()) throw new Error(source.health().detail);
    const needed = source.signInNeeded?.() ?? (await run("test-tool", {}).catch((error) => error));
    if (needed.text) return;
    if (!isSignInNeeded(needed)) throw needed;
    const request = {
      userId: null,
      state: "s",
      redirectUrl: "http://127.0.0.1/oauth/callback",
      wanted: needed.wanted,
    };
    const { url: link, attempt } = await source.signIn!.begin(request, signal);
    onLoopback(link);
    const { searchParams } = new URL((await fetch(link, { redirect: "manual" })).headers.get("location")!);
    vault.put(null, await source.signIn!.finish(attempt, searchParams, signal));
  }
  throw new Error("It kept asking for a sign-in.");
}

test.skipIf(!node)("the official client scenarios pass", async () => {
  const outcomes: Record<string, string> = {};
  const relay = createServer({ allowHalfOpen: true }, (socket) => {
    let sent = "";
    socket.on("data", (bytes) => (sent += bytes));
    socket.on("end", async () => {
      const given = JSON.parse(sent);
      if (given.scenario !== UNSUPPORTED) outcomes[given.scenario] = await outcome(play(given));
      socket.end();
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const command = `"${node}" test/support/mcp/conformance-relay.mjs ${(relay.address() as any).port}`;
  const dir = mkdtempSync(join(tmpdir(), "deskhand-conformance-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const args = ["client", "--command", command, "--suite", "all", "--timeout", "120000", "-o", dir];
  await once(spawn(node!, [SUITE, ...args], { stdio: "ignore" }), "exit");

  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith("checks.json"),
  );
  const checks = files
    .filter((path) => !path.startsWith(UNSUPPORTED))
    .flatMap((path) =>
      JSON.parse(readFileSync(join(dir, path), "utf8")).map((check) => ({ path, ...check })),
    );
  // Reconnecting too early is a fault; reconnecting late only shows a busy machine.
  const late = ({ id, details }) =>
    id === "client-sse-retry-timing" && details?.actualDelayMs > details?.expectedRetryMs;
  expect(checks.filter((check) => !["SUCCESS", "INFO"].includes(check.status) && !late(check))).toEqual([]);
  const passed = checks.filter(({ status }) => status === "SUCCESS");
  expect([files.length, new Set(passed.map(({ path }) => path)).size]).toEqual([26, 25]);
  for (const { check } of Object.values(PLAIN)) expect(passed.map(({ id }) => id)).toContain(check);
  // These two pass by giving up.
  expect(Object.fromEntries(Object.entries(outcomes).filter(([, result]) => result !== "ok"))).toEqual({
    "auth/resource-mismatch": expect.stringContaining("calls itself"),
    "auth/scope-retry-limit": expect.stringContaining("permission"),
  });
});
