import { z } from "zod";
import type { JsonObject } from "../json/json.ts";
import type { FileProblems } from "./problems.ts";
import type { CallExample, Skill } from "./skill.ts";
import { listsTool } from "./tool-names.ts";
import { mapping } from "./workflow-steps.ts";
import { isValidYaml, lineAt, parseYaml } from "./yaml-source.ts";

export const EXAMPLES_FILES = ["call-examples.yaml", "call-examples.yml"];
const UNDER_EVERY_SKILL = "ask_user";

/** They go with every request under the skill. */
const LONGEST_FILE = 8_000;

const text = (remedy: string): z.ZodString => z.string(remedy).trim().min(1, remedy);
const callShape = mapping({
  tool: text("Name one of the skill's tools."),
  args: z.record(z.string(), z.json(), "Write the arguments as `{ name: value }`.").default({}),
  result: z.json().optional(),
  note: text("Write the note in quotes.").optional(),
});
const exampleShape = mapping({
  say: text("Write the message in quotes."),
  calls: z.array(callShape, "List the calls, as in `- tool: search_tickets`.").default([]),
  answer: text("Write the answer in quotes.").optional(),
})
  .refine(({ calls, answer }) => calls.length > 0 || answer, "Give it `calls`, an `answer`, or both.")
  .refine(
    ({ calls, answer }) =>
      calls.slice(0, answer ? undefined : -1).every(({ result }) => result !== undefined),
    "Give a `result` to each call that something follows.",
  )
  .refine(
    ({ calls, answer }) => answer || !calls.at(-1)?.note,
    "A `note` leads to the next step, so follow it with a call or an `answer`.",
  );
const fileShape = mapping({ examples: z.array(exampleShape, 'List the examples, as in `- say: "hello"`.') });

/** Reads the worked examples beside a skill. After an error it returns none. */
export function parseExamples(text: string, skill: Skill, problems: FileProblems): CallExample[] {
  if (text.length > LONGEST_FILE)
    return problems.error(1, `The file is over ${LONGEST_FILE} characters.`, "Keep fewer examples.") ?? [];
  const source = parseYaml(text, "core");
  if (!isValidYaml(source, problems)) return [];
  const parsed = fileShape.safeParse(plainData(() => source.document.toJS()));
  for (const { path, message, ...issue } of parsed.error?.issues ?? []) {
    const at = "keys" in issue ? [...path, ...issue.keys.slice(0, 1)] : path;
    problems.error(lineAt(at, source), "This example cannot be read.", message + source.hintAt(at));
  }
  const examples = parsed.data?.examples ?? [];
  for (const [index, { calls }] of examples.entries()) {
    for (const [at, { tool }] of calls.entries()) {
      if (tool === UNDER_EVERY_SKILL || listsTool(skill, tool)) continue;
      const line = lineAt(["examples", index, "calls", at, "tool"], source);
      problems.error(line, `The skill may not use "${tool}".`, "Correct the name, or list it under tools.");
    }
  }
  if (problems.hasError) return [];
  return examples.map(({ calls, ...example }) => ({
    ...example,
    calls: calls.map(({ args, result, ...call }) => ({
      ...call,
      args: args as JsonObject,
      result: typeof result === "string" ? result : JSON.stringify(result),
    })),
  }));
}

/** Null where an alias is unknown, or holds itself. */
function plainData(read: () => unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(read()));
  } catch {
    return null;
  }
}
