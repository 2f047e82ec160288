import { counted, error, type Finding, ok, warning } from "../../runtime/findings.ts";
import { correctEntry } from "./health.ts";
import type { McpSource } from "./source.ts";

/** `notes` are the warnings on its entry in the config. */
export async function checkServer(source: McpSource, notes: readonly string[]): Promise<Finding[]> {
  await source.connect();
  const { name } = source;
  const { ready, cause, remedy = correctEntry(name), output } = source.health();
  return [
    ready
      ? ok(`${name} offers ${counted(source.tools()?.length ?? 0, "tool")}.`)
      : error(`${cause}${output ? `\nIts stderr: ${output}` : ""}`, remedy),
    ...warningsOf(name, [...notes, ...source.problems()]),
  ];
}

export function warningsOf(name: string, notes: readonly string[]): Finding[] {
  if (notes.length === 0) return [];
  return [warning(`MCP server "${name}": ${merged(notes).join("\n")}`, correctEntry(name))];
}

/** Notes that differ only in the name that they quote become one. */
function merged(notes: readonly string[]): string[] {
  const namesIn = new Map<string, string[]>();
  for (const note of notes) {
    const name = /"[^"]*"/.exec(note)?.[0] ?? "";
    const form = note.replace(name, "\0");
    namesIn.set(form, [...(namesIn.get(form) ?? []), name]);
  }
  return [...namesIn].map(([form, names]) => form.replace("\0", () => names.join(", ")));
}
