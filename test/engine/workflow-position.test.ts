import fc from "fast-check";
import { expect, test } from "vitest";
import { positionOf } from "../../src/engine/steps/workflow-position.ts";

/** Plays a workflow to its end. A call fails if `fails` says so, and otherwise gives its arguments back. */
function play(steps: any[], fails = (_: any) => false, mostCalls = 50) {
  const run: any = { user: { id: "u", name: "U" }, createdAt: new Date(0), turns: [], calls: [] };
  const workflow = { definition: { inputs: [], steps, whenRouted: false }, input: {} };
  const turns: any[][] = [];
  for (;;) {
    const position = positionOf(run, workflow, "en", mostCalls);
    if (position.kind !== "calls") return { turns, position: position as any };
    const turn = run.turns.push({ index: run.turns.length, author: "workflow" }) - 1;
    turns.push(position.calls.map(({ tool, args }) => ({ tool, ...args })));
    for (const call of turns[turn]!) {
      const outcome = fails(call)
        ? { kind: "failure", why: "No." }
        : { kind: "success", output: { data: call } };
      run.calls.push({ turn, outcome });
    }
  }
}

const shown = (template: string) => play([{ reply: { en: template } }]).position.markdown;

test("each item of a loop gets its own results, whichever others are skipped or fail", () => {
  const item = fc.record({ skip: fc.boolean(), failsAt: fc.constantFrom("", "look", "act") });
  fc.assert(
    fc.property(fc.array(item, { maxLength: 6 }), (drawn) => {
      const items = drawn.map((each, n) => ({ ...each, n }));
      const each = [
        { id: "seen", tool: "look", args: { n: "{{ item.n }}" } },
        { if: "!item.skip", tool: "act", args: { n: "{{ steps.seen.n }}" } },
      ];
      const { turns, position } = play(
        [
          { id: "all", for: JSON.stringify(items), do: each },
          { reply: { en: "Failed: {{ steps.all.filter(e, !e.ok).map(e, e.item.n) }}." } },
        ],
        ({ tool, n }) => items[n]!.failsAt === tool,
      );
      const acting = items.filter(({ skip, failsAt }) => !skip && failsAt !== "look");
      const expected = [
        items.map(({ n }) => ({ tool: "look", n })),
        acting.map(({ n }) => ({ tool: "act", n })),
      ];
      expect(turns).toEqual(expected.filter((calls) => calls.length > 0));
      const failed = items.filter((one) => one.failsAt === "look" || (one.failsAt === "act" && !one.skip));
      expect(position.markdown).toBe(`Failed: ${failed.map(({ n }) => n).join(", ")}.`);
    }),
    { seed: 7, numRuns: 40 },
  );
});

test("a loop inside a loop shares the turn", () => {
  const inner = { for: "item", do: [{ tool: "act", args: { n: "{{ item }}" } }] };
  expect(play([{ for: "[[1, 2], [], [3]]", do: [inner] }]).turns).toEqual([
    [1, 2, 3].map((n) => ({ tool: "act", n })),
  ]);
});

test.each([
  ["[1, 2, 3]", "3 calls at once, and limits.callsPerTurn allows 2"],
  ['"abc"', "gave no list"],
])("a loop over %s makes no call, and says why", (list, why) => {
  const { turns, position } = play([{ for: list, do: [{ tool: "act", args: {} }] }], undefined, 2);
  expect(turns).toEqual([]);
  expect(position).toEqual({ kind: "broken", why: expect.stringContaining(why) });
});

test("a list is bullets or a table on a line of its own, and its values stay text", () => {
  expect(shown('Open:\n{{ ["*a*", "# b", "1. c", 4] }}\nDone')).toBe(
    "Open:\n- \\*a\\*\n- \\# b\n- 1\\. c\n- 4\n\nDone",
  );
  expect(shown('{{ [{"id": 1, "tags": ["x", "y"]}, {"id": 2, "note": "a|b"}] }}').trim()).toBe(
    "| id | tags | note |\n| --- | --- | --- |\n| 1 | x, y |  |\n| 2 |  | a\\|b |",
  );
  expect(shown('Tags: {{ ["x", "y"] }}.')).toBe("Tags: x, y.");
  expect(shown("{{ [] }}")).toBe("–");
});
