import { CST, Lexer } from "yaml";

/** Where a scalar stands in a line, by column. */
export interface Stretch {
  start: number;
  end: number;
  /** Not quoted, and not the body of a `|` or `>`. */
  plain: boolean;
  inFlow: boolean;
}

export interface Line {
  text: string;
  /** It goes on with a text that began on an earlier line. */
  continues: boolean;
  scalars: Stretch[];
  next: string;
}

/** What the lexer gives that stands for no characters. */
const MARKERS = ["scalar", "doc-mode", "flow-error-end"];

/** Each line with its texts as YAML's own lexer sees them, which it does in a broken document too. */
export function linesOf(yaml: string): Line[] {
  const lines = yaml
    .split("\n")
    .map((text, at, all): Line => ({ text, continues: false, scalars: [], next: all[at + 1] ?? "" }));
  let [row, column, depth] = [0, 0, 0];
  let [isScalar, isBlock, followsKey] = [false, false, false];
  for (const source of new Lexer().lex(yaml)) {
    const type: string = isScalar ? "text" : (CST.tokenType(source) ?? "");
    const isText = isScalar || type.endsWith("quoted-scalar");
    const plain = isScalar && !isBlock;
    // Any other plain text that runs on may be keys that were not recognised.
    const mayRunOn = !plain || (followsKey && depth === 0 && /^\S/.test(source));
    for (const [index, part] of MARKERS.includes(type) ? [] : source.split("\n").entries()) {
      if (index > 0) [row, column] = [row + 1, 0];
      const line = lines[row];
      if (line && isText && part) {
        line.scalars.push({ start: column, end: column + part.length, plain, inFlow: depth > 0 });
        line.continues ||= column === 0 && mayRunOn && part.startsWith(" ");
      }
      column += part.length;
    }
    if (/^flow-(map|seq)-start/.test(type)) depth += 1;
    if (/^flow-.*-end/.test(type)) depth = type === "flow-error-end" ? 0 : Math.max(0, depth - 1);
    if (isScalar || type === "block-scalar-header") isBlock = !isScalar;
    if (type !== "space" && type !== "scalar") followsKey = type === "map-value-ind";
    isScalar = type === "scalar";
  }
  return lines;
}

export function scalarAt(scalars: readonly Stretch[], column: number): Stretch | undefined {
  return scalars.find(({ start, end }) => start <= column && column < end);
}
