import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { withPlugins } from "../../src/app/toolbox.ts";
import { loadConfig } from "../../src/config/load.ts";
import { NO_SKILL, parseCases } from "../../src/evals/cases.ts";
import { means } from "../../src/evals/match.ts";
import { selectCases } from "../../src/evals/select.ts";
import { createLog } from "../../src/runtime/create-log.ts";
import { loadSkills } from "../../src/skills/load.ts";
import { FileProblems } from "../../src/skills/problems.ts";
import { ROOT } from "../support/desk.ts";

const { skills } = await loadSkills([join(ROOT, "skills")]);

const files = skills.map((skill) => {
  const problems = new FileProblems(join(dirname(skill.file), "evals.yaml"));
  const text = readFileSync(problems.file, "utf8");
  return { skill, problems, text, cases: parseCases(text, skill.name, problems) };
});

test.each(files)("$skill.name has labelled cases in both languages", ({ skill, problems, text, cases }) => {
  expect(problems.found).toEqual([]);
  expect(text).toMatch(/^#.*model-labelled.*sample data/);

  for (const { tags } of cases) expect(tags.join(" ")).toMatch(/^(en|zh)( seen| held-out)?$/);
  expect(new Set(cases.map(({ tags }) => tags[0]))).toEqual(new Set(["en", "zh"]));
  const routes = cases.map(({ route }) => route[0]);
  expect(routes).toContain(skill.name);
  if (skill.modelInvocable) expect(routes).toContain(NO_SKILL);
});

test("at least 100 cases are held out, a third of them Chinese, for the skills that the demo plays", () => {
  const heldOut = files.flatMap(({ cases }) => cases).filter(({ tags }) => tags.includes("held-out"));
  expect(heldOut.length).toBeGreaterThanOrEqual(100);
  expect(heldOut.filter(({ tags }) => tags.includes("zh")).length / heldOut.length).toBeCloseTo(1 / 3, 1);

  const needsService = ["catch-up", "email", "weather"];
  const playable = skills.filter(
    ({ name, modelInvocable }) => modelInvocable && !needsService.includes(name),
  );
  expect(new Set(heldOut.flatMap(({ route }) => route))).toEqual(
    new Set([NO_SKILL, ...playable.map(({ name }) => name)]),
  );
});

test("every skill, tool and argument that a case names exists, and its skill has that tool", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "deskhand-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const email = { smtp: "smtp://127.0.0.1:2525", from: "bot@example.com" };
  writeFileSync(join(cwd, "deskhand.yaml"), stringify({ weather: true, email }));
  const env = {
    SLACK_BOT_TOKEN: "xoxb-x",
    SLACK_SIGNING_SECRET: "secret",
    SLACK_API_URL: "http://127.0.0.1:9/",
  };
  const config = await loadConfig({ demo: true, cwd, env });
  const log = createLog({ level: "error", format: "json", redact: (line) => line, write: () => {} });
  const tools = await withPlugins(config, log, (registry) => registry.listed().then(registry.all));

  const asker = { id: "terminal:tester", name: "tester" };
  const { cases, skipped } = await selectCases(
    { skills, skillProblems: [], tools, askerOf: () => asker, needsDemo: () => false },
    { skills: [], tags: [], skipTags: [] },
  );
  expect(skipped).toEqual([]);
  expect(new Set(cases.map(({ test }) => test.skill)).size).toBe(skills.length);

  for (const { name, examples = [] } of skills) {
    for (const { tool, args } of examples.flatMap(({ calls }) => calls)) {
      const known = tools.find((it) => means(tool, it.name))?.parameters.properties ?? args;
      expect(Object.keys(known), `${name}: ${tool}`).toEqual(expect.arrayContaining(Object.keys(args)));
    }
  }

  const unreachable = cases.filter(({ test: { route, calls } }) =>
    route.some((name) => {
      const listed = [...(skills.find((skill) => skill.name === name)?.tools ?? []), "ask_user"];
      return calls.some(({ tool }) => !listed.some((it) => means(it, tool)));
    }),
  );
  expect(unreachable.map(({ test }) => `${test.file}:${test.line}`)).toEqual([]);
});
