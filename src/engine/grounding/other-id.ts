import type { Value } from "../../store/records/grounding.ts";
import { Passage } from "./passage.ts";
import { evenly } from "./shapes.ts";
import { inWords } from "./values.ts";

/** With these, the id in a message leads to others, and is not itself what is to change. */
const POINTS_ELSEWHERE =
  /\b(?:except|apart from|but not|others|other than|all|every|duplicates|related|similar|linked|parent|children|sub-?tasks?)\b|除了|以外|之外|其他|其它|其余|所有|相关|类似|子任务|父/i;

/** The ids of this one's shape that a message names, as it spells them. */
export function namedInstead(message: string, { text, path }: Value): string[] {
  const shape = shapeOf(text, inWords(path).split(" "));
  if (!shape || POINTS_ELSEWHERE.test(message)) return [];
  const pattern = new RegExp(`(?<![a-z\\d•]|[a-z\\d][-_])${shape}(?![a-z\\d]|[-_.]\\d)`, "gi");
  const named = new Set(evenly(message).match(pattern));
  return [...named].filter((other) => !new Passage(other).has({ kind: "id", text }));
}

function shapeOf(id: string, nameWords: readonly string[]): string | undefined {
  const [, prefix = "", mark = "", digits = ""] = /^([a-z][a-z\d-]*?)?([-_#]?)(\d+)$/i.exec(id) ?? [];
  if (!digits) return undefined;
  if (mark) return `${prefix}${mark}\\d{1,20}`;
  if (prefix || digits.length >= 8) return `${prefix}\\d{${digits.length}}`;
  // A short number could be anything, unless the message calls it what the argument does.
  const things = nameWords.filter((word) => /^[a-z]+$/.test(word) && !["id", "no", "number"].includes(word));
  const chinese = { order: "订单号?", ticket: "工单号?" } as Partial<Record<string, string>>;
  const labels = things.flatMap((word) => [word, ...(Object.hasOwn(chinese, word) ? [chinese[word]] : [])]);
  if (things.some((word) => ["ticket", "issue", "order"].includes(word))) labels.push("#");
  return labels.length > 0 ? `(?<=(?:${labels.join("|")}) ?)\\d{1,7}` : undefined;
}
