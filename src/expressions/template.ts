import { asText, isJsonObject, type Json } from "../json/json.ts";
import { type Expression, expressionsOver } from "./expression.ts";

/** What a workflow's expressions can see. */
export interface Scope {
  input: Readonly<Record<string, string>>;
  /** The result of each earlier step that has an id. */
  steps: Record<string, Json>;
  user: { id: string; name: string; email: string };
  language: string;
  now: Date;
  /** The skill's tools that are there. */
  tools?: readonly string[];
  /** Only inside a loop. */
  item?: Json;
}

/** CEL between `{{` and `}}`, which is its group. */
export const PLACEHOLDER = /\{\{(.*?)\}\}/gs;
/** Needs no CEL, so it may be absent, and its name need not be ASCII. */
export const JUST_AN_INPUT = /^\s*input\.([\p{L}\p{N}_]+)\s*$/u;

const VARIABLES = {
  input: "map<string, string>",
  steps: "map",
  user: { id: "string", name: "string", email: "string" },
  language: "string",
  now: "google.protobuf.Timestamp",
  tools: "list<string>",
};
const overScope = expressionsOver(VARIABLES);
const overLoop = expressionsOver({ ...VARIABLES, item: "dyn" });
const compiled = new Map<string, Expression>();

/** @throws an `Error` that says what is wrong with it. */
export function compile(source: string, type: string | undefined, inLoop: boolean): Expression {
  const key = `${inLoop} ${type} ${source}`;
  const expression = compiled.get(key) ?? (inLoop ? overLoop : overScope).compile(source.trim(), type);
  compiled.set(key, expression);
  return expression;
}

/** Fills in once, so that no value is ever read as a template. A value that is one expression keeps its type. */
export function fillValue(value: Json | undefined, scope: Scope): Json | undefined {
  if (typeof value === "string") {
    const [first] = value.matchAll(PLACEHOLDER);
    return first?.[0] === value ? evaluate(first[1] ?? "", scope) : fillText(value, scope, asText);
  }
  if (Array.isArray(value))
    return value.map((item) => fillValue(item, scope)).filter((item) => item !== undefined);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, fillValue(item, scope)]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

/** `show` is told whether the value has a line to itself. */
export function fillText(
  template: string,
  scope: Scope,
  show: (value: Json, ownsLine: boolean) => string,
): string {
  return template.replace(PLACEHOLDER, (whole, source: string, at: number) => {
    const before = template.slice(0, at);
    const after = template.slice(at + whole.length);
    return show(evaluate(source, scope) ?? "", /(^|\n) *$/.test(before) && /^ *(\n|$)/.test(after));
  });
}

export function evaluate(source: string, scope: Scope): Json | undefined {
  const name = JUST_AN_INPUT.exec(source)?.[1];
  if (name !== undefined) return Object.hasOwn(scope.input, name) ? scope.input[name] : undefined;
  return compile(source, undefined, "item" in scope).evaluateAsJson(scope);
}

export function holds(condition: string, scope: Scope): boolean {
  const value = compile(condition, "bool", "item" in scope).evaluate(scope);
  if (typeof value !== "boolean") throw new Error(`"${condition}" gave neither true nor false`);
  return value;
}
