import { isDeepStrictEqual } from "node:util";
import { isMap, parseDocument } from "yaml";
import { type Line, linesOf, scalarAt } from "./yaml-lines.ts";

// Web pages, chats and input methods put their own characters into YAML. Where one stands for syntax, it is
// put right. Within a text it may be meant, and stays. No line is added or removed.

export interface Slip {
  line: number;
  /** What the line holds, such as "a tab". */
  what: string;
  remedy: string;
}

const ODD = "\\u00a0\\u1680\\u2000-\\u200a\\u202f\\u205f\\u3000";
const SPACE = `[ \\t${ODD}]`;
const ODD_SPACE = new RegExp(`[${ODD}]`, "g");
const OPENING = new RegExp(`^${SPACE}*(?:-${SPACE}+)*(?:(?:"[^"]*"|[^\\s:"'#][^\\s:]*)${SPACE}*:${SPACE}+)?`);
const LAST_SPACES = new RegExp(`(?<!${SPACE})${SPACE}+(?=$|#\\s)`, "g");
const ZERO_WIDTH = /[\u200b\u2060\ufeff]/g;
const WIDE_COLON = /^( *(?:- +)*)([A-Za-z][\w-]*) *：\s*/;
const SENTENCE = /^[ -]*[A-Z]|\p{Script=Han}/u;
const CURLY = /^(?:“([^“”"]*)["”]|‘([^‘’']*)['’])(?=\s*$|\s+#|:(?:\s|$)|\s*([,\]}]))/;
const MAY_NEED_MENDING = new RegExp(`[\\t\\r${ODD}“‘]|${ZERO_WIDTH.source}|[\\w-] *：|\`\`\`|~~~`);
export const CODE_FENCE = /^\s*(```+|~~~+)[\w ]*\s*$/;
/** As Slack has it, with the backticks on the first and last lines of what they hold. */
const TIGHT_FENCE = /^```(?:[\w ]*$|(?=[\w-]+[:：]|#))((?:(?!```).)*)(?<=\S|^)```[ \t]*$/gms;

/** How many columns a tab and a full-width space may have stood for. */
const WIDTHS = [2, 4, 8].flatMap((tab) => [2, 1].map((wide) => ({ tab, wide })));

const PLAIN_SPACES = "Type plain spaces in its place.";
const KINDS = {
  invisible: { sign: /(?!\u200d)\p{Cf}/u, what: "an invisible character", remedy: "Type the line again." },
  tab: { sign: /^\s*\t/, what: "a tab in its indentation", remedy: "Indent with spaces." },
  wideSpace: { sign: /\u3000/, what: "a full-width space", remedy: PLAIN_SPACES },
  space: { sign: new RegExp(`[${ODD}]`), what: "a no-break space", remedy: PLAIN_SPACES },
  fence: { sign: /^\s*(```|~~~)/, what: "a Markdown code fence", remedy: "Remove the fence." },
  colon: {
    sign: /^[\s-]*[^\s:"'#]+ *：|\w：[\w[{ ]/,
    what: "a full-width colon",
    remedy: "Type a plain colon, with a space after it if it ends a key.",
  },
  quotes: {
    sign: /(^|[\s[{,(])[“‘]|[”’]\s*($|[,\]})])/,
    what: "curly quotes",
    remedy: "Type straight quotes.",
  },
  comma: { sign: /[[{].*[ -~][，、]/, what: "a full-width comma", remedy: "Type a plain comma." },
  bullet: {
    sign: /^\s*[–—•－]\s/,
    what: "a bullet or a long dash",
    remedy: "Begin a list's item with a hyphen.",
  },
} satisfies Record<string, Omit<Slip, "line"> & { sign: RegExp }>;

/** What in a line may be to blame, once something is known to be wrong with it. */
export function slipIn(text: string, line: number): Slip | undefined {
  const kind = Object.values(KINDS).find(({ sign }) => sign.test(text));
  return kind && { line, what: kind.what, remedy: kind.remedy };
}

/** The first item, up to a line, that has something else for its hyphen. YAML trips only on a later line. */
export function bulletUpTo(last: number, yaml: string): Slip | undefined {
  const { sign, what, remedy } = KINDS.bullet;
  const line = linesOf(yaml).findIndex(({ text, continues }) => !continues && sign.test(text)) + 1;
  return line > 0 && line <= last ? { line, what, remedy } : undefined;
}

/** The text as it would have been typed, unless its indentation can be read in two ways. */
export function asMeant(pasted: string): { text: string; ambiguous: boolean } {
  if (!MAY_NEED_MENDING.test(pasted)) return { text: pasted, ambiguous: false };
  const visible = mend(pasted, withoutInvisibles).replace(TIGHT_FENCE, "$1");
  const indented = (/^ *[\t\u3000]/m.test(visible) ? WIDTHS : WIDTHS.slice(0, 1)).map((widths) => {
    const respace = (line: Line): string => withPlainSpaces(line, widths);
    // Twice, since one odd space can make the lines below it look like a text.
    return mend(mend(visible, respace), respace);
  });
  const readings = [...new Set(indented)].map((text) =>
    mend(withPlainColons(mend(text, withoutFence)), withStraightQuotes),
  );
  const sound = (readings.length > 1 ? readings : []).flatMap((text) => {
    const document = parseDocument(text, { schema: "failsafe", logLevel: "silent" });
    return document.errors.length === 0 ? { text, meaning: meaningOf(document) } : [];
  });
  return {
    text: sound[0]?.text ?? readings[0] ?? pasted,
    ambiguous: sound.some(({ meaning }) => !isDeepStrictEqual(meaning, sound[0]?.meaning)),
  };
}

function meaningOf(document: ReturnType<typeof parseDocument>): unknown {
  try {
    return document.toJS();
  } catch {
    // A bad alias, which the file's reader reports.
    return null;
  }
}

function withoutInvisibles({ text, scalars }: Line): string {
  return text.replace(ZERO_WIDTH, (found, at: number) =>
    scalarAt(scalars, at)?.plain === false ? found : "",
  );
}

function withPlainSpaces({ text, continues, scalars }: Line, { tab, wide }: (typeof WIDTHS)[number]): string {
  if (continues) return text;
  const opening = OPENING.exec(text)?.[0] ?? "";
  // What changed the spaces of a line's syntax changed those of its text too.
  const isMangled = /[^\S \t\u3000]/.test(opening);
  const rest = text
    .slice(opening.length)
    .replace(ODD_SPACE, (found, at: number) => {
      const scalar = scalarAt(scalars, opening.length + at);
      return (isMangled && found !== "\u3000") || (scalar?.plain && scalar.inFlow) ? " " : found;
    })
    .replace(LAST_SPACES, (found, at: number, whole: string) => {
      const inSentence = /^\p{Script=Han}\u3000+#/u.test(whole.slice(Math.max(0, at - 1)));
      const isText = inSentence || scalarAt(scalars, opening.length + at)?.plain === false;
      return isText ? found : found.replace(ODD_SPACE, " ");
    });
  const indent = (spaces: string): string => {
    let column = 0;
    for (const space of spaces)
      column += space === "\t" ? tab - (column % tab) : space === "\u3000" ? wide : 1;
    return " ".repeat(column);
  };
  return (text.trim() ? opening.replace(/^\s+/, indent) : opening).replace(ODD_SPACE, " ") + rest;
}

function withoutFence({ text, continues }: Line): string {
  return !continues && CODE_FENCE.test(text) ? "" : text;
}

function withPlainColons(yaml: string): string {
  if (!yaml.includes("：")) return yaml;
  const { errors, contents } = parseDocument(yaml, { schema: "failsafe", logLevel: "silent" });
  // In a file that is sound as it stands, a line such as `VPN：连不上时使用` is a sentence.
  const isSound = errors.length === 0 && isMap(contents);
  return mend(yaml, (line) => (isSound && SENTENCE.test(line.text) ? line.text : withPlainColon(line)));
}

function withPlainColon({ text, continues, next }: Line): string {
  const [found, before = "", key] = WIDE_COLON.exec(text) ?? [];
  if (!found || continues) return text;
  // An item such as `- ID：7` is text, unless the next line shows it to be a mapping.
  const isKey = !before.includes("-") || (next.search(/\S/) >= before.length && /[:：]/.test(next));
  return isKey ? `${before}${key}: ${text.slice(found.length)}` : text;
}

function withStraightQuotes({ text, scalars }: Line): string {
  let [mended, done] = [text, 0];
  for (const { start, plain, inFlow } of scalars) {
    const [found, double, single, flowEnd] = (plain && start >= done && CURLY.exec(text.slice(start))) || [];
    if (!found || (flowEnd && !inFlow)) continue;
    done = start + found.length;
    mended =
      mended.slice(0, start) + (double === undefined ? `'${single}'` : `"${double}"`) + text.slice(done);
  }
  return mended;
}

/** Changes each line, knowing where YAML's own lexer sees texts. */
function mend(yaml: string, change: (line: Line) => string): string {
  return linesOf(yaml).map(change).join("\n");
}
