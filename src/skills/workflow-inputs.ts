import type { Workflow } from "./skill.ts";

// Phones and input methods turn straight quotes into their own.
const WORD = /^(?:["“”]([^"“”]*)["“”]|['‘]([^'‘’]*)['’]|「([^」]*)」|(\S+))(?:\s+|$)/;

// An innocent pattern can take quadratic time, and anyone in the chat supplies the text.
const LONGEST_MATCHED_VALUE = 1000;

/** Reads the words after a command as the workflow's inputs, but for those that are `named`. Null when they do not fit. */
export function bindInputs(
  workflow: Pick<Workflow, "inputs">,
  text: string,
  named: Readonly<Record<string, string>> = {},
): Record<string, string> | null {
  const bound: [string, string][] = [];
  let rest = text.trim();
  const typed = workflow.inputs.filter(({ name }) => !Object.hasOwn(named, name));
  for (const input of workflow.inputs) {
    const [word, after] = typed.includes(input) ? firstWord(rest) : [named[input.name]?.trim() ?? "", rest];
    const takesAll = input === typed.at(-1) && after !== "";
    const given = takesAll ? rest : word;
    rest = takesAll ? "" : after;

    const value = given === "" ? input.default : keptPart(given, input.pattern);
    if (value === null || (value === undefined && input.required)) return null;
    if (value !== undefined) bound.push([input.name, value]);
  }
  return rest === "" ? Object.fromEntries(bound) : null;
}

/** @throws `SyntaxError` when the pattern is not a regular expression. */
export function compilePattern(pattern: string): RegExp {
  // Compiled alone first, so that a stray bracket cannot pair up with ours.
  return new RegExp(`^(?:${new RegExp(pattern, "u").source})$`, "isu");
}

function firstWord(text: string): [word: string, after: string] {
  const [taken = "", ...groups] = WORD.exec(text) ?? [];
  return [groups.join("").trim(), text.slice(taken.length)];
}

function keptPart(value: string, pattern: string | undefined): string | null {
  if (pattern === undefined) return value;
  if (value.length > LONGEST_MATCHED_VALUE) return null;
  const expression = compilePattern(pattern);
  // NFKC reads the full-width letters and digits of a Chinese keyboard as plain ones.
  const match = expression.exec(value) ?? expression.exec(value.normalize("NFKC"));
  return match && (match[1] ?? match[0]);
}
