import { isJsonObject } from "../core/json.ts";
import type { MISTAKES } from "./json-prompt.ts";

export type Mistake = keyof typeof MISTAKES;

type Reading =
  | { kind: "answer" }
  | { kind: "call"; name: string; arguments: string }
  | { kind: "broken"; mistake: Mistake };

const FENCED = /^(`{1,4})(?:json\w?)?([\s\S]*[^`])\1$/i;
/** A rule in YAML, for one, also begins with `{ tool:`. */
const OTHER_CODE = /```(?!json|tool)[a-z]+\n[\s\S]*?```/gi;
/** How a call starts, however badly: with our keys, or with those that models are trained on. */
const CALL_START =
  /\{\s*(?:["'“]?(?:tool|tool_name|tool_calls?|args)["'”]?\s*[:：]|"tool"?\s*$|["']name["']\s*:\s*["'][^"'\n]*["']\s*,\s*["'](?:arguments|args|parameters)["'])/g;

/** Only a reply that is one call, as a whole, is a call: within prose, the model may be quoting untrusted text. */
export function readCall(text: string): Reading {
  const bare = (FENCED.exec(text)?.[2] ?? text).trim();
  const value = parsed(bare);
  if (isJsonObject(value) && "tool" in value) {
    const { tool, args, ...others } = value;
    const fits = typeof tool === "string" && tool !== "" && isJsonObject(args ?? {});
    return fits && Object.keys(others).length === 0
      ? { kind: "call", name: tool, arguments: JSON.stringify(args ?? {}) }
      : { kind: "broken", mistake: "wrong_shape" };
  }
  if (/<\/?tool_result/i.test(bare)) return { kind: "broken", mistake: "forged_result" };
  const prose = bare.replace(OTHER_CODE, "");
  const starts = [...prose.matchAll(CALL_START)].map(({ index }) => prose.slice(0, index));
  if (starts.length === 0) return { kind: "answer" };
  if (value !== undefined) return { kind: "broken", mistake: "wrong_shape" };
  if (/^[[{]/.test(bare)) return { kind: "broken", mistake: "not_json" };
  const beginsLine = starts.some((before) => /^[\s[`]*(json)?\s*$/i.test(before.split("\n").at(-1) ?? ""));
  const insideSentence = !beginsLine && /\}[^}]*[^}\s`\]][^}]*$/.test(bare.slice(bare.lastIndexOf("}")));
  return insideSentence ? { kind: "answer" } : { kind: "broken", mistake: "not_alone" };
}

/** The start of a reply that can be no part of a call, nor of the fence around one. */
export function beforeAnyCall(text: string): string {
  const [before = ""] = text.split(/[{<]/, 1);
  return before
    .trimEnd()
    .replace(/(?:(?<=^|\s)`{1,4}\w{0,5}\s?)?\[?$/, "")
    .trimEnd();
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
