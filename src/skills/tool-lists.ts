import { isMap, isNode, isSeq } from "yaml";
import { type Field, type Frontmatter, sameKey, scalarText } from "./frontmatter.ts";
import type { FileProblems } from "./problems.ts";
import type { Skill } from "./skill.ts";
import { listsTool } from "./tool-names.ts";

export interface ListedTool {
  name: string;
  line: number;
}

const LIST_KEYS = ["tools", "allowed-tools", "disallowed-tools"];
/** Anything between separators, where those inside parentheses do not count. */
const NAME = /(?:\([^)]*\)?|[^\s,;，、；(])+/g;
/** A `*` stands only for tools of one named server. */
const SERVER_WILDCARD = /^(?:mcp__)?(?!mcp__)[^*]+__/;

export function readToolLists(
  frontmatter: Frontmatter,
  problems: FileProblems,
): { allowed: ListedTool[]; disallowed: ListedTool[] } {
  const [tools, portable, disallowed] = LIST_KEYS.map(frontmatter.field);
  if (tools && portable) {
    problems.warn(
      portable.line,
      `"${portable.key}" is ignored, because "tools" is given.`,
      "Keep one of the two.",
    );
  }
  for (const { key, line } of frontmatter.fields) {
    if (!/tool/i.test(key) || LIST_KEYS.some((known) => sameKey(known, key))) continue;
    const remedy = "Spell it tools, allowed-tools or disallowed-tools.";
    if (!/^(dis|den|block|forbid|exclu)/i.test(key)) problems.warn(line, `"${key}" is ignored.`, remedy);
    else problems.error(line, `"${key}" seems meant to take tools away, but is not a known key.`, remedy);
  }

  return {
    allowed: readList(tools ?? portable, frontmatter, problems).filter((tool) => isGrantable(tool, problems)),
    // Doubt costs the skill a tool: `Tool(pattern)` takes away all of it, and items are split too.
    disallowed: readList(disallowed, frontmatter, problems).flatMap(({ name, line }) =>
      (name.match(NAME) ?? []).map((part) => ({ name: part.replace(/\(.*/s, ""), line })),
    ),
  };
}

/** `metadata.requires`, in which `a|b` means either. */
export function readRequires({ field, lineOf }: Frontmatter, problems: FileProblems): Skill["requires"] {
  const metadata = field("metadata")?.value;
  if (!isMap(metadata) || !metadata.has("requires")) return undefined;
  const value = metadata.get("requires", true) ?? null;
  const parts = (isSeq(value) ? value.items : [value]).map(scalarText);
  if (parts.includes(null)) {
    const remedy = 'Write it as `requires: "first_tool second_tool"`.';
    problems.warn(lineOf(value), '"requires" is ignored: it is not a list of tool names.', remedy);
    return undefined;
  }
  const tools = parts
    .join(" ")
    .replace(/\s*[|｜]\s*/g, "|")
    .match(NAME);
  const setup = scalarText(metadata.get("setup", true))?.replace(/\s+/g, " ") ?? "";
  return tools ? { tools: [...new Set(tools)], setup } : undefined;
}

/** `metadata.opens-with`. It grants nothing, so each must be among the skill's tools. */
export function readOpeners(
  frontmatter: Frontmatter,
  allowed: readonly ListedTool[],
  problems: FileProblems,
): string[] | undefined {
  const metadata = frontmatter.field("metadata")?.value;
  const pair = isMap(metadata)
    ? metadata.items.find(({ key }) => sameKey(String(key), "opens-with"))
    : undefined;
  const value = isNode(pair?.value) ? pair.value : frontmatter.field("opens-with")?.value;
  if (!value) return undefined;
  const lists = { tools: allowed.map(({ name }) => name), disallowedTools: [] };
  const field = { key: "opens-with", value, line: frontmatter.lineOf(value) };
  return readList(field, frontmatter, problems).flatMap(({ name, line }) => {
    if (listsTool(lists, name)) return name;
    problems.warn(
      line,
      `The skill cannot open with "${name}", which is not its tool.`,
      "List it under tools too.",
    );
    return [];
  });
}

function readList(field: Field | undefined, { lineOf }: Frontmatter, problems: FileProblems): ListedTool[] {
  if (!field) return [];
  const { value } = field;
  return (isSeq(value) ? value.items : [value]).flatMap((node) => {
    const text = scalarText(node);
    const line = isSeq(value) ? lineOf(node) : field.line;
    if (text === null) {
      const remedy = `Write it as \`${field.key}: [first_tool, second_tool]\`.`;
      return problems.error(line, `"${field.key}" is not a list of tool names.`, remedy) ?? [];
    }
    const names = isSeq(value) ? [text] : (text.match(NAME) ?? []);
    return names.filter(Boolean).map((name) => ({ name, line }));
  });
}

function isGrantable({ name, line }: ListedTool, problems: FileProblems): boolean {
  if (name.includes("(")) {
    const remedy = "List the tool by its name alone if the skill may use all of it.";
    problems.warn(line, `"${name}" is left out: a skill cannot be given part of a tool.`, remedy);
    return false;
  }
  if (name.includes("*") && !SERVER_WILDCARD.test(name)) {
    const remedy = "Name each tool, or one MCP server's tools as in shop__*.";
    problems.warn(line, `"${name}" is left out: it could stand for any tool.`, remedy);
    return false;
  }
  return true;
}
