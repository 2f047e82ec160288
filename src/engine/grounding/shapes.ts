// What ids and addresses look like. Every repetition is bounded, so a search takes time in proportion to its text.

export const EMAIL = /(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,8}/gi;

/** It takes any closing punctuation along, which `withoutClosing` takes off. */
export const LINK = /\bhttps?:\/\/[\w\-.~:/?#@!$&*+,;=%]{1,2000}/gi;

/** Digits, perhaps in groups, as in a phone or account number. */
export const DIGIT_GROUPS = /^\+?\(?\d(?:[ ().-]{0,2}\d){6,33}$/;

/** A date or a time of day, anywhere in a text. */
export const MOMENT =
  /(?<!\d)(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?(?!\d)|\d\d?[-/.]\d\d?[-/.]\d{4}(?!\d)|\d{4}年|\d\d?月(?:\d\d?[日号])?|\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?!\d))/g;

const STANDARD =
  /^(?:UTF|ISO|IEC|IEEE|RFC|SHA|AES|RSA|TLS|GPT|COVID|GMT|UTC|CC|GPL|AGPL|LGPL|BSD|FY|[QH]\d)-/;

const IDS = [
  /^[A-Z][A-Z\d]{0,9}(?:-[A-Z]{1,10})?(?:-\d{1,20}){1,3}$/,
  /^[a-z]{1,10}-\d{3,20}$/i,
  /^[a-z]{1,5}\d{5,30}$/i,
  /^[\w./-]{0,100}#\d{1,12}$/,
  /^\d{8,40}$/,
  /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
  /^[a-z]{2,8}_(?=[a-z]{0,40}\d)(?=\d{0,40}[a-z])[a-z\d]{10,40}$/i,
  // A chat platform's, such as U04AB12CD.
  /^[A-Z]\d(?=[A-Z]*\d)[A-Z\d]{7,18}$/,
  // An IBAN.
  /^[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}$/,
];

/** Whether it could hardly be anything but an id, whatever its argument is called. */
export function looksLikeId(text: string): boolean {
  return IDS.some((shape) => shape.test(text)) && !STANDARD.test(text);
}

export function withoutClosing(link: string): string {
  let end = link.length;
  while (".,;:!?*_~".includes(link[end - 1] ?? " ")) end--;
  return link.slice(0, end);
}

/** One spelling for width, dashes, and the escapes of JSON, Markdown and HTML. Letter case stays. */
export function evenly(text: string): string {
  return text
    .replace(/\\(?:u([\da-f]{4})|([nrt])|([^\w\s]|_))/gi, (_, code?: string, space?: string, sign = "") =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : space ? "\n" : sign,
    )
    .replaceAll("&amp;", "&")
    .replaceAll("，", "， ")
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[\u2010-\u2013\u2212]/g, "-")
    .replaceAll("’", "'");
}
