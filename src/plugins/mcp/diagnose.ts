import { counted, error, type Finding, ok, warning } from "../../runtime/findings.ts";
import type { Log } from "../../runtime/log.ts";
import type { ToolSource } from "../../tools/source.ts";
import { statusOf } from "../../tools/source-state.ts";

/** A server that keeps failing in new words must not fill the memory. */
const MOST_NOTES = 500;

/** The same log, which also keeps its first warnings and errors for `checkServer`. */
export function noting(log: Log, notes: Set<string>): Log {
  const keeping =
    (level: "warn" | "error"): Log["warn"] =>
    (fields, message) => {
      if (notes.size < MOST_NOTES) notes.add(message);
      log[level](fields, message);
    };
  return {
    debug: (fields, message) => log.debug(fields, message),
    info: (fields, message) => log.info(fields, message),
    warn: keeping("warn"),
    error: keeping("error"),
    child: (fields) => noting(log.child(fields), notes),
  };
}

export async function checkServer(source: ToolSource, logged: ReadonlySet<string>): Promise<Finding[]> {
  await source.connect();
  const { state, cause, remedy: mend, output } = statusOf(source);
  const warnings = warningsOf(source.name, logged);
  if (state === "ready")
    return [ok(`${source.name} offers ${counted(source.tools()?.length ?? 0, "tool")}.`), ...warnings];
  return [
    error(`${cause}${output ? `\nIts stderr: ${output}` : ""}`, mend ?? correct(source.name)),
    ...warnings,
  ];
}

export function warningsOf(name: string, logged: ReadonlySet<string>): Finding[] {
  const subject = `MCP server "${name}": `;
  const notes = [...logged]
    .filter((line) => line.startsWith(subject))
    .map((line) => line.slice(subject.length));
  return notes.length > 0 ? [warning(subject + merged(notes).join("\n"), correct(name))] : [];
}

function correct(name: string): string {
  return `Correct mcpServers.${name} in deskhand.yaml, or the server itself.`;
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
