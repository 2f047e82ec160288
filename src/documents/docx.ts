import { zipSync } from "fflate";
import mammoth from "mammoth";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

/** What is used of mammoth's tree, which it hands to `transformDocument` untyped. */
interface Element {
  type: string;
  children?: Element[];
  value?: string;
  styleName?: string | null;
  numbering?: { level: string; isOrdered: boolean } | null;
  href?: string;
  altText?: string;
  checked?: boolean;
  isStrikethrough?: boolean;
  colSpan?: number;
  rowSpan?: number;
  commentId?: string;
}

interface Tree extends Element {
  notes: { resolve(reference: Element): { body: Element[] } | null };
  comments: { commentId: string; body: Element[] }[];
}

/** Word's own limits. */
const MAX_COLUMNS = 63;
const MAX_LIST_LEVEL = 8;

/** Paragraphs become Markdown, and tables stay tables. */
export async function readWord(files: ReadonlyMap<string, Buffer>, words: Words): Promise<Contents> {
  const tree = await treeOf(files);
  const counters: number[] = [];
  let pictures = 0;

  const linesOf = (elements: Element[] = []): string => elements.map(textOf).filter(Boolean).join("\n");

  function textOf(element: Element): string {
    const inner = (): string => (element.children ?? []).map(textOf).join("");
    switch (element.type) {
      case "text":
        return element.value ?? "";
      case "tab":
        return "\t";
      case "break":
        return "\n";
      case "checkbox":
        return element.checked ? "[x] " : "[ ] ";
      case "run":
        return element.isStrikethrough ? inner().replace(/.+/s, "~~$&~~") : inner();
      case "hyperlink": {
        const label = inner();
        return element.href && element.href !== label ? `${label} (${element.href})` : label;
      }
      case "image":
        pictures++;
        return `[${[words.picture, element.altText].filter(Boolean).join(": ")}]`;
      case "noteReference":
        return ` [${linesOf(tree.notes.resolve(element)?.body)}]`;
      case "commentReference": {
        const comment = tree.comments.find(({ commentId }) => commentId === element.commentId);
        return ` [${words.comment}: ${linesOf(comment?.body)}]`;
      }
      case "paragraph": {
        const text = inner().trim();
        return text && markOf(element, counters) + text;
      }
      case "tableRow":
        return (element.children ?? []).map(textOf).join("\t");
      default:
        return linesOf(element.children);
    }
  }

  const parts: Contents["parts"] = [];
  for (const block of tree.children ?? []) {
    const last = parts.at(-1);
    const rows = block.type === "table" ? gridOf(block, textOf, words) : [[textOf(block)]];
    const text = rows.length > 1 ? "" : (rows[0] ?? []).join("\t");
    if (rows.length > 1) parts.push({ kind: "table", rows });
    else if (last?.kind !== "text") parts.push({ kind: "text", text });
    else if (text) last.text += last.text ? `\n${text}` : text;
  }
  return { parts, problems: pictures > 0 ? [words.picturesLeftOut(pictures)] : [] };
}

async function treeOf(files: ReadonlyMap<string, Buffer>): Promise<Tree> {
  // Mammoth drops a simple field with its value, which may be a date, a merged name or a table's total.
  const unwrapped = [...files].map(([path, xml]) => [
    path,
    Buffer.from(xml.toString("latin1").replace(/<\/?w:fldSimple\b(?:"[^"<]*"|[^"<>])*>/g, ""), "latin1"),
  ]);
  const buffer = Buffer.from(zipSync(Object.fromEntries(unwrapped), { level: 0 }));
  let tree: Tree | undefined;
  const transformDocument = (whole: Tree): Tree => {
    tree = whole;
    // With nothing left to convert, no picture is looked for.
    return { ...whole, children: [] };
  };
  await mammoth.convertToHtml({ buffer }, { transformDocument, includeEmbeddedStyleMap: false });
  return tree as Tree;
}

/** `counters` holds the number that each level of the current list has reached. */
function markOf({ styleName, numbering }: Element, counters: number[]): string {
  const heading = /^(?:heading ([1-6])|title)$/i.exec(styleName ?? "");
  if (heading || !numbering) counters.length = 0;
  if (heading) return `${"#".repeat(Number(heading[1] ?? 1))} `;
  if (!numbering) return "";
  const level = Math.min(Math.abs(Number.parseInt(numbering.level, 10)) || 0, MAX_LIST_LEVEL);
  counters.length = level + 1;
  counters[level] = numbering.isOrdered ? (counters[level] ?? 0) + 1 : 0;
  return "  ".repeat(level) + (numbering.isOrdered ? `${counters[level]}. ` : "- ");
}

/** A merged cell keeps its words in its first place, so that the cells beside it stay under their headings. */
function gridOf(table: Element, textOf: (cell: Element) => string, words: Words): string[][] {
  const source = (table.children ?? []).filter(({ type }) => type === "tableRow");
  if (source.length > DOCUMENT_LIMITS.cells) throw new Refusal(words.tooManyCells);
  const rows = source.map((): string[] => []);
  for (const [at, { children = [] }] of source.entries()) {
    let column = 0;
    for (const cell of children.filter(({ type }) => type === "tableCell")) {
      while (rows[at]?.[column] !== undefined) column++;
      const span = Math.min(cell.colSpan || 1, MAX_COLUMNS);
      for (const [down, row] of rows.slice(at, at + (cell.rowSpan ?? 1)).entries()) {
        for (let across = 0; across < span; across++)
          row[column + across] = down + across ? "" : textOf(cell);
      }
    }
  }
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  return rows
    .filter((row) => row.some(Boolean))
    .map((row) => Array.from({ length: width }, (_, at) => row[at] ?? ""));
}
