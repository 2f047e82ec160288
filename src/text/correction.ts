const CORRECTS = [
  /^(?:no|nope|wait|sorry|oops)\s*[,.!:—-]|^actually\b|\binstead\b|\bi meant\b|\bshould (?:be|have been)\b/,
  /\bmake (?:it|that)\b|\bchange (?:it|that) to\b|, not \p{Sc}?\d/u,
  /改成|改为|不对|错了|不是.{1,30}是/,
];
const ADDS = /\b(?:also|too|another|as well|both|in addition|second)\b|^and\b|[也再另]|还有|还要/;

/** Whether typed words plainly correct an earlier request, and do not add to it. */
export function isCorrection(text: string): boolean {
  const words = text.normalize("NFKC").trim().toLowerCase();
  return CORRECTS.some((pattern) => pattern.test(words)) && !ADDS.test(words);
}
