import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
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
  expect(skills.map((skill) => skill.name)).toEqual(["customer"]);
  for (const skill of skills) expect(await toolProblems(skill, names)).toEqual([]);

  const tool = tools.find(({ name }) => name === "set_plan")!;
  const context: any = { user: { id: "slack:U1", name: "Sample" } };
  const args = await tool.check({ email: "ada@example.com", plan: "business" }, context);
  expect(await tool.preview!(args, context)).toBe("Move ada@example.com from free to business");
  expect((await tool.run(args, context)).markdown).toBe("Ada is now on the **business** plan.");
});
