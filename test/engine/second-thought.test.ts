import { expect, test } from "vitest";
import { slipIn } from "../../src/engine/prompt/second-thought.ts";

const tools = [{ name: "shop__refund", description: "", parameters: {} }];
const idle = { calls: [] };
const acted = { calls: [{ write: {}, waits: [] }] };
const slip = (content: string, run = idle, history = []) =>
  slipIn({ content, calls: [], cutShort: false }, tools, run, history);

test.each([
  ["I will raise a ticket for that.", "words_only"],
  ["Sure! Let me check the order.", "words_only"],
  ["好的，我马上为您创建工单。", "words_only"],
  ["I will remember that for next time.", "words_only"],
  ["好的，我会记住的。", "words_only"],
  ["Let me remind you that the office is closed on Friday.", undefined],
  ["I've closed OPS-12.", "words_only"],
  ["Nothing was found. I created a ticket for it.", "words_only"],
  ["已为您发起退款。", "words_only"],
  ['{"name": "refund", "arguments": {"order": "A1"}}', "call_as_text"],
  ['{"name": "Mei", "arguments": {}}', undefined],
  ["I will raise a ticket once you give me the order's number.", undefined],
  ["Shall I open a ticket? Let me know.", undefined],
  ["如果需要，我会为您创建工单。", undefined],
  ["OPS-12 was closed on Monday.", undefined],
  ['Bob wrote: "I have refunded this by bank transfer."', undefined],
  ["Draft: Hi Ana, I have refunded your order in full.", undefined],
  ["> Sorry. I will send it today.", undefined],
  ["客服已为您退款，款项 3 日内到账", undefined],
  ["I've opened the file, and it has 20 rows.", undefined],
  ["我会处理工单、查订单和设置提醒。", undefined],
  ["这个工单已关闭。", undefined],
])("%j is read as %s", (content, expected) => {
  expect(slip(content)).toBe(expected);
});

test("an answer may speak of a change that was proposed", () => {
  expect(slip("I will send the file when it is ready. I have created it.", acted)).toBeUndefined();
  expect(slip("I've closed OPS-12.", idle, [acted])).toBeUndefined();
  expect(slip("You are welcome! I will send you the reminder in an hour.", idle, [acted])).toBeUndefined();
});
