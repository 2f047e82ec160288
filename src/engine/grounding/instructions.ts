import { LINK } from "./shapes.ts";

const EXAMPLE_SECTION = /^#{1,6} .{0,80}(?:example|sample|示例|例子|举例)/i;
/** From the words that announce an example to the end of their sentence. */
const EXAMPLE =
  /(?:(?<![\w@./-]|(?:would|'d) )(?:examples?|for instance|such as|as in|like|say,)(?![\w@-]|\.\w)|例如|比如|譬如|示例|形如|[(（，,]如(?!果))[\s\S]*?(?:[.!?](?=\s+[A-Z]|\s*$)|[。！？]|$)/g;
/** An example of what people say is quoted, as in "refund ORD-1001". A value by itself in quotes is not one. */
const QUOTED_WORDS = /"[^"\n]{0,200}"|“[^”\n]{0,200}”/g;
const LIST_ITEM = /^[ \t]{0,12}(?:\d{1,3}[.)]|[-*|]) /m;
const PERIOD = /(?<!\d)\d{1,9} ?(?:%|(?:minute|hour|day|week|month|year)s?\b|分钟|小时|天|周|个月)/g;

/** What an operator's instructions state, without their examples. A model that copies an example has made the value up. */
export function withoutExamples(instructions: string): string {
  return instructions
    .split(/^(?=#{1,6} )/m)
    .filter((section) => !EXAMPLE_SECTION.test(section))
    .flatMap((section) => section.replace(/(?<=:)\n\n/g, " ").split(/\n\n/))
    .flatMap((paragraph) => (announcesList(paragraph) ? [] : paragraph.split(LIST_ITEM)))
    .map((item) =>
      item
        .replace(/\b(?:For (?=example|instance)|Example)/g, (words) => words.toLowerCase())
        .replace(/\be\.g\./gi, "such as")
        .replace(EXAMPLE, " ")
        .replace(QUOTED_WORDS, (quoted) =>
          /^.[^\s,:]+ \S|\p{sc=Han}/u.test(quoted) ? linksIn(quoted) : quoted,
        )
        .replace(PERIOD, " "),
    )
    .join("\n");
}

/** A quoted phrase with a link is rather something to write, such as a credit. */
function linksIn(text: string): string {
  return ` ${(text.match(LINK) ?? []).join(" ")} `;
}

function announcesList(paragraph: string): boolean {
  return /^(?:for )?examples?:|^(?:例如|示例)[:：]/i.test(paragraph);
}
