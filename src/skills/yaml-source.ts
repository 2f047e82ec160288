import { type Document, isNode, LineCounter, parseDocument, type YAMLError } from "yaml";
import type { FileProblems } from "./problems.ts";

export interface YamlSource {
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

/** With the `failsafe` schema every scalar stays the text that was typed. */
export function parseYaml(text: string, schema: "core" | "failsafe"): YamlSource {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema, lineCounter, prettyErrors: false, logLevel: "error" });
  const lineOf = (place: unknown): number => {
    const offset = isNode(place) ? place.range?.[0] : place;
    return typeof offset === "number" ? lineCounter.linePos(offset).line : 1;
  };
  return { document, lineOf };
}

/** Reports the first syntax error, since the others usually follow from it. */
export function isValidYaml({ document, lineOf }: YamlSource, problems: FileProblems): boolean {
  const [error] = document.errors;
  if (!error) return true;
  const cause = error.code === "MULTIPLE_DOCS" ? "A second document starts here" : error.message;
  problems.error(lineOf(error.pos[0]), `This is not valid YAML: ${cause}.`, REMEDIES[error.code] ?? QUOTE_IT);
  return false;
}
