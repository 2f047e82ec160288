import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bindInputs, stepArgs } from "../../src/core/workflow.ts";
import { loadSkills } from "../../src/skills/load.ts";
import { toolProblems } from "../../src/skills/tool-names.ts";
import { loadToolModules } from "../../src/tools/load-modules.ts";
import { folderWith } from "./folder.ts";

test("the examples of docs/skills.md load and work together", async () => {
  const page = await readFile(new URL("../../docs/skills.md", import.meta.url), "utf8");
  const entry = JSON.stringify(new URL("../../src/index.ts", import.meta.url).href);
  const examples = [...page.matchAll(/^`(\S+)`\n\n```\w+\n(.*?)^```/gms)];
  const files = Object.fromEntries(
    examples.map(([, path, text]) => [path, text!.replace('"deskhand"', entry)]),
  );
  const root = await folderWith(files);

  const tools = await loadToolModules(parse(files["deskhand.yaml"]).tools.map((file) => join(root, file)));
  const names = tools.map((tool) => tool.name);
  const { skills, problems } = await loadSkills([join(root, "skills")]);
  expect(problems).toEqual([]);
  expect(skills.map((skill) => `${skill.name} ${skill.argumentHint}`)).toEqual([
    "customer ",
    "set-plan EMAIL [PLAN]",
  ]);
  for (const skill of skills) expect(await toolProblems(skill, names)).toEqual([]);

  const workflow = skills[1]!.workflow!;
  const step = workflow.steps[0]!;
  const tool = tools.find(({ name }) => name === step.tool)!;
  const context: any = { user: { id: "slack:U1", name: "Sample" } };
  const args = await tool.check(stepArgs(step, bindInputs(workflow, "ada@example.com business")!), context);
  expect(await tool.preview!(args, context)).toBe("Move ada@example.com from free to business");
  expect((await tool.run(args, context)).markdown).toBe("Ada is now on the **business** plan.");
});
