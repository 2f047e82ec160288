import { type Document, isMap, isNode, LineCounter, parseDocument, type YAMLError } from "yaml";
import type { FileProblems } from "./problems.ts";

export interface YamlSource {
  text: string;
  document: Document.Parsed;
  /** The line of a node or of an offset. */
  lineOf(place: unknown): number;
}

const QUOTE_IT = "Put the value in single quotes, and check the indentation.";
const REMEDIES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "Keep one of the two.",
  TAB_AS_INDENT: "Indent with spaces.",
  MULTIPLE_DOCS: "Remove the --- line.",
  BAD_DQ_ESCAPE: "Use single quotes around a value with a backslash.",
};

/** Causes that the parser's own message would not lead anyone to. */
const PASTING_SLIPS: readonly [line: RegExp, cause: string, remedy: string][] = [
  [/^\s*```/, "It is inside a Markdown code fence", "Remove the ``` lines."],
  [/(^|:) *[\u00a0\u3000]/, "The line has a no-break or full-width space", "Use plain spaces."],
  [/^[\s-]*[\w-]+：/, "The key ends in a full-width colon", "Use a plain colon and a space."],
];

/** With the `failsafe` schema every scalar stays the text that was typed. */
export function parseYaml(text: string, schema: "core" | "failsafe"): YamlSource {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema, lineCounter, prettyErrors: false, logLevel: "error" });
  const lineOf = (place: unknown): number => {
    const offset = isNode(place) ? place.range?.[0] : place;
    return typeof offset === "number" ? lineCounter.linePos(offset).line : 1;
  };
  return { text, document, lineOf };
}

/** Reports the first syntax error, since the others usually follow from it. */
export function isValidYaml({ text, document, lineOf }: YamlSource, problems: FileProblems): boolean {
  const [error] = document.errors;
  if (!error) return true;
  const line = lineOf(error.pos[0]);
  const typed = text.split("\n")[line - 1] ?? "";
  const slip = PASTING_SLIPS.find(([pattern]) => pattern.test(typed));
  const cause =
    slip?.[1] ?? (error.code === "MULTIPLE_DOCS" ? "A second document starts here" : error.message);
  problems.error(line, `This is not valid YAML: ${cause}.`, slip?.[2] ?? REMEDIES[error.code] ?? QUOTE_IT);
  return false;
}

/** The line of the key or item at `path`, or of its nearest ancestor if it is missing. */
export function lineAt(path: readonly PropertyKey[], source: YamlSource): number {
  if (path.length === 0) return source.lineOf(source.document.contents);
  const parent = source.document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find((pair) => String(pair.key) === path.at(-1))?.key
    : source.document.getIn(path, true);
  return isNode(node) ? source.lineOf(node) : lineAt(path.slice(0, -1), source);
}
