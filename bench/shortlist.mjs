// How often the right skill is in the shortlist, with the `embeddings` and `limits` of the config in this folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createConfiguredEmbedder } from "../dist/app/models.js";
import { loadContext } from "../dist/cli/context.js";
import { shortlistOf } from "../dist/engine/prompt/catalogue.js";
import { skillLines } from "../dist/engine/prompt/system.js";
import { createRanker } from "../dist/skills/ranking.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Name a folder with skills.json and queries.jsonl. See docs/measurements.md.");
  process.exit(2);
}
const read = (file) => readFileSync(join(folder, file), "utf8");
const skills = Object.entries(JSON.parse(read("skills.json"))).map(([name, description]) => ({
  name,
  description,
}));
const queries = read("queries.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const { config, log } = await loadContext();
const embedder = await createConfiguredEmbedder(config, log);
const ranker = createRanker(embedder && { ...config.embeddings, embedder }, log);
await ranker.prepare(skills);

const results = [];
for (const { text, skill } of queries) {
  const ranking = await ranker.rank(skills, text, new AbortController().signal);
  if (embedder && ranking.by !== "meaning") process.exit(1);
  const shortlist = shortlistOf(ranking, config.limits.catalogueChars);
  const isRight = ({ name }) => name === skill;
  results.push({
    place: ranking.skills.findIndex(isRight) + 1 || Number.POSITIVE_INFINITY,
    listed: shortlist.some(isRight),
    size: shortlist.length,
    chars: skillLines(shortlist).length,
  });
}

function row(some) {
  const mean = (of) => some.reduce((sum, result) => sum + Number(of(result)), 0) / some.length;
  const share = (of) => `${(100 * mean(of)).toFixed(1)}%`;
  return {
    queries: some.length,
    ...Object.fromEntries([1, 5, 20].map((top) => [`top ${top}`, share(({ place }) => place <= top)])),
    shortlisted: share(({ listed }) => listed),
    "mean skills": Math.round(mean(({ size }) => size)),
    "mean chars": Math.round(mean(({ chars }) => chars)),
    "most chars": Math.max(...some.map(({ chars }) => chars)),
  };
}
console.log(`${skills.length} skills, ranked by ${config.embeddings?.model ?? "keywords"}`);
console.table({
  all: row(results),
  "even lines, from 0": row(results.filter((_, line) => line % 2 === 0)),
  "odd lines": row(results.filter((_, line) => line % 2 === 1)),
});
