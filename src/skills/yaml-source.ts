import {
  type Document,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from "yaml";
import { asMeant, bulletUpTo, type Slip, slipIn } from "./pasted-yaml.ts";
import type { FileProblems } from "./problems.ts";

export interface YamlSource {
  document: Document.Parsed;
  /** The text as it was read, unless there is no telling what was meant. */
  lines: string[];
  /** The line of a node or of an offset. */
  lineOf(place: unknown): number;
  /** The first thing that is wrong with the syntax, since the rest usually follows from it. */
  fault: { line: number; cause: string; remedy: string } | undefined;
  /** What pasting left in the text, and was read as it was meant. */
  mended: Slip[];
  /** Two sentences on a pasted character that may be why this key or item is wrong. Empty if there is none. */
  hintAt(path: readonly PropertyKey[]): string;
}

const QUOTE_IT = "Put the value in single quotes, and check the indentation.";
const LINE_UP = "Line it up with the keys that it belongs with.";
const REMEDIES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "Keep one of the two.",
  MULTIPLE_DOCS: "Remove the --- line.",
  BAD_DQ_ESCAPE: "Use single quotes around a value with a backslash.",
  BAD_INDENT: "Line it up with the keys or items that it belongs with, and close any bracket above it.",
};

/** Reads YAML that a person wrote or pasted. With the `failsafe` schema every scalar stays the text that was typed. */
export function parseYaml(pasted: string, schema: "core" | "failsafe", { merge = false } = {}): YamlSource {
  const { text, ambiguous } = asMeant(pasted);
  const lineCounter = new LineCounter();
  // A pretty error would quote its line, which may hold a secret.
  const document = parseDocument(text, {
    schema,
    merge,
    lineCounter,
    prettyErrors: false,
    logLevel: "error",
  });
  const lineOf = (place: unknown): number => {
    const offset = isNode(place) ? place.range?.[0] : place;
    return typeof offset === "number" ? Math.max(1, lineCounter.linePos(offset).line) : 1;
  };
  const [typed, read] = [pasted.split("\n"), text.split("\n")];
  const mended = typed.flatMap((line, at) => (line !== read[at] && slipIn(line, at + 1)) || []);
  const leftIn = (line: number): Slip | undefined => slipIn(read[line - 1] ?? "", line);
  const indentedWith = (sign: RegExp): Slip[] =>
    mended.filter(({ line }) => sign.test(typed[line - 1] ?? ""));

  function faultOf(): YamlSource["fault"] {
    const [error] = document.errors;
    if (!error) {
      const key = keyWithWideColon(document);
      return blame(ambiguous ? indentedWith(/^\s*[\t\u3000]\s*[^\s#]/)[0] : key && leftIn(lineOf(key)));
    }
    // The parser points at one end of a text that has run on, and the cause may be at the other.
    const [start, end] = runOnAt(error.pos[0], document);
    const [first, last] = [lineOf(start), lineOf(end)];
    const isOverIndented = error.code === "BLOCK_AS_IMPLICIT_KEY" && last > first;
    const suspect = isOverIndented ? last : first;
    const slip =
      bulletUpTo(last, text) ??
      leftIn(suspect) ??
      indentedWith(/^\s*[^\S ]/).find(({ line }) => line === suspect);
    if (slip) return blame(slip);
    const alias = strayAlias({ document, lineOf });
    if (alias?.line === first) return alias;
    if (isOverIndented) return { line: last, cause: "This key is indented under a value", remedy: LINE_UP };
    const cause = error.code === "MULTIPLE_DOCS" ? "A second document starts here" : error.message;
    return { line: first, cause, remedy: REMEDIES[error.code] ?? QUOTE_IT };
  }

  function hintAt(path: readonly PropertyKey[]): string {
    const value = document.getIn(path, true);
    const slip = leftIn(lineAt(path, { document, lineOf })) ?? (isScalar(value) && leftIn(lineOf(value)));
    return slip ? ` Line ${slip.line} has ${slip.what}, which may be the cause. ${slip.remedy}` : "";
  }

  return { document, lines: ambiguous ? typed : read, lineOf, fault: faultOf(), mended, hintAt };
}

export function isValidYaml({ fault }: YamlSource, problems: FileProblems): boolean {
  if (fault) problems.error(fault.line, `This is not valid YAML. ${fault.cause}.`, fault.remedy);
  return !fault;
}

/** The line of the key or item at `path`, or of its nearest ancestor if it is missing. */
export function lineAt(
  path: readonly PropertyKey[],
  source: Pick<YamlSource, "document" | "lineOf">,
): number {
  if (path.length === 0) return source.lineOf(source.document.contents);
  const parent = source.document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find((pair) => String(pair.key) === path.at(-1))?.key
    : source.document.getIn(path, true);
  return isNode(node) ? source.lineOf(node) : lineAt(path.slice(0, -1), source);
}

/** As in `tool: *_refund`. */
export function strayAlias({
  document,
  lineOf,
}: Pick<YamlSource, "document" | "lineOf">): YamlSource["fault"] {
  let fault: YamlSource["fault"];
  visit(document, {
    Alias(_, node) {
      if (node.resolve(document)) return;
      fault ??= {
        line: lineOf(node),
        cause: "An unquoted * starts an alias",
        remedy: "Put the value in quotes.",
      };
    },
  });
  return fault;
}

function blame(slip: Slip | undefined): YamlSource["fault"] {
  return slip && { line: slip.line, cause: `This line has ${slip.what}`, remedy: slip.remedy };
}

/** The ends of the plain or quoted text that touches an offset, or else the offset twice. */
function runOnAt(offset: number, document: Document): [start: number, end: number] {
  let ends: [number, number] = [offset, offset];
  visit(document, {
    Scalar(_, { range, type }) {
      if (range && !type?.startsWith("BLOCK") && range[0] <= offset && offset <= range[1])
        ends = [range[0], range[1]];
    },
  });
  return ends;
}

/** `{ to：mei }` is valid YAML, for one key with no value. */
function keyWithWideColon(document: Document): Scalar | undefined {
  let found: Scalar | undefined;
  visit(document, {
    Pair(_, { key, value }) {
      if (value === null && isScalar(key) && key.source?.includes("：")) found ??= key;
    },
  });
  return found;
}
