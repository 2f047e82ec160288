import { expect, test } from "vitest";
import { isAsApproved } from "../../src/engine/sign-in/accounts.ts";
import { resolveToolNames, unmetNeeds } from "../../src/skills/tool-names.ts";
import { createRegistry } from "../../src/tools/registry.ts";

const account = (grantId: string, more = {}) => ({ service: "board", shared: false, grantId, ...more });
const APPROVED = { kind: "approval", verdict: "approved" };
const SIGNED_IN = { kind: "signIn", verdict: "signedIn", answer: { grantId: "2" } };

test.for([
  ["the same grant", account("1"), account("1"), [APPROVED], true],
  ["the same account again", account("1", { id: "a" }), account("2", { id: "a" }), [APPROVED], true],
  ["another account", account("1", { id: "a" }), account("2", { id: "b" }), [APPROVED, SIGNED_IN], false],
  [
    "one that is now shared",
    account("1", { id: "a" }),
    account("2", { id: "a", shared: true }),
    [APPROVED],
    false,
  ],
  ["one that the card did not name", undefined, account("1"), [APPROVED], false],
  ["a nameless one that the write asked for", account("1"), account("2"), [APPROVED, SIGNED_IN], true],
  ["a nameless one that it did not ask for", account("1"), account("3"), [APPROVED, SIGNED_IN], false],
] as const)("whether an approval counts for %s", ([, then, now, waits, counts]) => {
  expect(isAsApproved({ plan: { account: then }, waits } as never, now)).toBe(counts);
});

test("a list that takes a sign-in meets only the names that point to its server", async () => {
  const connect = () => expect.fail("Nobody asked for it.");
  const board = { name: "board", signIn: { mode: "each" }, tools: () => null, connect, viewFor: () => board };
  const registry = createRegistry([], [board as never]);
  expect(await registry.viewFor("slack:U1").listed()).toBe(true);

  const resolve = (tools: string[], disallowedTools: string[] = []) =>
    resolveToolNames({ tools, disallowedTools }, registry.names()).names;
  expect(resolve(["mcp__board__close", "board__get_*"])).toEqual(["board__close", "board__sign_in"]);
  expect(resolve(["close", "boards__close", "*_ticket"])).toEqual([]);
  expect(resolve(["*", "board__close"], ["board__*"])).toEqual([]);
  const requires = { tools: ["board__*", "board__close", "send_email"], setup: "" };
  expect(unmetNeeds({ requires }, registry.names())).toEqual(["send_email"]);
});

test("a bot with no such source has one registry for everyone", () => {
  const registry = createRegistry([], []);
  expect(registry.viewFor("slack:U1")).toBe(registry);
});
