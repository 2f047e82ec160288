import { expect, test } from "vitest";
import { foundNothing } from "../../src/engine/unasked.ts";

const isSilent = (data: unknown, steps?: object[]) =>
  foundNothing({ unasked: { quiet: true }, workflow: steps && { definition: { steps } } } as any, [
    { outcome: { kind: "success", output: { text: "", data } } } as any,
  ]);

test.for(
  [null, "", [], {}, { alerts: [] }, { total: 0, page: 1, scope: "open", tickets: [] }].map((data) => [data]),
)("a quiet run keeps %j to itself", ([data]) => expect(isSilent(data)).toBe(true));

test.for(
  [
    "down",
    [0],
    false,
    { healthy: false },
    { status: "down", tags: [] },
    { overdue: 12, errors: [] },
    { total: 0, errors: ["x"] },
  ].map((data) => [data]),
)("a quiet run posts %j", ([data]) => expect(isSilent(data)).toBe(false));

test("a quiet workflow is silent if it only lacked its closing reply, and not if it ended in a result", () => {
  const [tool, reply] = [{ tool: "a" }, { reply: {} }];
  const branch = (yes: object[], no: object[]) =>
    Object.fromEntries([
      ["then", yes],
      ["else", no],
    ]);
  expect(isSilent("up", [tool, reply])).toBe(true);
  expect(isSilent("up", [tool, branch([tool, reply], [])])).toBe(true);
  expect(isSilent("down", [branch([tool], [reply])])).toBe(false);
});
