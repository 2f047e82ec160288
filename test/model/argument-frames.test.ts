import fc from "fast-check";
import { expect, test } from "vitest";
import { ArgumentFrames } from "../../src/model/argument-frames.ts";

function read(frames: readonly string[]) {
  const all = new ArgumentFrames();
  for (const frame of frames) all.add(frame);
  return all.read();
}

test("any arguments survive any cuts, in every provider's manner", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "{", "}", '"', "\\", " ", "{}") });
  const value = fc.letrec((tie) => ({
    any: fc.oneof({ maxDepth: 3 }, text, fc.constantFrom(0, 100, null), tie("object")),
    object: fc.dictionary(fc.constantFrom("a", "b"), tie("any")),
  })).object;
  const property = fc.property(value, fc.array(fc.nat()), (args, places) => {
    const whole = JSON.stringify(args);
    const ends = [...new Set([...places.map((at) => at % whole.length), whole.length])].sort((a, b) => a - b);
    const pieces = ends.map((end, at) => whole.slice(ends[at - 1] ?? 0, end));
    const soFar = ends.map((end) => whole.slice(0, end));
    for (const frames of [pieces, soFar, [...pieces, whole], [...soFar, whole]]) {
      for (const sent of [frames, ["{}", ...frames], [...frames, "{}"]]) expect(read(sent)).toBe(whole);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});

test("objects that grow give the last", () => {
  expect(read(['{"a":1}', '{"a":1,"b":2}'])).toBe('{"a":1,"b":2}');
});

test.each([
  [['{"amount":1}', '{"amount":10}']],
  [['{"id":1843920571162349571}', '{"id":1843920571162349572}']],
  [['{"a":1}', '{"b":2}']],
  [['{"a":1}', '{"a":']],
  [["{}", '{"a":']],
])("%j is not guessed at", (frames) => {
  expect(() => JSON.parse(read(frames))).toThrow();
});
