const ENGLISH =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";

const WORTH = new Map<string, number>([
  ...ENGLISH.split(" ").map((word, at): [string, number] => [word, at]),
  ...TENS.split(" ").map((word, at): [string, number] => [word, 20 + 10 * at]),
  ...[..."零一二三四五六七八九", ..."〇壹贰叁肆伍陆柒捌玖"].map((sign, at): [string, number] => [
    sign,
    at % 10,
  ]),
  ["两", 2],
]);
const SCALES = new Map(
  Object.entries({
    ...{ 十: 10, 拾: 10, 百: 100, 佰: 100, 千: 1e3, 仟: 1e3, 万: 1e4, 亿: 1e8 },
    ...{ hundred: 100, thousand: 1e3, million: 1e6 },
  }),
);

const WORD = `(?:${ENGLISH} ${TENS} hundred thousand million)\\b`.replaceAll(" ", "|");
const IN_ENGLISH = new RegExp(`\\b${WORD}(?:(?: and |[ -])${WORD}){0,12}`, "g");
const DIGIT = "[零一二三四五六七八九〇壹贰叁肆伍陆柒捌玖两]";
const IN_CHINESE = new RegExp(
  `(?<![\\d.])((?:${DIGIT}|[十拾百佰千仟万亿]){1,20})(?:点(${DIGIT}{1,4})|([块元圆])(?:(${DIGIT})[毛角]?(${DIGIT})?)?)?`,
  "g",
);

/** The numbers that a lower-case text spells out, such as "two hundred" and 五十. */
export function spelledIn(text: string): number[] {
  const english = (text.match(IN_ENGLISH) ?? [])
    // By itself it is mostly a pronoun.
    .filter((words) => words !== "one")
    .map((words) => sumOf(words.split(/ and |[ -]/), 1e3));
  const chinese = [...text.matchAll(IN_CHINESE)].flatMap(
    ([, whole = "", decimals, unit, jiao = "", fen = ""]) => {
      // As in 一下 and 十分.
      if (whole.length === 1 && !decimals && !unit) return [];
      const signs = [...whole];
      // 两千五 is 2,500.
      const scale = WORTH.has(signs.at(-1) ?? "") && SCALES.get(signs.at(-2) ?? "");
      const last = scale ? (WORTH.get(signs.pop() ?? "") ?? 0) * (scale / 10) : 0;
      const fraction = [...(decimals ?? jiao + fen)].map((sign) => WORTH.get(sign)).join("");
      const sum = sumOf(signs, 1e4) + last;
      return [sum, Number(`${sum}.${fraction}`)].slice(decimals ? 1 : 0);
    },
  );
  return [...english, ...chinese];
}

/** A scale from `large` up multiplies all that has gathered before it. */
function sumOf(words: readonly string[], large: number): number {
  let [total, section, digits] = [0, 0, 0];
  for (const word of words) {
    const scale = SCALES.get(word);
    if (!scale) digits += WORTH.get(word) ?? 0;
    else if (scale < large) [section, digits] = [section + (digits || 1) * scale, 0];
    else [total, section, digits] = [total + (section + digits || 1) * scale, 0, 0];
  }
  return total + section + digits;
}
