import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { isSignInNeeded } from "../../src/tools/sign-in.ts";
import { memoryVault } from "../support/sign-in/vault.ts";
import { outcome, sourceFor } from "./fixture.ts";

const node = process.env.CONFORMANCE_NODE;
const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
/** It starts from an ID token of the company's single sign-on, which a chat does not give. */
const UNSUPPORTED = "auth/cross-app-access-complete-flow";

/** Calls the scenario's tool, and signs in whenever that is asked for. */
async function play({ scenario, url, ...given }) {
  const onLoopback = (address: string) => expect(new URL(address).hostname).toBe("localhost");
  onLoopback(url);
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

test.skipIf(!node)("the official client scenarios of auth pass", async () => {
  const outcomes: Record<string, string> = {};
  const relay = createServer({ allowHalfOpen: true }, (socket) => {
    let sent = "";
    socket.on("data", (bytes) => (sent += bytes));
    socket.on("end", async () => {
      const { scenario, ...rest } = JSON.parse(sent);
      if (scenario.startsWith("auth/") && scenario !== UNSUPPORTED)
        outcomes[scenario] = await outcome(play({ scenario, ...rest }));
      socket.end();
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const command = `"${node}" test/support/sign-in/conformance-relay.mjs ${(relay.address() as any).port}`;
  const args = ["client", "--command", command, "--suite", "all", "--timeout", "120000", "--verbose"];
  const report = await text(spawn(node!, [SUITE, ...args], { stdio: ["ignore", "pipe", "ignore"] }).stdout);

  const marked = (mark: string) =>
    [...report.matchAll(new RegExp(`^${mark} (auth/\\S+):`, "gm"))].map(([, name]) => name);
  expect(marked("✗"), report).toEqual([UNSUPPORTED]);
  expect(marked("✓")).toHaveLength(21);
  // These two pass by giving up.
  expect(Object.fromEntries(Object.entries(outcomes).filter(([, result]) => result !== "ok"))).toEqual({
    "auth/resource-mismatch": expect.stringContaining("calls itself"),
    "auth/scope-retry-limit": expect.stringContaining("permission"),
  });
});
