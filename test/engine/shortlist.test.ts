import fc from "fast-check";
import { expect, test } from "vitest";
import { shortlistOf } from "../../src/engine/prompt/catalogue.ts";
import { skillLines } from "../../src/engine/prompt/system.ts";
import { createRanker } from "../../src/skills/ranking.ts";
import type { Skill } from "../../src/skills/skill.ts";
import { silentLog } from "../support/log.ts";

const BUDGET = 8000;
const { signal } = new AbortController();
const skillsOf = (descriptions: string[]) =>
  descriptions.map((description, at) => ({ name: `s${at}`, description }) as Skill);

const RACK = "Restarts, inspects and patches one of the servers that stand in the basement rack.";
const many = skillsOf([...Array(199).fill(RACK), "长颈鹿的喂食时间。"]);
const embed = async (texts: readonly string[]) =>
  texts.map((text) => (/鹿|动物/.test(text) ? [1, 0] : [0, 1]));
const ranker = createRanker({ embedder: { embed } }, silentLog);

test("a message that one skill clearly fits gets only the first 20", async () => {
  const listed = shortlistOf(await ranker.rank(many, "动物几点吃饭", signal), BUDGET);
  expect(listed).toHaveLength(20);
  expect(listed[0]).toEqual(many.at(-1));
});

test("a vague message fills the budget with the starts of more descriptions", async () => {
  const listed = shortlistOf(await ranker.rank(many, "something broke", signal), BUDGET);
  expect(listed[19]!.description).toBe(RACK);
  expect(listed[20]!.description).toBe("Restarts, inspects and patches one of the servers that…");
  expect(skillLines(listed).length).toBeGreaterThan(BUDGET - 70);
});

test("keywords list only 20, since every name is shown beside them", async () => {
  const ranking = await createRanker(null, silentLog).rank(many, "basement", signal);
  expect(shortlistOf(ranking, BUDGET)).toHaveLength(20);
});

test("a shortlist keeps the order, the first 20 and the budget", () => {
  const descriptions = fc.array(fc.string({ unit: "grapheme", maxLength: 200, size: "max" }), {
    maxLength: 60,
    size: "max",
  });
  fc.assert(
    fc.property(
      descriptions,
      fc.integer({ min: 200, max: BUDGET }),
      fc.nat(60),
      (texts, budget, contenders) => {
        const skills = skillsOf(texts);
        const listed = shortlistOf({ skills, by: "meaning", contenders }, budget);
        expect(listed.map(({ name }) => name)).toEqual(
          skills.slice(0, listed.length).map(({ name }) => name),
        );
        expect(listed.length).toBeGreaterThanOrEqual(Math.min(20, skills.length));
        expect(listed.length).toBeLessThanOrEqual(Math.max(20, contenders));
        expect(skillLines(listed).length).toBeLessThanOrEqual(budget);
      },
    ),
    { seed: 7, numRuns: 50 },
  );
});
