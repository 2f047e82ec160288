import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRanker } from "../../src/skills/ranking.ts";
import { ROOT } from "../support/desk.ts";
import { silentLog } from "../support/log.ts";

const ROUTING = join(ROOT, "../shared/data/routing");
const { signal } = new AbortController();
const skills = [
  { name: "refunds", description: "Refund an order. 为订单退款。" },
  { name: "WeatherTool", description: "Forecasts." },
];
const names = ({ skills }: { skills: { name: string }[] }) => skills.map(({ name }) => name);

test("keywords find Chinese, inflected words and the words in a name", async () => {
  const ranker = createRanker(null, silentLog);
  expect(names(await ranker.rank(skills, "我要退款", signal))).toEqual(["refunds"]);
  expect(names(await ranker.rank(skills, "refunded orders", signal))).toEqual(["refunds"]);
  expect(names(await ranker.rank(skills, "weather?", signal))).toEqual(["WeatherTool"]);
  expect(names(await ranker.rank(skills, "giraffes", signal))).toEqual([]);
});

test("an endpoint that is slow with the descriptions is not waited for, nor asked twice", async () => {
  const asked: string[][] = [];
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const embed = async (texts: readonly string[]) => {
    asked.push([...texts]);
    if (texts.length > 1) await released;
    return texts.map((text) => (/rain|Forecasts/.test(text) ? [0, 3] : [2, 0]));
  };
  const ranker = createRanker({ embedder: { embed } }, silentLog, 20);
  expect((await ranker.rank(skills, "rain", signal)).by).toBe("keywords");
  release();
  await ranker.prepare(skills);
  expect(names(await ranker.rank(skills, "rain", signal))).toEqual(["WeatherTool", "refunds"]);
  expect(asked.filter(({ length }) => length > 1)).toHaveLength(1);
});

test("vectors of an earlier model are dropped", async () => {
  let size = 2;
  const embed = async (texts: readonly string[]) => texts.map(() => Array(size).fill(1));
  const ranker = createRanker({ embedder: { embed } }, silentLog);
  await ranker.prepare(skills);
  size = 3;
  expect((await ranker.rank(skills, "x", signal)).by).toBe("keywords");
  expect((await ranker.rank(skills, "x", signal)).by).toBe("meaning");
});

test("ranking by meaning loses no skill, and sends only short, whole texts", async () => {
  const text = fc.string({ unit: "grapheme", maxLength: 600, size: "max" });
  const embed = async (texts: readonly string[]) => {
    for (const each of texts) expect(Buffer.byteLength(each) <= 1400 && each.isWellFormed()).toBe(true);
    return texts.map(({ length }) => [length % 3, length % 2]);
  };
  await fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 5 }), text, async (descriptions, query) => {
      const some = descriptions.map((description, at) => ({ name: `s${at}`, description }));
      const ranking = await createRanker({ embedder: { embed } }, silentLog).rank(some, query, signal);
      expect(ranking.by).toBe("meaning");
      expect(names(ranking).sort()).toEqual(names({ skills: some }));
    }),
    { seed: 7, numRuns: 50 },
  );
});

test("keywords put the right skill in the top 20 for most public queries", async ({ skip }) => {
  skip(!existsSync(ROUTING), "../shared/data/routing is absent");
  const read = (file: string) => readFileSync(join(ROUTING, file), "utf8").trim();
  const described = Object.entries<string>(JSON.parse(read("skills.json")));
  const many = described.map(([name, description]) => ({ name, description }));
  const queries = read("queries.jsonl").split("\n");
  const ranker = createRanker(null, silentLog);
  let found = 0;
  for (const { text, skill } of queries.map((line) => JSON.parse(line))) {
    if (
      names(await ranker.rank(many, text, signal))
        .slice(0, 20)
        .includes(skill)
    )
      found++;
  }
  expect(found / queries.length).toBeGreaterThan(0.72);
});
