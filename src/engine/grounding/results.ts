import { isJsonObject, type Json, type JsonObject, objectOf } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import { plainText } from "../../parts/for-model.ts";
import type { Call } from "../../store/records/run.ts";
import type { ToolOutput } from "../../tools/tool.ts";
import { Passage, type Sought } from "./passage.ts";
import { inWords } from "./values.ts";

export type Source = Pick<Passage, "has">;

const NOTHING_FOUND =
  /^\W{0,9}(?:no|0|error|sorry)\b|\b(?:not found|no such|no (?:results?|match)|does(?: not|n't) exist|(?:could ?n[o']t|cannot|can't|unable to) find|unknown|invalid|nothing)|没有|未找到|找不到|不存在|无效|查无/;
/** Only the beginning of a text says whether it found anything. */
const VERDICT_CHARS = 160;
const ECHO_NAME = /(?:^| )(?:q|query|search|keywords?|terms?|filters?|args|arguments|params|input|request)$/;
/** A record says at least so much that its call did not. */
const FEWEST_NEW_FIELDS = 2;

/** A successful result. What the model itself sent counts only where a read came back with its record. */
export function resultOf(call: Call, output: ToolOutput, attached = ""): Source {
  const { plan } = call;
  const told = new Passage([output.text, plainText(output.parts ?? []), attached].join("\n"));
  const args = writtenArgs(call);
  const sent = new Passage(wordsOf(args));
  const mayConfirm = plan?.effect === "read" && !plan.usesContent;
  const confirms = (value: Sought): boolean => {
    const data = output.data ?? parseOutside(output.text);
    if (typeof data === "object") return hasRecord(data, value, args, sent);
    const hasNews = [...told.figures].some((figure) => figure !== "0" && !sent.figures.has(figure));
    return value.kind !== "amount" && hasNews && !NOTHING_FOUND.test(told.text.slice(0, VERDICT_CHARS));
  };
  return { has: (value) => told.has(value) && (!sent.has(value) || (mayConfirm && confirms(value))) };
}

export function writtenArgs({ request }: Call): JsonObject {
  return objectOf(parseOutside(request.arguments));
}

/** Its keys and values, one to a line. */
export function wordsOf(data: Json | undefined): string {
  if (Array.isArray(data)) return data.map(wordsOf).join("\n");
  if (!isJsonObject(data)) return `${data ?? ""}`;
  return Object.entries(data)
    .map(([key, value]) => `${key}: ${wordsOf(value)}`)
    .join("\n");
}

function hasRecord(data: Json | undefined, value: Sought, args: JsonObject, sent: Passage): boolean {
  if (Array.isArray(data)) return data.some((item) => hasRecord(item, value, args, sent));
  if (!isJsonObject(data) || saysNo(data)) return false;
  const fields = Object.entries(data).filter(([name]) => !ECHO_NAME.test(inWords(name)));
  const holds = ([name, field]: (typeof fields)[number]): boolean =>
    !isJsonObject(field) &&
    !Array.isArray(field) &&
    !(value.kind === "amount" && name in args) &&
    `${field}`.length <= value.text.length + 8 &&
    new Passage(`${field}`).has(value);
  const isNew = ([, field]: (typeof fields)[number]): boolean => {
    const words = field === true ? "" : wordsOf(field || "").toLowerCase();
    return words !== "" && !sent.text.includes(words);
  };
  if (fields.some(holds) && fields.filter(isNew).length >= FEWEST_NEW_FIELDS) return true;
  return fields.some(([, field]) => hasRecord(field, value, args, sent));
}

function saysNo({ error, found, exists, ok, success, status, message }: JsonObject): boolean {
  const words = [status, message].map((each) => (typeof each === "string" ? inWords(each) : ""));
  return (
    Boolean(error) ||
    [found, exists, ok, success].includes(false) ||
    words.some((each) => NOTHING_FOUND.test(each))
  );
}
