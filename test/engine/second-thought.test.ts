import { expect, test } from "vitest";
import { slipIn } from "../../src/engine/prompt/second-thought.ts";

const tools = [{ name: "shop__refund", description: "", parameters: {} }];
const idle = { calls: [] };
const acted = { calls: [{ write: {}, waits: [] }] };
const slip = (content: string, run = idle, history = []) =>
  slipIn({ content, calls: [], cutShort: false }, tools, run, history);

test.each([
  ["I will raise a ticket for that.", "promise"],
  ["Sure! Let me check the order.", "promise"],
  ["好的，我马上为您创建工单。", "promise"],
  ["I've closed OPS-12.", "claim"],
  ["已为您发起退款。", "claim"],
  ['{"name": "refund", "arguments": {"order": "A1"}}', "call_as_text"],
  ['{"name": "Mei", "arguments": {}}', undefined],
  ["I will raise a ticket once you give me the order's number.", undefined],
  ["Shall I open a ticket? Let me know.", undefined],
  ["如果需要，我会为您创建工单。", undefined],
  ["OPS-12 was closed on Monday.", undefined],
  ["这个工单已关闭。", undefined],
])("%j is read as %s", (content, expected) => {
  expect(slip(content)).toBe(expected);
});

test("an answer may speak of a change that was proposed", () => {
  expect(slip("I will send the file when it is ready. I have created it.", acted)).toBeUndefined();
  expect(slip("I've closed OPS-12.", idle, [acted])).toBeUndefined();
  expect(slip("I will close OPS-13 too.", idle, [acted])).toBe("promise");
});
