import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { policyKeys } from "../../src/gate/policy/config.ts";
import { policyProblems } from "../../src/gate/policy/problems.ts";
import { covers, excessOver, needsRoles, rulingFor } from "../../src/gate/policy/rules.ts";
import { policyWarnings } from "../../src/gate/policy/warnings.ts";

const parse = (config: object) => z.object(policyKeys).parse(config);
const user = { id: "slack:U1", name: "Mei", email: "mei@example.test", person: "mei", roles: ["support"] };
const rule = (policy: object[], call: object = {}): any =>
  rulingFor(parse({ policy }).policy, {
    ...{ tool: "refund", effect: "write", args: {}, skill: "refunds", user, now: new Date(0) },
    ...call,
  });
/** `refuse` where the expression is true, `ask` where it is false, or `broken`. */
const meet = (when: string, call: object) => rule([{ tool: "refund", when, action: "refuse" }], call).kind;

describe("rules", () => {
  const BANDS = [
    { tool: "refund", when: "double(args.amount) > 10000.0", action: "Refuse", reason: "Too much." },
    {
      tool: "refund",
      when: "double(args.amount) > 500.0",
      name: "Large",
      approvers: "finance",
      quorum: 2,
      expiresIn: "1h",
    },
    { tool: ["pay", "re*"], action: "allow" },
  ];

  test.for([
    [10000.01, { kind: "refuse", rule: "#1 (double(args.amount) > 10000.0)", reason: "Too much." }],
    [
      "10000",
      { kind: "ask", terms: { approvers: ["finance"], quorum: 2, rule: "#2 (Large)" }, expiresIn: 3_600_000 },
    ],
    ["500.01", { kind: "ask" }],
    [500, { kind: "allow", rule: "#3 (pay, re*)" }],
    [undefined, { kind: "broken", rule: "#1 (double(args.amount) > 10000.0)" }],
  ] as const)("the first that matches %s decides", ([amount, ruling]) => {
    expect(rule(BANDS, { args: amount ? { amount } : {} })).toMatchObject(ruling);
  });

  test("with none, a read runs and a write asks its requester", () => {
    expect(rule(BANDS, { tool: "look", effect: "read" })).toEqual({ kind: "allow", rule: null });
    expect(rule(BANDS, { tool: "close" }).terms).toEqual({ approvers: ["requester"], quorum: 1, rule: null });
    expect(rule([{ tool: "*" }], { effect: "read" }).kind).toBe("ask");
  });

  test.for([
    ["shop__*", "shop__refund", true],
    ["*_refund", "shop__initiate_refund", true],
    ["refund", "shop__refund", false],
    ["refund", "refund_all", false],
    ["shop.refund", "shop_refund", false],
    ["a|b", "a", false],
    ["my-shop__(*", "my-shop__(x", true],
  ] as const)("%s covers %s: %s", ([pattern, tool, covered]) => {
    expect(covers([pattern], tool)).toBe(covered);
  });

  test.for([
    ['"support" in user.roles && user.person == "mei" && skill == "refunds"', {}, "refuse"],
    ['user.email.endsWith("@other.test")', {}, "ask"],
    ['has(args.note) && args.note == "x"', {}, "ask"],
    ['args.note == "x"', {}, "broken"],
    ["args.urgent", { urgent: true }, "refuse"],
    ["args.urgent", { urgent: "yes" }, "broken"],
    ["args.amount > 500", { amount: 500.5 }, "refuse"],
    ["args.amount > 500", { amount: "600" }, "broken"],
  ] as const)("%s on %j gives %s", ([when, args, kind]) => {
    expect(meet(when, { args })).toBe(kind);
  });

  test.for(["args.amount >", "amount > 5.0", '"x" in user.rolez', "double(args.amount)", ""])(
    "the expression %j stops the start",
    (when) =>
      expect(() => parse({ policy: [{ tool: "refund", when }] })).toThrow("this expression is broken"),
  );

  test.for([
    ['"a" in user.roles', true],
    ['[user].exists(u, "a" in u.roles)', true],
    ['user.id == "a" || "a" in user .roles', true],
    ['user.person == "mei"', false],
  ] as const)("roles are looked up for %s: %s", ([when, needed]) => {
    expect(
      needsRoles(parse({ policy: [{ tool: "refund", when }] }).policy, { name: "refund", effect: "write" }),
    ).toBe(needed);
  });
});

describe("a rule on the effect", () => {
  test.for([
    [{ effect: "write" }, "#1 (effect: write)"],
    [{ effect: "write", tool: "re*" }, "#1 (re*, effect: write)"],
    [{ tool: "*", when: 'effect == "write"' }, '#1 (effect == "write")'],
  ] as const)("%j matches a write, and no read", ([match, label]) => {
    const policy = [{ ...match, action: "refuse" }];
    expect(rule(policy)).toMatchObject({ kind: "refuse", rule: label });
    expect(rule(policy, { effect: "read" })).toEqual({ kind: "allow", rule: null });
  });

  test("a rule with neither a tool nor an effect, or with a misspelt effect, does not load", () => {
    expect(() => parse({ policy: [{ action: "allow" }] })).toThrow("give a tool, an effect or both");
    expect(() => parse({ policy: [{ effect: "writes" }] })).toThrow("write read or write");
    expect(policyProblems(parse({ policy: [{ tool: "*", when: "effect == 'Write'" }] }), [])).toMatchObject([
      { path: ["policy", 0, "when"], message: '"Write" is not an effect (read, write)' },
    ]);
  });

  test.for([
    [[{ effect: "read" }, { effect: "write" }], []],
    [[{ effect: "read" }, { tool: "refund" }], []],
    [[{ effect: "write" }, { tool: "refund" }], ["Rule 2 is never reached"]],
    [[{ tool: "*" }, { effect: "write" }], ["Rule 2 is never reached"]],
    [[{ tool: "refund", effect: "read" }], ["so it never matches refund"]],
  ] as const)("%j warns of %j", ([policy, expected]) => {
    const tools = [{ name: "refund", effect: "write", parameters: {} }] as const;
    expect(policyWarnings(parse({ policy }), { tools, platforms: 1 }).map(({ message }) => message)).toEqual(
      expected.map((text) => expect.stringContaining(text)),
    );
  });
});

describe("time windows", () => {
  test.for([
    ["2025-06-18T13:59:59Z", "ask"],
    ["2025-06-18T14:00:00Z", "refuse"],
    ["2025-06-18T16:00:00Z", "ask"],
    ["2025-06-20T16:00:00Z", "refuse"],
    ["2025-06-22T04:00:00Z", "refuse"],
    ["2025-06-22T16:00:00Z", "ask"],
  ])("late evenings and weekends in Shanghai, at %s: %s", ([at, kind]) => {
    const when = 'now.getHours("Asia/Shanghai") >= 22 || now.getDayOfWeek("Asia/Shanghai") in [0, 6]';
    expect(meet(when, { now: new Date(at!) })).toBe(kind);
  });

  test("follow daylight saving, and refuse in a zone that does not exist", () => {
    const at = (time: string, zone = "America/New_York") =>
      meet(`now.getHours("${zone}") < 9`, { now: new Date(time) });
    expect([at("2025-03-08T13:30:00Z"), at("2025-03-09T13:30:00Z")]).toEqual(["refuse", "ask"]);
    expect(at("2025-03-08T13:30:00Z", "Asia/Shangai")).toBe("broken");
  });
});

describe("double", () => {
  const NOT_NUMBERS = [
    ...["NaN", "nan", "Infinity", "-Infinity", "inf", "1e999", "0x10", "0b1", "0o7", "", " ", "."],
    ...["1,000", "1_000", "600 USD", "６００", "5\u200b00", Number.NaN, Number.POSITIVE_INFINITY],
    ...[null, true, [], ["5"], {}],
  ];

  test.for([
    "double(args.amount) > 500.0",
    "(double(args.amount)) > 500.0",
    "((( double ((args.amount)) ))) > 500.0",
    "!(double(args.amount) <= 500.0)",
    "-double(args.amount) < -500.0",
    "double(double(args.amount)) + double(1) > 501.0",
    "has(args.amount) ? double(args.amount) > 500.0 : false",
    "args.items.exists(item, double(item.amount) > 500.0)",
    "!args.items.all(item, double(item.amount) <= 500.0)",
    "args.items.map(item, double(item.amount)).exists_one(amount, amount > 500.0)",
    "size(args.items.filter(item, [item].exists(each, (double(each.amount)) > 500.0))) > 0",
    "cel.bind(amount, double(args.amount), amount > 500.0)",
    "[double(args.amount)][0] > 500.0",
    '{"double": double(args.amount)}.double > 500.0',
    'double(args.?amount.orValue("0")) > 500.0',
    '"double(😀退款)".startsWith("double") && double(args.amount) > 500.0',
    "// double the care\ndouble(args.amount) > 500.0",
  ])("lets only numbers through in %s", (when) => {
    const on = (amount: unknown) => meet(when, { args: { amount, items: [{ amount: 1 }, { amount }] } });
    expect([600, "600", "+600.", "6e2", "0600"].map(on)).toEqual(Array(5).fill("refuse"));
    expect([500, "500.00", ".5", "-600"].map(on)).toEqual(Array(4).fill("ask"));
    expect(NOT_NUMBERS.filter((amount) => on(amount) !== "broken")).toEqual([]);
  });

  test("puts any finite number, as a number or as text, on the right side of a band", () => {
    const near = fc.double({ min: 499, max: 501, noNaN: true });
    fc.assert(
      fc.property(fc.oneof(near, fc.double({ noNaN: true, noDefaultInfinity: true })), (number) => {
        for (const amount of [number, `${number}`])
          expect(meet("double(args.amount) > 500.0", { args: { amount } })).toBe(
            number > 500 ? "refuse" : "ask",
          );
      }),
      { seed: 4 },
    );
  });
});

describe("caps", () => {
  const capOf = (cap: object) => parse({ caps: [{ tool: "refund", per: "24h", ...cap }] }).caps[0]!;
  const excess = (cap: object, earlier: any[], amount: any) =>
    excessOver(
      capOf(cap),
      earlier.map((each) => ({ amount: each })),
      { amount },
    );
  const totalOf = (total: number) => ({ amount: "double(args.amount)", total });

  test("may be reached, and not passed", () => {
    expect(excess({ count: 2 }, [1], 1)).toBeNull();
    expect(excess({ count: 2 }, [1, 1], 1)).toMatchObject({ kind: "count", used: 2 });
    expect(excess(totalOf(0.3), [0.1], "0.2")).toBeNull();
    expect(excess({ count: 9, ...totalOf(500) }, ["400"], 100.01)).toMatchObject({
      kind: "total",
      used: 400,
    });
    expect(excess(totalOf(500), [], 1e308)).toMatchObject({ kind: "total" });
  });

  test.for([-1, "-0.01", "NaN", "Infinity", "0x10", "", null])(
    "refuse the amount %j, now or earlier",
    (amount) => {
      for (const cap of [totalOf(500), { amount: "args.amount", total: 500 }]) {
        expect(excess(cap, [], amount)).toMatchObject({ kind: "broken" });
        expect(excess(cap, [amount], 1)).toMatchObject({ kind: "broken" });
      }
    },
  );

  test("admit exactly what fits, however a sum is split", () => {
    fc.assert(
      fc.property(fc.array(fc.nat(30_000), { maxLength: 20 }), fc.boolean(), (parts, exact) => {
        const sum = parts.reduce((all, cents) => all + cents, 0);
        let left = exact && sum > 0 ? sum : 50_000;
        const cap = totalOf(left / 100);
        const admitted: string[] = [];
        for (const cents of parts) {
          const amount = (cents / 100).toFixed(2);
          expect(excess(cap, admitted, amount) === null).toBe(cents <= left);
          if (cents > left) continue;
          admitted.push(amount);
          left -= cents;
        }
      }),
      { seed: 5 },
    );
  });

  test.for([
    {},
    { total: 5 },
    { count: 1, amount: "args.amount" },
    { count: 0 },
    { amount: '"5"', total: 5 },
  ])("%j stops the start", (cap) => expect(() => capOf(cap)).toThrow(z.ZodError));
});
