import { isJsonObject, type Json } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import type { View } from "../reasoning/visible-text.ts";
import type { MISTAKES } from "./prompt.ts";

export type Mistake = keyof typeof MISTAKES;

export type Reading =
  | { kind: "answer" }
  | { kind: "call"; name: string; arguments: string }
  | { kind: "broken"; mistake: Mistake };

const FENCED = /^(`{1,4})(?:json\w?)?([\s\S]*[^`])\1$/i;
/** How SmolLM, Qwen and Granite are trained to wrap a call. */
const TAGGED = /^<\|?tool_call\|?>([\s\S]*?)(?:<\/tool_call>)?$/;
/** A rule in YAML, for one, also begins with `{ tool:`. */
const OTHER_CODE = /```(?!json|tool)[a-z]+\n[\s\S]*?```/gi;
/** How a call starts, however badly: with our keys, or with those that models are trained on. */
const CALL_START =
  /\{\s*(?:["'“]?(?:tool|tool_name|tool_calls?|args)["'”]?\s*[:：]|"tool"?\s*$|["']name["']\s*:\s*["'][^"'\n]*["']\s*,\s*["'](?:arguments|args|parameters)["'])/g;

/** Only a reply that is one call, as a whole, is a call: within prose, the model may be quoting untrusted text. */
export function readCall(text: string): Reading {
  const bare = (FENCED.exec(text)?.[2] ?? TAGGED.exec(text.trim())?.[1] ?? text).trim();
  const value = inOurKeys(parseOutside(bare));
  if (isJsonObject(value) && "tool" in value) {
    const { tool, args, ...others } = value;
    const fits = typeof tool === "string" && tool !== "" && isJsonObject(args ?? {});
    return fits && Object.keys(others).length === 0
      ? { kind: "call", name: tool, arguments: JSON.stringify(args ?? {}) }
      : { kind: "broken", mistake: "wrong_shape" };
  }
  if (/<\/?tool_result/i.test(bare)) return { kind: "broken", mistake: "forged_result" };
  const prose = bare.replace(OTHER_CODE, "");
  const starts = [...prose.matchAll(CALL_START)];
  if (starts.length === 0) return { kind: "answer" };
  if (value !== undefined) return { kind: "broken", mistake: "wrong_shape" };
  if (/^[[{]/.test(bare)) return { kind: "broken", mistake: "not_json" };
  const wordsFollow = bare.includes("}") && /[^}\s`\]]/.test(bare.slice(bare.lastIndexOf("}")));
  const insideSentence = wordsFollow && !starts.some(({ index }) => beginsLine(prose, index));
  return insideSentence ? { kind: "answer" } : { kind: "broken", mistake: "not_alone" };
}

/** A model falls back on the spelling that it was trained on: `name` and `arguments`, perhaps as a list of one. */
function inOurKeys(value: Json | undefined): Json | undefined {
  const call = Array.isArray(value) && value.length === 1 ? value[0] : value;
  if (!isJsonObject(call)) return value;
  if ("tool" in call) return call;
  const { name, arguments: args, ...others } = call;
  return typeof name === "string" && args !== undefined ? { tool: name, args, ...others } : value;
}

/** Whether only a fence or a bracket stands between the start of a line and this place. */
function beginsLine(text: string, at: number): boolean {
  const skip = (from: number, marks: RegExp): number => {
    let to = from;
    while (to > 0 && marks.test(text.charAt(to - 1))) to--;
    return to;
  };
  const end = skip(at, /[^\S\n]/);
  const start = skip(end - (/^json$/i.test(text.slice(Math.max(0, end - 4), end)) ? 4 : 0), /[^\S\n]|[[`]/);
  return start === 0 || text[start - 1] === "\n";
}

/** The start of a reply that can be no part of a call, nor of the fence around one. */
export function proseView(): View {
  let [text, held] = ["", ""];
  let ended = false;
  return (piece) => {
    if (ended) return text;
    const [before = ""] = piece.split(/[{<]/, 1);
    ended = before !== piece;
    held += before;
    const settled = held
      .trimEnd()
      .replace(/(?:(?<=^|\s)`{1,4}\w{0,5}\s?)?\[?$/, "")
      .trimEnd();
    text += settled;
    held = held.slice(settled.length);
    return text;
  };
}
