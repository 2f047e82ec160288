import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withoutExamples } from "../../src/engine/grounding/instructions.ts";
import { namedInstead } from "../../src/engine/grounding/other-id.ts";
import { Passage } from "../../src/engine/grounding/passage.ts";
import { resultOf } from "../../src/engine/grounding/results.ts";
import { valuesIn } from "../../src/engine/grounding/values.ts";
import { parseJson } from "../../src/json/json.ts";

const firstIn = (args: any) => valuesIn(args)[0]!;
const has = (text: string, args: object) => new Passage(text).has(firstIn(args));
const found = (args: any, schema?: any) =>
  valuesIn(args, schema).map(({ kind, path, text }) => `${kind} ${path} ${text}`);
const UUID = "3fa85f64-5717-4562-b3fc-2c963f66afa6";

function seeded(seed: number) {
  return (below: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

test("ids, amounts and addresses are found at any depth", () => {
  const args = {
    ...{ target: "ORD-1001", about: "T20250615001", see: "#42", thing: UUID, issue_number: 7 },
    ...{ lines: [{ sku: "a7", unitPrice: "12.50", quantity: 3 }], amount: { value: 5, currency: "USD" } },
    ...{ to: ["me", "Mei <mei@example.com>"], phone: "138 0013 8000", accountNumber: "6222020012345678" },
    ...{ tip: "¥8", body: "About ORD-7 for 50, see https://example.com/a?b=1." },
    big: parseJson("1234567890123456789"),
  };
  expect(found(args)).toEqual([
    ...["id target ORD-1001", "id about T20250615001", "id see #42", `id thing ${UUID}`, "id issue_number 7"],
    ...["id lines.sku a7", "amount lines.unitPrice 12.50", "amount amount.value 5"],
    ...[
      "address to mei@example.com",
      "address phone 138 0013 8000",
      "address accountNumber 6222020012345678",
    ],
    ...["amount tip ¥8", "address body https://example.com/a?b=1", "id big 1234567890123456789"],
  ]);
});

test("a name is read by its end, and an amount that is due is no date", () => {
  const args = {
    amount_due: 30,
    room: "C0123ABCD",
    to: "acct-9",
    ref: "v1.2.3",
    key: "feature_v2",
    refundDate: 5,
  };
  expect(found(args)).toEqual(["amount amount_due 30", "id room C0123ABCD", "address to acct-9"]);
});

test("prose, times, choices, defaults and what a caller makes up are left alone", () => {
  const args = {
    ...{ title: "ORD-1001", note: "Pay 500 for ORD-1001", urgent: true, assigneeId: "me", projectKey: "OPS" },
    ...{ at: "2027-01-02 10:00", to: "2027-01-02", when: "2027-01-02T10:00:00Z", on: "20270102" },
    ...{ cron: "0 17 * * 5", delay: "20 minutes", expiresAt: 1798761600, priority: "P1", encoding: "UTF-8" },
    ...{ color: "#112233", idempotencyKey: UUID, limit: 100000000, region: "us-east-1", discount: 0 },
    ...{ fee: 5, planId: "PLAN-2", lines: [{ taxId: "T-19" }], nothing: null },
  };
  const item = { properties: { taxId: { const: "T-19" } } };
  const properties = {
    fee: { default: 5 },
    planId: { anyOf: [{ enum: ["PLAN-2"] }] },
    lines: { items: item },
  };
  expect(found(args, { properties })).toEqual([]);
});

test.for<[string, object]>([
  ...[
    "1,000",
    "1000.00",
    "¥1000",
    "1.000,00",
    "1.000",
    "1 000",
    "１０００元",
    "USD1000",
    "1k",
    "一千块",
    "-1000",
  ].map((text): [string, object] => [`退 ${text}.`, { amount: 1000 }]),
  ["退五十", { amount: "50.00" }],
  ["两千五", { amount: 2500 }],
  ["一百零五块五", { amount: 105.5 }],
  ["1.5万", { amount: 15000 }],
  ["two hundred and fifty dollars", { amount: 250 }],
  ["129,90 €", { amount: "129.90" }],
  ["$129.90", { amountCents: 12990 }],
  ['{"total_cents":12990}', { amount: 129.9 }],
  ["A-1,100,200", { amount: 200 }],
  ["付100，200", { amount: 200 }],
  ["请退ｏｒｄ－１００１。", { id: "ORD-1001" }],
  ["order 1001", { id: "ORD-1001" }],
  ["ord1001", { id: "ORD-1001" }],
  ['"a\\nORD\\-1001"', { id: "ORD-1001" }],
  ["https://shop.example/orders/ORD-1001.pdf", { id: "ORD-1001" }],
  ["close 42, please", { ticketNo: "#42" }],
  ["api#42", { issue_number: 42 }],
  [UUID.toUpperCase(), { id: UUID }],
  ["<mailto:Mei@Example.com|x>.", { to: "mei@example.com" }],
  ["see example.com/a.", { url: "https://example.com/a/" }],
  ["138-0013-8000", { phone: "+8613800138000" }],
  ["+44 20 7946 0958", { phone: "02079460958" }],
  ["DE89 3704 0044 0532 0130 00", { iban: "DE89370400440532013000" }],
  ["phone •••••••8000", { phone: "•••••••8000" }],
])("%s grounds %j", ([text, args]) => expect(has(text, args)).toBe(true));

test.for<[string, object]>([
  ...[
    "1001",
    "ORD-100",
    "#100",
    "T100",
    "100.5",
    "1,100",
    "2.100",
    "100k",
    "a100@example.com",
    "•••100",
    "100abc1",
  ].map((text): [string, object] => [text, { amount: 100 }]),
  ["1,000", { amount: 1 }],
  ["2027-01-15 at 10:30", { amount: 15 }],
  ["2027-01-15 at 10:30", { amount: 30 }],
  ["查一下", { amount: 1 }],
  ["$129.90", { amount: 12990 }],
  ["ORD-1001", { id: "ORD-100" }],
  ["WORD-100 ORD-100-2 pay 100", { id: "ORD-100" }],
  ["ORD-100 1001 100.50", { id: 100 }],
  ["jo.mei@example.com mei@example.com.cn", { to: "mei@example.com" }],
  ["https://example.com/ab https://my-example.com/a", { url: "https://example.com/a" }],
  ["•••••••8000", { phone: "13800138000" }],
  ["+1 380 013 8000", { phone: "+443800138000" }],
])("%s does not ground %j", ([text, args]) => expect(has(text, args)).toBe(false));

test("an amount or an id is grounded by each of its spellings, and by no other's", () => {
  const random = seeded(17);
  const around = ["", " ", "退", "(", "\n", ": ", '"'];
  const wide = (text: string) =>
    text.replace(/[\w.-]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0));
  for (let round = 0; round < 500; round++) {
    const cents = 1 + random(10 ** (2 + random(8)));
    const amount = cents / 100;
    const local = (locale: string) => amount.toLocaleString(locale, { minimumFractionDigits: 2 });
    const id = `ORD-${cents}`;
    const inText = (text: string) => `${around[random(7)]}${text}${around[random(7)]}`;
    for (const spelt of [...["en", "de", "de-CH", "en-IN"].map(local), `¥${amount}`, wide(`${amount}`)]) {
      const text = inText(spelt);
      expect(has(text, { amount }) && has(text, { amount_cents: cents }), text).toBe(true);
      expect(has(text, { amount: (cents + 1) / 100 }) || has(text, { id }), text).toBe(false);
    }
    for (const text of [id, id.toLowerCase(), wide(id)].map(inText)) {
      expect(has(text, { id }), text).toBe(true);
      expect(
        [{ id: `${id}0` }, { id: `R${id}` }, { amount: cents }].some((args) => has(text, args)),
        text,
      ).toBe(false);
    }
  }
});

test("any text can be searched and any value sought, however long and repetitive", () => {
  const random = seeded(4);
  const signs = [..."019.,'-_ #@a•/\\(+[十万点块$k\n", "https://", "one ", "e.g."];
  const noise = (length: number) => Array.from({ length }, () => signs[random(signs.length)]).join("");
  for (let round = 0; round < 2_000; round++) {
    const text = noise(1 + random(12));
    for (const value of valuesIn({ id: text, amount: text, to: text })) new Passage(noise(40)).has(value);
  }
  // A search that went back over its text would not end.
  const values = valuesIn({
    id: "ORD-77",
    amount: 77.77,
    to: "z@b.co",
    phone: "+8617777777777",
    url: "https://z.co",
  });
  for (const text of [
    noise(100_000),
    ...["1", "1,", "a", "a.", "1 ", "十", " ", "\\"].map((run) => run.repeat(100_000)),
  ]) {
    const passage = new Passage(withoutExamples(text));
    expect(values.filter((value) => passage.has(value))).toEqual([]);
    expect(valuesIn({ body: text }).length).toBeLessThan(text.length);
  }
});

test.for<[string, boolean]>([
  ['{"id":"ORD-9","status":"delivered","total":12}', true],
  ["Order ORD-9 was delivered, and cost 129.90.", true],
  ["No order ORD-9 in the last 30 days.", false],
  ["没有找到 ORD-9", false],
  ["Details of ORD-9", false],
  ['{"query":"ORD-9","page":1,"took":3,"results":[]}', false],
  ['{"id":"ORD-9","found":false,"shop":"north","code":404}', false],
  ['{"id":"ORD-9","orders":[],"total":0}', false],
])("whether a look-up of ORD-9 that gives %s confirms it: %s", ([text, confirms]) => {
  const call = (effect: string): any => ({ request: { arguments: '{"id":"ORD-9"}' }, plan: { effect } });
  expect(resultOf(call("read"), { text }).has(firstIn({ id: "ORD-9" }))).toBe(confirms);
  expect(resultOf(call("write"), { text }).has(firstIn({ id: "ORD-9" }))).toBe(false);
});

test("instructions give their fixed values, and not their examples", () => {
  const text =
    withoutExamples(`1. Write the amount as text, as in \`"129.90"\`. Copy finance@example.com. The fee is 15.
2. Ids look like ORD-1001, e.g. ORD-1002. File it under "OPS-7" within 30 days.
- For "refund ORD-1003", 例如 ORD-1004。账户是 ACC-100。

## Examples

ORD-1005`);
  const fixed = [{ to: "finance@example.com" }, { fee: 15 }, { id: "OPS-7" }, { id: "ACC-100" }];
  const examples = [
    ...[129.9, 2, 30].map((amount) => ({ amount })),
    ...[1, 2, 3, 4, 5].map((last) => ({ id: `ORD-100${last}` })),
  ];
  expect([...fixed, ...examples].filter((args) => has(text, args))).toEqual(fixed);
});

test("the shipped skills ground the credit that they ask for, and not their sample amount", () => {
  const fixedIn = (skill: string) => withoutExamples(readFileSync(`skills/${skill}/SKILL.md`, "utf8"));
  expect(has(fixedIn("email"), { body: "By Open-Meteo.com (https://open-meteo.com/)." })).toBe(true);
  expect(has(fixedIn("customer-refund-handler"), { amount: "129.90" })).toBe(false);
});

test.for<[string, object, string[]]>([
  ["退款ord-1001", { orderId: "ORD-1002" }, ["ord-1001"]],
  ["close T20250615001", { ticketNo: "T20250615002" }, ["T20250615001"]],
  ["refund order 1001 by 1500", { order_id: 1002 }, ["1001"]],
  ["close #41", { ticketNo: "#42" }, ["#41"]],
  ["refund ORD-1001", { ticketId: "TKT-1002" }, []],
  ["refund order 1001", { customer_id: 5521 }, []],
  ["refund my orders except ORD-1001", { orderId: "ORD-1002" }, []],
])("what %s names in place of %j", ([message, args, named]) =>
  expect(namedInstead(message, firstIn(args))).toEqual(named),
);
