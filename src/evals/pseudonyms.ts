import { literally } from "../text/pattern.ts";

/** One person, in every way that a text may refer to them. */
export interface Person {
  /** The whole name first. */
  names: string[];
  /** Such as `slack:U123`. */
  ids: string[];
}

const EMAIL = String.raw`[\w.%+'-]{1,64}[@＠][a-z\d-]{1,63}(?:\.[a-z\d-]{1,63})*\.[a-z]{2,24}`;
/** Slack leaves this in the text when it cannot tell whose id it is. */
const MENTION = String.raw`<@[UW][A-Z\d]+>`;
/** Chinese has no spaces, so only a letter of a script that has them makes a name part of a longer word. */
const LETTER = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]`;

/**
 * Replaces email addresses, names and ids, each with the same pseudonym every time. They are numbered as they are
 * met, so that the numbers say nothing of anyone who is not in the text.
 */
export function pseudonymsFor(people: readonly Person[]): (text: string) => string {
  const known = new Map<string, { kind: "Person" | "user"; who: string }>();
  const wholeNames = new Set<string>();
  for (const { names, ids } of people) {
    const [called, spelt] = [names.map(fold), ids.flatMap(spellingsOf).map(fold)];
    // A shared surname does not make two people one, but "Mei" alone is taken for "Mei Lin".
    const whole = [...spelt, ...called.slice(0, 1)];
    const same = [...whole, ...called.filter((form) => wholeNames.has(form))];
    const who = same.map((form) => known.get(form)?.who).find(Boolean) ?? whole[0];
    for (const form of whole) wholeNames.add(form);
    for (const [kind, forms] of [["Person", called] as const, ["user", spelt] as const])
      for (const form of forms)
        if (who && form.length > 1 && !known.has(form)) known.set(form, { kind, who });
  }
  const forms = [...known.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp([`(${EMAIL})`, `(${MENTION})`, ...forms.map(asWord)].join("|"), "giu");

  const [addresses, persons] = [numbering(), numbering()];
  return (text) =>
    text.replace(pattern, (found, email?: string, mention?: string) => {
      if (email)
        return `${/^'*/.exec(email)?.[0]}email${addresses(fold(email).replace(/^'+/, ""))}@example.com`;
      const form = fold(mention ? found.slice(2, -1) : found);
      const { kind, who } = known.get(form) ?? { kind: "user", who: form };
      return `${kind}${persons(who)}`;
    });
}

/** A display name, and the parts of it by which colleagues call someone. */
export function partsOf(name: string): string[] {
  const words = name.replace(/[(（].*/s, "").match(/[\p{L}\p{M}]{2,}/gu) ?? [];
  const givenNames = words
    .filter((word) => /^\p{Script=Han}{3,4}$/u.test(word))
    .map((word) => word.slice(-2));
  return [name, name.replace(/[(（].*/s, ""), ...words, ...givenNames];
}

/** Without its channel, a short number is more likely an amount. */
function spellingsOf(id: string): string[] {
  const bare = id.slice(id.indexOf(":") + 1);
  return /^\d{1,4}$/.test(bare) ? [id] : [id, bare];
}

function asWord(form: string): string {
  const literal = literally(form).replaceAll(" ", String.raw`\s+`);
  const starts = new RegExp(`^${LETTER}`, "u").test(form) ? `(?<!${LETTER})` : "";
  const ends = new RegExp(`${LETTER}$`, "u").test(form) ? `(?!${LETTER})` : "";
  return `${starts}${literal}${ends}`;
}

function fold(text: string): string {
  // The dotted capital I is left, since its lower case is two characters that no longer match it.
  return text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[^İ]+/g, (part) => part.toLowerCase());
}

function numbering(): (key: string) => number {
  const seen: string[] = [];
  return (key) => seen.indexOf(key) + 1 || seen.push(key);
}
