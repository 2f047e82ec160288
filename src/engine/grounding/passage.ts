import Big from "big.js";
import { LRUCache } from "lru-cache";
import type { Value } from "../../store/records/grounding.ts";
import { figuresIn, readingsOf } from "./figures.ts";
import { DIGIT_GROUPS, evenly } from "./shapes.ts";

export type Sought = Pick<Value, "kind" | "text" | "cents">;

/** What people put before a number that they give without its prefix, as in "order 1001". */
const NUMBER_LABEL = "(?:#|\\b(?:order|ticket|issue|invoice|no\\.?|number|id)|单|号|号[是为]) ?:? ?";
const ID_ENDS = "(?![a-z\\d•]|[-_][a-z\\d]|\\.\\d)";

const patterns = new LRUCache<string, RegExp>({ max: 1_000 });

/** A text in which values are looked for, however they are spelt. */
export class Passage {
  #text: string | undefined;
  #figures: Set<string> | undefined;

  constructor(private readonly written: string) {}

  get text(): string {
    this.#text ??= evenly(this.written).toLowerCase();
    return this.#text;
  }

  get figures(): ReadonlySet<string> {
    this.#figures ??= figuresIn(this.text);
    return this.#figures;
  }

  has({ kind, text, cents }: Sought): boolean {
    if (kind !== "amount") return patternFor(evenly(text).toLowerCase(), kind).test(this.text);
    // A tool reads 1.200 as a program does.
    const readings = readingsOf(text).slice(0, 1);
    const inUnits = cents ? readings.map((each) => new Big(each).div(100).toFixed()) : [];
    return [...readings, ...inUnits].some((each) => this.figures.has(each));
  }
}

function patternFor(text: string, kind: Value["kind"]): RegExp {
  const key = `${kind} ${text}`;
  const pattern = patterns.get(key) ?? new RegExp(sourceFor(text, kind));
  patterns.set(key, pattern);
  return pattern;
}

function sourceFor(text: string, kind: Value["kind"]): string {
  if (/^https?:\/\//.test(text)) {
    const bare = escaped(text.replace(/^https?:\/\/(?:www\.)?|\/$/g, ""));
    return `(?<![\\w.@-])(?:www\\.)?${bare}/?(?![\\w/%@-]|[.=][a-z\\d])`;
  }
  if (text.includes("@")) return `(?<![a-z\\d][._+-]?)${escaped(text)}(?![a-z\\d]|[.-][a-z\\d])`;
  return DIGIT_GROUPS.test(text) ? digitsSource(text, kind) : idSource(text.replace(/^#/, ""));
}

/** However its digits are grouped. A phone number may have gained or lost its country's code. */
function digitsSource(text: string, kind: Value["kind"]): string {
  const digits = text.replace(/\D/g, "");
  const spread = (some: string): string => [...some].join("[ ().-]{0,2}");
  const national = text.startsWith("+")
    ? [1, 2, 3].map((code) => `(?<!\\+\\d{1,3}[ (-]{0,2})0?${spread(digits.slice(code))}`)
    : [`\\+\\d{1,3}[ (-]{0,2}${spread(digits.replace(/^0/, ""))}`];
  const spellings = [spread(digits), ...(kind === "address" && digits.length > 8 ? national : [])];
  return `(?<![a-z\\d•]|[a-z][-_])(?:${spellings.join("|")})${ID_ENDS}`;
}

/** `ORD-1001` may be `ord1001`, `ORD 1001` or "order 1001", but is no part of a longer id. */
function idSource(text: string): string {
  if (/^\d+$/.test(text)) return `(?<![a-z\\d•]|[a-z\\d][-_]|\\d\\.)${text}${ID_ENDS}`;
  const [, prefix, number] = /^([a-z][\w./-]*[-_:#]|[a-z]+)(\d+)$/.exec(text) ?? [];
  // An IBAN is written in fours.
  const spelt = /^[a-z]{2}\d\d(?: ?[a-z\d]){11,30}$/.test(text)
    ? [...text.replaceAll(" ", "")].join(" ?")
    : escaped(text).replace(/(?<=[a-z])[-_]?(?=\d+$)/, "[-_ ]?");
  return `(?:(?<![a-z\\d•])${spelt}${prefix ? `|${NUMBER_LABEL}${number}` : ""})${ID_ENDS}`;
}

function escaped(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
