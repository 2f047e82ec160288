import { z } from "zod";
import { copyJson, ExactNumber, isJsonObject, type Json, type JsonObject, numberFrom } from "../core/json.ts";

// JSON has one kind of number, and zod two. These pass between them without losing a digit.

type Path = readonly PropertyKey[];
export type Problem = Pick<z.core.$ZodIssue, "path" | "message">;

type Parsed<T> = { data: T } | { problems: Problem[] };

const TOO_LONG =
  "this tool would round a number with so many digits. Never shorten an id: say that the tool cannot take it. Its author can use z.bigint()";

export function schemaOf(input: z.ZodObject): JsonObject {
  return z.toJSONSchema(input, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "bigint") jsonSchema.type = "integer";
    },
  }) as JsonObject;
}

/** A `z.bigint()` field takes any JSON integer. A field that would round its number refuses it. */
export async function parseInput<Input extends z.ZodObject>(
  input: Input,
  args: Json,
): Promise<Parsed<z.output<Input>>> {
  const given = copyJson(args);
  let parsed = await input.safeParseAsync(given);
  const wanted = leavesOf(parsed.error?.issues ?? []).filter((issue) => expects(issue, "bigint"));
  if (wanted.filter(({ path }) => makeBigint(given, path)).length > 0)
    parsed = await input.safeParseAsync(given);

  if (parsed.success) {
    const rounded = exactPathsIn(args).filter((path) => typeof valueAt(parsed.data, path) === "number");
    return rounded.length > 0 ? { problems: rounded.map(tooLong) } : { data: parsed.data };
  }
  const problems = parsed.error.issues.map((issue) => {
    if (!(valueAt(args, issue.path) instanceof ExactNumber)) return issue;
    const takes = (type: string): boolean => leavesOf([issue]).some((leaf) => expects(leaf, type));
    if (takes("string")) return { path: issue.path, message: "put these digits in quotes" };
    return takes("number") ? tooLong(issue.path) : issue;
  });
  return { problems };
}

/** Parsed arguments as JSON. A bigint is a number, unless `given` wrote it as text. */
export function argumentsOf(parsed: unknown, given: unknown): Json {
  if (typeof parsed === "bigint") return typeof given === "string" ? `${parsed}` : numberFrom(`${parsed}`);
  if (Array.isArray(parsed)) return parsed.map((item, index) => argumentsOf(item, valueAt(given, [index])));
  if (!isJsonObject(parsed) || "toJSON" in parsed) return copyJson((parsed ?? null) as Json);
  const entries = Object.entries(parsed).filter(([, part]) => part !== undefined);
  return Object.fromEntries(entries.map(([key, part]) => [key, argumentsOf(part, valueAt(given, [key]))]));
}

function tooLong(path: Path): Problem {
  return { path: [...path], message: TOO_LONG };
}

function expects(issue: z.core.$ZodIssue, type: string): boolean {
  return issue.code === "invalid_type" && issue.expected === type;
}

/** A union's issue holds those of its members. */
function leavesOf(issues: readonly z.core.$ZodIssue[], under: Path = []): z.core.$ZodIssue[] {
  return issues.flatMap((issue) => {
    const path = [...under, ...issue.path];
    return issue.code === "invalid_union" ? leavesOf(issue.errors.flat(), path) : { ...issue, path };
  });
}

function makeBigint(root: unknown, path: Path): boolean {
  const value = valueAt(root, path);
  const isInteger = (typeof value === "number" || value instanceof ExactNumber) && /^-?\d+$/.test(`${value}`);
  return (
    isInteger &&
    Reflect.set(valueAt(root, path.slice(0, -1)) as object, path.at(-1) ?? "", BigInt(`${value}`))
  );
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((part, key) => (part as Record<PropertyKey, unknown> | undefined)?.[key], root);
}

function exactPathsIn(value: unknown, path: Path = []): Path[] {
  if (value instanceof ExactNumber) return [path];
  if (!Array.isArray(value) && !isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, part]) => exactPathsIn(part, [...path, key]));
}
