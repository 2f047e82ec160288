import { fold } from "./fold.ts";

// What typed words mean for a request that still waits, as far as code can tell without a model.

const NEVER_MIND = [
  /^(?:(?:oh|ok|okay|no|actually|sorry) )*(?:never ?mind|nvm|cancel|forget|forget about|scratch)(?: (?:it|that|this))?(?: (?:then|please|thanks))*$/,
  /^(?:(?:那|还是|先)*(?:算了|不用了|不要了|取消|撤回)[吧啦]? ?)+(?:谢谢)?$/,
];
const LONGEST_NEVER_MIND = 40;

const INTERJECTIONS =
  /^(?:(?:no|nope|wait|sorry|oops|oh|ok|actually|please)\b|不对|错了|抱歉|还是|[那请\s,.!:。—-])*/;
const CORRECTS = [
  /\b(?:make (?:it|that)|change (?:it|that) to|(?:it|that) should (?:be|have been)) \p{Sc}?\d|\bi meant\b/u,
  /\b(?:it|that)(?: is| was|['’]s) (?:the )?wrong\b|\p{Sc}?\d[\d,.]{0,20}, not \p{Sc}?\d/u,
  /(?:金额|数量)?改[成为] ?\p{Sc}?\d|不是 ?\p{Sc}?\d.{0,20}是|应该是 ?\p{Sc}?\d|(?:金额|数量)(?:不对|错了)/u,
];
const HINTS = [
  /^(?:no|nope|wait|sorry|oops)\s*[,.!:—-]|\b(?:actually|instead|wrong)\b|\bshould (?:be|have been)\b/,
  /\b(?:make|change) (?:it|that)\b|, not \p{Sc}?\d/u,
  /改成|改为|应该是|不对|错了|不是.{1,30}是/,
];
const ADDS = [
  /\b(?:also|another|as well|both|in addition|on top|besides|plus|second)\b|^and\b|[也再另]|还有|还要/,
  /\btoo\b(?! (?:much|many|few|little|high|low|big|large|small|early|late|soon)\b)/,
];

const BARE_VALUE =
  /^(?:\p{Script=Han}{1,4}|[^\s\p{Script=Han}]{1,30}|[\p{Sc}(（+-]?\s?\p{Nd}.{0,15}|\S+ ?[=＝].*)$/su;
const TO_SOMEONE = [
  /(?<![\w.+-])@/,
  /^\p{L}{2,20}, .*\b(?:you|your|let me|let us)\b/isu,
  /^\p{Script=Han}{2,4}[,，].*[你您]/su,
];

const AROUND_A_PICK =
  /^(?:(?:ok|okay|yes|please|use|take|the|option|number|choice)[\s,]+|#|请|就|选项|选|用)+|(?:[\s,，]+(?:one|option|please|thanks)|那个|吧|谢谢|[.!。！])+$/giu;
const LONGEST_PICK = 240;
const ORDINALS = ["first 一", "second 二", "third 三", "fourth 四", "fifth 五"].map((pair) =>
  pair.split(" "),
);

/** How surely words correct an earlier request. Code acts by itself only on `surely`. */
export type Correcting = "surely" | "perhaps" | "no";

/** Whether a message calls something off and says nothing else. "Never mind the lamp" says more. */
export function isNeverMind(text: string): boolean {
  if (text.length > LONGEST_NEVER_MIND || /[?？/]/.test(text)) return false;
  return fitsAny(NEVER_MIND, fold(text));
}

/**
 * A correction is sure only if it opens the message, since a new request may use the same words further on, or if
 * it names one of the `figures` that would change, as "80 not 100" does in any language.
 */
export function corrects(text: string, figures: readonly number[] = []): Correcting {
  const words = text.normalize("NFKC").trim().toLowerCase();
  const opening = words.replace(INTERJECTIONS, "");
  const adds = fitsAny(ADDS, words);
  const named = words.match(/\d+(?:,\d{3})*(?:\.\d+)?/g)?.map((each) => Number(each.replaceAll(",", "")));
  if (!adds && named?.some((figure) => figures.includes(figure))) return "surely";
  if (!adds && CORRECTS.some((pattern) => opening.search(pattern) === 0)) return "surely";
  return fitsAny(CORRECTS, words) || (!adds && fitsAny(HINTS, words)) ? "perhaps" : "no";
}

export function isQuestion(text: string): boolean {
  return /[?？]$/.test(text.trim());
}

/** A word, or a few that begin with a figure or name a field. Anything longer may be a new request. */
export function isBareValue(text: string): boolean {
  return BARE_VALUE.test(text.trim()) && !isQuestion(text);
}

/** A choice without the words around it: "Globex please" gives `Globex`, and "the second one" gives `(2)`. */
export function pickIn(text: string): string {
  if (text.length > LONGEST_PICK) return text;
  const pick = text.replace(AROUND_A_PICK, "").trim();
  const counted = /^第(.+?)[个项]?$/.exec(pick)?.[1] ?? /^(\d+)(?:st|nd|rd|th)$/.exec(pick)?.[1];
  const place =
    ORDINALS.findIndex(([word, numeral]) => word === pick.toLowerCase() || numeral === counted) + 1;
  return place || counted ? `(${place || counted})` : pick || text;
}

/** Whether it mentions someone, or speaks to them by name. */
export function isToSomeone(text: string): boolean {
  return fitsAny(TO_SOMEONE, text.trim());
}

function fitsAny(patterns: readonly RegExp[], words: string): boolean {
  return patterns.some((pattern) => pattern.test(words));
}
