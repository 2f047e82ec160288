import { isAlias, isMap, isScalar } from "yaml";
import { CODE_FENCE, type Slip } from "./pasted-yaml.ts";
import type { FileProblems } from "./problems.ts";
import { isValidYaml, parseYaml } from "./yaml-source.ts";

export interface Field {
  /** As it was typed. */
  key: string;
  line: number;
  /** A YAML node. */
  value: unknown;
}

export interface Frontmatter {
  fields: readonly Field[];
  /** Finds `allowed-tools` also as `allowed_tools` or `AllowedTools`. */
  field(key: string): Field | undefined;
  lineOf(node: unknown): number;
  body: string;
  bodyLine: number;
}

const FENCE = /^[\s\u200b]?---[\s\u200b]*$/;
const ENTRY = /^([A-Za-z][\w-]*)[ \t]*[:：]\s*(.*)$/;
const PROSE_KEYS = ["description", "when_to_use", "argument-hint"];
/** Keys that say who may do what. A guess at their values could widen access, so none is made. */
const ACCESS_KEY = /^\s*["']?[\w-]*(tools|invoca(ble|tion))["']?\s*([:：]|$)/i;
/** The keys that Deskhand reads, beside the prose and access keys. */
const OTHER_KEYS = ["name", "metadata"];
const RESTRICTION = /(dis|den|block|forbid|exclu)[\w-]*tools|invoca(ble|tion)/i;

export function sameKey(a: string, b: string): boolean {
  const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");
  return plain(a) === plain(b);
}

/** Splits a `SKILL.md`, repairing the slips that people make in YAML where their meaning is plain. */
export function readFrontmatter(text: string, problems: FileProblems): Frontmatter | null {
  const lines = unfenced(text.split("\n"));
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!FENCE.test(lines[start] ?? "")) {
    const remedy = "Begin it with a --- line, then `name:` and `description:`, then another --- line.";
    return problems.error(1, "The file has no frontmatter.", remedy);
  }
  const end = lines.findIndex((line, at) => at > start && FENCE.test(line));
  if (end < 0) return problems.error(start + 1, "The frontmatter never ends.", "Add a --- line after it.");

  // Blank lines stand in for the fence, so that YAML's line numbers are the file's.
  const yaml = lines.slice(0, end).fill("", 0, start + 1);
  const pasted = parseYaml(yaml.join("\n"), "failsafe");
  for (const { line, what, remedy } of pasted.mended.filter(isFirstOfKind))
    problems.warn(line, `This line has ${what}, which other programs may misread.`, remedy);
  const source = parseYaml(repair(pasted.lines, problems).join("\n"), "failsafe");
  if (!isValidYaml(source, problems)) return null;
  const { document, lineOf } = source;
  if (!isMap(document.contents)) {
    return problems.error(start + 2, "The frontmatter has no keys.", "Write each line as `key: value`.");
  }

  const fields: Field[] = [];
  const field = (key: string): Field | undefined => fields.find((each) => sameKey(each.key, key));
  for (const pair of document.contents.items) {
    const key = String(pair.key);
    const line = lineOf(pair.key);
    if (field(key)) return problems.error(line, `"${key}" is given twice.`, "Keep one of the two.");
    fields.push({ key, line, value: isAlias(pair.value) ? pair.value.resolve(document) : pair.value });
  }
  return { fields, field, lineOf, body: lines.slice(end + 1).join("\n"), bodyLine: end + 2 };
}

/** The text of a scalar, which is empty for YAML's null. Null for a list or a mapping. */
export function scalarText(node: unknown): string | null {
  if (node === null) return "";
  if (!isScalar(node)) return null;
  const text = String(node.value ?? "").trim();
  return node.type === "PLAIN" && /^(~|null)$/i.test(text) ? "" : text;
}

/** Without the code fence that a chat puts around the whole file, or around its frontmatter. */
function unfenced(lines: string[]): string[] {
  const filled = [...lines.keys()].filter((at) => lines[at]?.trim());
  const isFence = (at: number | undefined): at is number => CODE_FENCE.test(lines[at ?? -1] ?? "");
  const [opening] = filled;
  if (!isFence(opening)) return lines;
  const afterwards = filled[filled.findIndex((at, nth) => nth > 1 && FENCE.test(lines[at] ?? "")) + 1];
  const closing = [afterwards, filled.at(-1)].find((at) => isFence(at) && !/\w/.test(lines[at] ?? ""));
  return lines.map((line, at) => (at === opening || at === closing ? "" : line));
}

function isFirstOfKind({ what }: Slip, at: number, slips: readonly Slip[]): boolean {
  return slips.findIndex((slip) => slip.what === what) === at;
}

/** Keeps the number of lines. */
function repair(original: readonly string[], problems: FileProblems): string[] {
  const isSound = parses(original.join("\n"));
  const lines = isSound ? [...original] : original.map((line, at) => repairSpacing(line, at + 1, problems));

  for (const [at, line] of lines.entries()) {
    const [, key = "", value = ""] = ENTRY.exec(line) ?? [];
    const isProse = PROSE_KEYS.some((prose) => sameKey(prose, key));
    if (!key || ACCESS_KEY.test(key) || (isSound && !isProse)) continue;
    let next = at + 1;
    while (next < lines.length && /^(\s|$)/.test(lines[next] ?? "")) next += 1;
    const continued = lines.slice(at + 1, next);
    if (!isProse && !value && isBrokenForeignBlock(key, [line, ...continued].join("\n"))) {
      lines.fill("", at, next);
      problems.warn(at + 1, `"${key}" is ignored, and is not valid YAML.`, "Correct it, or remove it.");
      continue;
    }
    if (continued.some((more) => ACCESS_KEY.test(more)) || (!isProse && !value)) continue;

    const isValid = parses([line, ...continued].join("\n"));
    // YAML reads "Fix order #12" as "Fix order", and a hint such as "[id]" as a list.
    const isMisread = isProse && isValid && /^\[|^[^"'>|].*\s#\S|^#\S/.test(value);
    if (!isMisread && (isValid || isSound)) continue;
    const whole = [value, ...continued]
      .map((part) => part.trim())
      .filter(Boolean)
      .join(" ");
    lines.fill("", at + 1, next)[at] = `${key}: ${JSON.stringify(whole)}`;
    if (isMisread && value.startsWith("[")) continue;
    const message = `The value of "${key}" is not what YAML expects, so it was read as plain text.`;
    problems.warn(at + 1, message, "Put it in single quotes, so that other programs can read it too.");
  }
  return lines;
}

/** Another program's settings are no reason to lose a skill, unless a restriction may have slipped in. */
function isBrokenForeignBlock(key: string, block: string): boolean {
  return !OTHER_KEYS.some((own) => sameKey(own, key)) && !RESTRICTION.test(block) && !parses(block);
}

function repairSpacing(line: string, number: number, problems: FileProblems): string {
  const repaired = line.replace(/^([A-Za-z][\w-]*)[ \t]*:(?![ \t]|$)/, "$1: ");
  if (repaired.trimEnd() !== line.trimEnd()) {
    const remedy = "Follow each key with a colon and a space.";
    problems.warn(number, "The spacing of this line is not valid YAML, and was corrected.", remedy);
  }
  return repaired;
}

function parses(yaml: string): boolean {
  const { document } = parseYaml(yaml, "failsafe");
  return document.errors.length === 0 && isMap(document.contents);
}
