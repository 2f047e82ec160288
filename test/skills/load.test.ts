import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadSkills } from "../../src/skills/load.ts";
import { FileProblems } from "../../src/skills/problems.ts";
import { parseSkill } from "../../src/skills/skill-file.ts";
import { resolveToolNames, toolProblems, unmetNeeds } from "../../src/skills/tool-names.ts";
import { folderWith, skillFile } from "./folder.ts";

async function load(text: string | Uint8Array) {
  const { skills, problems } = await loadSkills([await folderWith({ "job/SKILL.md": text })]);
  return { skill: skills[0], problems, found: problems.map(({ severity, line }) => `${severity} ${line}`) };
}

describe("SKILL.md", () => {
  test("gives a skill, with no tools unless it lists them", async () => {
    const { skill, problems } = await load(
      "\uFEFF\r\n--- \r\ndescription: >\r\n  Does\r\n  a job.\r\n---\r\nA\r\n---\r\nB\r\n",
    );
    expect(problems).toEqual([]);
    expect(skill).toEqual({
      name: "job",
      description: "Does a job.",
      instructions: "A\n---\nB",
      tools: [],
      disallowedTools: [],
      argumentHint: "",
      modelInvocable: true,
      userInvocable: true,
      workflow: null,
      file: expect.stringMatching(/SKILL\.md$/),
    });
  });

  test.each([
    ["tools: [a, b]", ["a", "b"], []],
    ["tools:\n  - a\n  - Docs Server/search", ["a", "Docs Server/search"], []],
    ["tools:", [], []],
    ["Allowed_Tools: a，b、c, d e", ["a", "b", "c", "d", "e"], []],
    ["allowed-tools: a Bash(git log, diff *) mcp__crm__b", ["a", "mcp__crm__b"], ["warning 3"]],
    ['tools: ["*", "mcp__*", "*__a", crm__*]', ["crm__*"], ["warning 3", "warning 3", "warning 3"]],
    ["tools: []\nallowed-tools: a", [], ["warning 4"]],
    ["tools:\n\t- a", ["a"], ["warning 4"]],
    ["tools：a", ["a"], ["warning 3"]],
    ["tool: a", [], ["warning 3"]],
  ])("reads the tools of %j", async (line, tools, problems) => {
    const { skill, found } = await load(skillFile(line));
    expect([skill?.tools, found]).toEqual([tools, problems]);
  });

  test.each([
    "Use when: x",
    '"a" or "b"',
    "@someone asks",
    "`code` first",
    "{{x}} y",
    "Fix order #12 fast",
    "[beta] Finds orders",
    "Use when: x\n  or: y",
  ])("repairs the description %j, and keeps later lines' numbers", async (text) => {
    const { skill, found } = await load(`---\ndescription: ${text}\ntools: [a, b(c)]\n---\n`);
    expect(skill).toMatchObject({ description: text.replace(/\s+/g, " "), tools: ["a"] });
    expect(found).toEqual(["warning 2", `warning ${2 + text.split("\n").length}`]);
  });

  test.each([
    ["argument-hint: [id]", { argumentHint: "[id]" }],
    ["argument-hint: [id] [why]", { argumentHint: "[id] [why]" }],
    ["when_to_use: For jobs. # a comment", { description: "Does a job. For jobs." }],
    ["name: 2048", { name: "2048" }],
    ["name: /Order Status!", { name: "order-status" }],
    ["name: Help", { name: "help-skill" }],
    ["other:\n  tools:\n    - *\ntools: a", { tools: ["a"] }],
    [
      'metadata: { requires: "a, b | c", setup: Add a server. }',
      { requires: { tools: ["a", "b|c"], setup: "Add a server." } },
    ],
    ["metadata: { requires: [a, b|c] }", { requires: { tools: ["a", "b|c"], setup: "" } }],
    ["metadata: { requires: { bins: [jq] } }", { requires: undefined }],
    ["name: 退款", { name: "退款" }],
    ["user-invocable: No\ndisable-model-invocation: ON", { userInvocable: false, modelInvocable: false }],
    ["disallowed-tools:\n  - a, b(rm *)", { disallowedTools: ["a", "b"] }],
    ['metadata:\n  { "openclaw": { "emoji": "x", }, }', { name: "job" }],
  ])("reads %j", async (line, expected) => {
    expect((await load(skillFile(line))).skill).toMatchObject(expected);
  });

  test.each([
    [skillFile("tools: *"), 3],
    [skillFile("tools: { a: b }"), 3],
    [skillFile("tools: a", "tools: b"), 4],
    [skillFile("disallowed-tools: a", "disallowedTools: b"), 4],
    [skillFile("disallowed-tools: [a"), 3],
    [skillFile("disalowed-tools: a"), 3],
    [skillFile("  disallowed-tools: a"), 3],
    [skillFile("user-invocable: maybe"), 3],
    [skillFile("other:", "  a: *", "  disallowed-tools: b"), 4],
    ["---\nname: job\n---\nText", 1],
    ["---\ndescription: Never ends", 1],
    ["Only text", 1],
    [skillFile("name: job\0"), 3],
    [Buffer.from(skillFile(), "utf16le"), 1],
    [skillFile() + "x".repeat(1024 * 1024), 1],
  ])("is left out when broken, case %#", async (text, line) => {
    const { skill, problems } = await load(text);
    expect(skill).toBeUndefined();
    expect(problems).toContainEqual(expect.objectContaining({ severity: "error", line }));
  });

  test("warns of what would need a shell", async () => {
    const text = `${skillFile("hooks: {}", "metadata: { openclaw: { requires: { bins: [jq] } } }")}\nRun scripts/a.py`;
    expect((await load(text)).found).toEqual(["warning 3", "warning 4", "warning 7"]);
  });

  test("no description can make a repair drop a restriction", () => {
    const piece = fc.constantFrom(..."a :#\"'[]{}|>*&!@`\\-,\t：", ": ", " #", "\n", "\n  ");
    const property = fc.property(fc.string({ unit: piece }), (text) => {
      const problems = new FileProblems("/job/SKILL.md");
      const parsed = parseSkill(`---\ndescription: ${text}\ndisallowed-tools: b\ntools: a\n---\n`, problems);
      if (!problems.hasError) expect(parsed?.skill).toMatchObject({ tools: ["a"], disallowedTools: ["b"] });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("folders", () => {
  test("are searched down to each skill, and a broken skill stops no other", async () => {
    const root = await folderWith({
      "team/b/skill.md": skillFile(),
      "a/SKILL.md": skillFile(),
      "a/inner/SKILL.md": skillFile(),
      "node_modules/c/SKILL.md": skillFile(),
      "broken/SKILL.md": "",
      "notepad/SKILL.md.txt": skillFile(),
    });
    await symlink(root, join(root, "loop"));
    const { skills, problems } = await loadSkills([root, join(root, "a"), join(root, "absent")]);
    expect(skills.map((skill) => skill.name)).toEqual(["a", "b"]);
    expect(problems.map(({ severity, file }) => [severity, file])).toEqual([
      ["warning", join(root, "notepad")],
      ["error", join(root, "absent")],
      ["error", join(root, "broken", "SKILL.md")],
    ]);
  });

  test("keep the namesakes of one collection apart, and load copies and links once", async () => {
    const root = await folderWith({
      "legal/skills/review/SKILL.md": skillFile("tools: a"),
      "legal/skills/review/terms.md": "",
      "sales/skills/review/SKILL.md": skillFile("tools: b"),
      "audit/SKILL.md": skillFile("name: review", "tools: c"),
      "zip/copy/review/SKILL.md": skillFile("tools: b"),
    });
    await mkdir(join(root, "review"));
    await symlink(join(root, "legal/skills/review/SKILL.md"), join(root, "review/SKILL.md"));
    const { skills, problems } = await loadSkills([root]);
    expect(skills).toMatchObject([
      { name: "audit", declaredName: "review", tools: ["c"] },
      { name: "review", tools: ["a"], files: ["terms.md"] },
      { name: "sales-review", declaredName: "review", tools: ["b"] },
    ]);
    expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  });

  test("lose a skill that hands over to none, and those that hand over to it", async () => {
    const handsOver = (name: string, target: string) => ({
      [`${name}/SKILL.md`]: skillFile(),
      [`${name}/workflow.yaml`]: `steps:\n  - skill: ${target}\n`,
    });
    const root = await folderWith({
      ...handsOver("a", "b"),
      ...handsOver("b", "lost"),
      ...handsOver("c", "d"),
      "d/SKILL.md": skillFile(),
    });
    const { skills, problems } = await loadSkills([root]);
    expect(skills.map(({ name }) => name)).toEqual(["c", "d"]);
    expect(problems).toMatchObject([
      {
        severity: "error",
        file: join(root, "b/workflow.yaml"),
        line: 2,
        message: expect.stringContaining('"lost"'),
      },
      {
        severity: "error",
        file: join(root, "a/workflow.yaml"),
        line: 2,
        message: expect.stringContaining('"b"'),
      },
    ]);
    expect((await loadSkills([root], { otherSkills: ["lost"] })).problems).toEqual([]);
  });

  test("the later one wins a name, even with a broken skill", async () => {
    const first = await folderWith({
      "a/SKILL.md": skillFile("tools: x"),
      "b/SKILL.md": skillFile("tools: x"),
    });
    const second = await folderWith({
      "a/SKILL.md": skillFile("tools: y"),
      "b/SKILL.md": skillFile("tools: ["),
    });
    const { skills, problems } = await loadSkills([first, second]);
    expect(skills).toMatchObject([{ name: "a", tools: ["y"] }]);
    expect(problems.map((problem) => problem.severity)).toEqual(["error", "warning", "warning"]);
  });
});

describe("tool names", () => {
  const available = ["find", "shop__find", "shop__refund", "shop__list", "crm__list", "shop2__x"];

  test.each([
    [["find", "refund"], [], ["find", "shop__refund"]],
    [["mcp__shop__find", "shop__find"], [], ["shop__find"]],
    [["shop__*"], ["Refund"], ["shop__find", "shop__list"]],
    [["mcp__crm", "find"], [], ["crm__list", "find"]],
    [["find", "refund"], ["mcp__shop__*"], ["find"]],
    [["list"], ["crm__list"], []],
  ])("%j without %j gives %j", (tools, disallowedTools, names) => {
    expect(resolveToolNames({ tools, disallowedTools }, available).names).toEqual(names);
  });

  test.each([
    ["refund mail|find", []],
    ["list crm__*", []],
    ["refund mail|post lost", ["mail|post", "lost"]],
  ])("that are required as %j leave %j unmet, with no warning", async (requires, unmet) => {
    const { skill } = await load(
      skillFile("tools: refund mail find", `metadata: { requires: "${requires} mail|refund" }`),
    );
    expect(unmetNeeds(skill!, available)).toEqual(unmet);
    expect(await toolProblems(skill!, available)).toEqual([]);
  });

  test("that give no tool are warned of on their own lines", async () => {
    const { skill } = await load(
      skillFile("tools:", "- shop__*", "- list", "- lost", "disallowed-tools: refnud"),
    );
    expect(await toolProblems(skill!, available)).toMatchObject([
      { severity: "warning", line: 5, remedy: "Write shop__list or crm__list." },
      { severity: "warning", line: 6, message: 'There is no tool "lost".' },
      { severity: "warning", line: 7, message: 'There is no tool "refnud" to disallow.' },
    ]);
  });
});
