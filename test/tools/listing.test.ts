import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { describeListing } from "../../src/cli/tools.ts";
import { listTools } from "../../src/engine/tool-listing.ts";
import { policyKeys } from "../../src/gate/policy/config.ts";
import { rulingFor } from "../../src/gate/policy/rules.ts";
import { policyWarnings } from "../../src/gate/policy/warnings.ts";
import { awaitedFor } from "../../src/skills/tool-names.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { statusOf } from "../../src/tools/source.ts";

const parse = (config: object) => z.object(policyKeys).parse(config);
const tool = (name: string, effect = "write"): any => ({
  name,
  effect,
  description: "",
  parameters: {},
  source: { kind: "mcp", name: "shop" },
});
const status = (name: string, more: object = {}) => ({
  kind: "mcp",
  ...statusOf({ name, tools: () => null, health: () => ({ ready: false }), ...more } as any),
});
const list = (tools: any[], config: object, sources: any[] = [], language: "en" | "zh" = "en") =>
  listTools({ tools, names: [], sources, optionalTools: [] }, [], {
    policy: parse(config),
    words: wordingFor(language, "UTC"),
  });

test("the rules that are listed are the ones that the gate follows", () => {
  const rule = fc.record(
    {
      tool: fc.constantFrom("*", "shop__*", "shop__pay", "other"),
      effect: fc.constantFrom("read", "write"),
      when: fc.constantFrom("args.a", "args.b"),
      action: fc.constantFrom("allow", "ask", "refuse"),
    },
    { requiredKeys: ["tool"] },
  );
  const args = fc.record({ a: fc.boolean(), b: fc.boolean() });
  const user = { id: "slack:U1", name: "", email: "", person: "", roles: [] };
  fc.assert(
    fc.property(
      fc.array(rule, { maxLength: 5 }),
      args,
      fc.constantFrom("read" as const, "write" as const),
      (policy, args, effect) => {
        const listed = list([tool("shop__pay", effect)], { policy }).tools.at(-1)!;
        const met = listed.conditions.find(({ when }) => args[when!.slice(-1)]) ?? listed.rule;
        const ruling: any = rulingFor(parse({ policy }).policy, {
          tool: "shop__pay",
          effect,
          args: { ...args },
          skill: "",
          user,
          now: new Date(0),
        });
        expect(met.action).toBe(ruling.kind);
        expect(met.number).toBe(Number.parseInt((ruling.terms ?? ruling).rule?.slice(1), 10) || null);
      },
    ),
    { seed: 15, numRuns: 150 },
  );
});

test.for([
  [
    "en",
    /if double\(args.amount\) > 500.0: asks 2 of finance \(rule 1\) otherwise asks the requester cap: 3 writes in 1 day.*The server crm is down.*→ Start it\./,
  ],
  ["zh", /需 finance 中的 2 人批准.*否则需 申请人 批准.*服务 crm 当前不可用/],
] as const)("in %s, the text fits its width and obeys no server", ([language, expected]) => {
  const policy = [
    { tool: "shop__pay", when: "double(args.amount) > 500.0", approvers: "finance", quorum: 2 },
  ];
  const caps = [{ tool: "shop__pay", per: "24h", count: 3 }];
  const output = `\x1b[2J\u202e${"x".repeat(200)}`;
  const sources = [
    status("crm", {
      health: () => ({ ready: false, cause: "It exited.", remedy: "Start it.", output }),
      unusable: () => [{ name: "a\x07", reason: "No." }],
    }),
  ];
  const text = describeListing(
    list([tool("shop__pay"), tool(`shop__${"y".repeat(58)}`)], { policy, caps }, sources, language),
    language,
    80,
  );
  expect(text.replace(/\s+/g, " ")).toMatch(expected);
  expect(text).not.toMatch(/[^\P{C}\n]/u);
  expect(text.split("\n").filter((line) => line.replace(/[\u3000-\uffef]/g, "xx").length > 80)).toEqual([]);
});

test("a missing tool is laid at the door of a server only if it could be that server's", () => {
  const sources = [
    status("shop"),
    status("linear", { signIn: { mode: "each" }, viewFor() {}, health: () => ({ ready: true }) }),
    status("wiki", { tools: () => [] }),
    status("up", { tools: () => [], health: () => ({ ready: true }) }),
  ];
  expect(sources.map(({ state }) => state)).toEqual(["down", "sign_in", "down", "ready"]);
  const awaited = (name: string) =>
    awaitedFor([name], { sources, optionalTools: ["get_weather"] })
      .map((source) => source.name)
      .join();
  expect(
    ["refund", "mcp__shop", "linear__close", "wiki__read", "up__x", "other__x", "get_weather"].map(awaited),
  ).toEqual(["shop", "shop", "linear", "", "", "", ""]);
  const policy = ["shop__refund", "*__refund", "linear__*", "refund", "up__refund"].map((name) => ({
    tool: name,
    when: "args.a",
  }));
  expect(
    policyWarnings(parse({ policy }), { tools: [], sources, platforms: 1 }).map(
      ({ message }) => /names (\S+),/.exec(message)?.[1],
    ),
  ).toEqual(["refund", "up__refund"]);
});
