import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDecision, TYPED_ANSWER } from "../../src/channel-api/typed-decision.ts";
import { corrects, isNeverMind, isToSomeone, pickIn } from "../../src/text/intent.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { pose } from "../../src/tools/question.ts";
import { isNearMiss, keysOf, readAnswers } from "../../src/waits/kinds/question-answer.ts";

const words = wordingFor("en", "UTC");
const amount = { name: "amount", label: "金额 (¥)", type: "number", min: 0, max: 5000 };

function read(asked: object, text: string) {
  const result = readAnswers(pose({ question: "?", ...asked }), { [TYPED_ANSWER]: text }, words);
  return "answers" in result ? result.answers : result.problem;
}

test.for([
  ["1,000", 1000],
  [" 600 ", 600],
  ["６００", 600],
  ["１，２５０．５０", 1250.5],
  ["80。", 80],
  ["amount=80", 80],
  ["¥80", 80],
  ["80 元", 80],
  ["$80", 80],
  ["80 dollars", 80],
  ["80块钱", 80],
  ["0.15万", 1500],
  ["0.125", 0.125],
  ["1.2000", 1.2],
] as const)("%s is a number", ([text, number]) => {
  expect(read({ fields: [amount] }, text)).toEqual({ amount: number });
});

test.for([
  ...["1,5", "0,100", "1e3", "0x10", "eighty", "80 or 90", "Infinity"].map((text) => [text, "not a number"]),
  ...["80%", "80 100", "(80)", "80-", "¥80 USD"].map((text) => [text, "not a number"]),
  ["1.200", "thousands or decimals"],
  ["1.5万", "at most 5000"],
  ["-1", "at least 0 and at most 5000"],
  ["1843920571162349571", "too many digits"],
  ["", "needs an answer"],
])("%s is refused in plain words", ([text, why]) => {
  expect(read({ fields: [amount] }, text!)).toContain(why);
});

test.for([
  "1,000, late, and dented",
  "1000，late, and dented",
  "1,000\nlate, and dented",
  "why: late, and dented; 金额 (¥)＝1,000",
])("a form is typed as %j", (text) => {
  expect(read({ fields: [amount, { name: "why" }] }, text)).toEqual({
    amount: 1000,
    why: "late, and dented",
  });
});

test("a choice is its number or its words, and a number among numbers is itself", () => {
  const orders = { choices: [{ value: "ORD-1", label: "Desk lamp" }, "Chair"] };
  for (const text of ["1", "１。", "desk LAMP!", "ord-1"]) expect(read(orders, text)).toEqual({ answer: 0 });
  for (const text of ["3", "not the chair", "!"]) expect(read(orders, text)).toContain("from 1 to 2");
  const amounts = { choices: [2, "50.00", 1] };
  expect(["1", "2", "50", "(1)"].map((text) => read(amounts, text))).toEqual(
    [2, 0, 1, 0].map((answer) => ({ answer })),
  );
  for (const text of ["3", "-2"]) expect(read(amounts, text)).toContain("from (1) to (3)");
  const prices = { choices: ["$2", "$1", "1200", "-7"] };
  expect(["1", "2 USD"].map((text) => read(prices, text))).toEqual([{ answer: 1 }, { answer: 0 }]);
  for (const text of ["€2", "2%", "1.200", "(7)"]) expect(read(prices, text)).toContain("from (1) to (4)");
});

test("whatever the labels, each choice's key picks it, and no text gives an answer that does not fit", () => {
  const label = fc
    .oneof(fc.string({ unit: "grapheme", maxLength: 8 }), fc.nat(9).map(String))
    .filter((it) => it.trim() !== "");
  fc.assert(
    fc.property(fc.array(label, { minLength: 1, maxLength: 8 }), fc.string(), (choices, text) => {
      for (const [answer, key] of keysOf(pose({ question: "?", choices }).fields[0]!).entries())
        expect(read({ choices }, key)).toEqual({ answer });
      const result = read(
        {
          fields: [
            { ...amount, label: choices[0] },
            { name: "why", optional: true },
          ],
        },
        text,
      );
      if (typeof result !== "string") expect(result.amount).toSatisfy((it) => it >= 0 && it <= 5000);
    }),
    { seed: 14 },
  );
});

test("a question that cannot be asked says why", () => {
  expect(() => pose({ question: " " })).toThrow("question:");
  expect(() => pose({ question: "?", choices: ["a"], fields: [amount] })).toThrow("not both");
  expect(() => pose({ question: "?", fields: [amount, amount] })).toThrow("a name of its own");
});

test("answers and cancellations are typed with a code", () => {
  expect(parseDecision("回答 k7qm2x：1,000")).toEqual({
    action: "answer",
    code: "K7QM2X",
    values: { "*": "1,000" },
  });
  expect(parseDecision("cancel K7QM2X")).toEqual({ action: "deny", code: "K7QM2X" });
  expect(parseDecision("answer the customer")).toBeNull();
});

test("only a message that says nothing else is a never mind", () => {
  const meant = ["Never mind.", "nvm", "actually, cancel that", "算了", "那算了吧，不用了！"];
  const others = [
    "never mind the lamp",
    "don't cancel",
    "cancel?",
    "/cancel",
    "取消订单",
    "算了，改成 80",
    "",
  ];
  expect([...meant, ...others].filter(isNeverMind)).toEqual(meant);
});

test.for(
  Object.entries({
    surely: [
      ...["Make it 80", "80, not $100", "I meant ORD-2", "sorry, make it 70", "make it 80, 100 is too much"],
      ...["no, that is the wrong amount", "改成 80", "不对，金额改为８０", "不是 100，是 80"],
    ],
    perhaps: [
      ...["No, the other order", "pay globex 50, by wire instead of cheque", "sorry, pay Bob 5"],
      ...["actually pay Bob", "wait a second, make it 80", "make it 80 for the other invoice too"],
      ...["pay Bob 5, it should be 3 days late", "make it quick: pay Bob", "把 T-7 改成已解决"],
    ],
    no: [
      "pay six",
      "no rush, pay Bob 5",
      "actually, pay Bob too",
      "and make it quick",
      "再退一单，不对的那个",
    ],
  }),
)("words that correct a request: %s", ([how, texts]) => {
  expect(texts.filter((text) => corrects(text) !== how)).toEqual([]);
});

test("a remark to a colleague is told from an answer", () => {
  const remarks = ["Omar, let me know which", "ask <@U2>", "@omar which one", "小王，你看一下"];
  const answers = ["mei@example.com", "Damaged, please refund", "blue lamps", "破损，需要退款"];
  expect([...remarks, ...answers].filter(isToSomeone)).toEqual(remarks);
});

test("naming the figure that would change is a correction, unless the words add to it", () => {
  const texts = ["80 not 1,030", "是80不是1030", "80 statt 1030", "pay 80 on top of the 1030", "pay 10300"];
  expect(texts.map((text) => corrects(text, [1030]))).toEqual(["surely", "surely", "surely", "no", "no"]);
});

test("a choice is found among polite words, but not in a refusal or a request", () => {
  const asked = { choices: ["acme", "globex"] };
  for (const text of [
    "Globex please",
    "option 2",
    "the second one",
    "2nd",
    "第二个",
    "选第2个吧",
    "ok, globex!",
  ])
    expect(read(asked, pickIn(text)), text).toEqual({ answer: 1 });
  for (const text of ["not globex", "不要第二个", "pay globex 50", "the third one", "acme or globex"])
    expect(read(asked, pickIn(text)), text).toBeTypeOf("string");
});

test.for([
  ...["Ops, 0", "Ops, 2.5", "Opps, 2", "Ops, zero", "Opps，zero", "Field sales, 0", "team: Ops"].map(
    (text) => [text, true],
  ),
  ...["show my orders", "Thanks, now show my orders", "Ops, how many are there?"].map((text) => [
    text,
    false,
  ]),
] as [string, boolean][])("at a form, %j is a near miss: %s", ([text, expected]) => {
  const fields = [
    { name: "team", choices: ["Ops", "Field sales"] },
    { name: "seats", type: "integer", min: 1 },
  ];
  expect(read({ fields }, text)).toBeTypeOf("string");
  expect(isNearMiss(pose({ question: "?", fields }), text, words)).toBe(expected);
});
