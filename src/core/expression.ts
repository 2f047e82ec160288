import { type ASTNode, Environment } from "@marcbachmann/cel-js";
import { z } from "zod";
import { messageOf } from "./errors.ts";
import type { Json } from "./json.ts";

/** A CEL expression that has been parsed and type-checked. */
export interface Expression {
  source: string;
  /** @throws an `Error` with a one-line message. */
  evaluate(variables: object): unknown;
  /** Integers become numbers, and timestamps text. */
  evaluateAsJson(variables: object): Json;
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** `double("NaN")` is no error in CEL, and would slip under every band. This takes its place. */
function finite(value: unknown): number {
  const numeric =
    typeof value === "string" ? DECIMAL.test(value) : ["number", "bigint"].includes(typeof value);
  if (numeric && Number.isFinite(Number(value))) return Number(value);
  throw new Error(`${JSON.stringify(value)?.slice(0, 40)} is not a number`);
}

/** Declares the variables that a kind of expression may use, each by its CEL type or its fields' types. */
export function expressionsOver(variables: Record<string, string | Record<string, string>>): {
  compile(source: string, type?: string): Expression;
  /** For a config key that holds an expression. */
  schema(type?: string): z.ZodType<Expression, string>;
} {
  const environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false });
  environment.registerFunction("finite(dyn): double", finite);
  for (const [name, type] of Object.entries(variables)) {
    environment.registerVariable(typeof type === "string" ? { name, type } : { name, schema: type });
  }

  function compile(source: string, type?: string): Expression {
    const checked = environment.check(source);
    if (!checked.valid) throw new Error(summaryOf(checked.error));
    if (type && checked.type !== type && checked.type !== "dyn") {
      throw new Error(`it gives ${checked.type}, where ${type} is needed`);
    }
    // The two names are equally long, so replacing one moves no other.
    const strict = conversionsIn(environment.parse(source).ast).reduce(
      (text, start) => text.slice(0, start) + text.slice(start).replace("double", "finite"),
      source,
    );
    const program = environment.parse(strict);
    const evaluate = (values: object): unknown => {
      try {
        return program(values as Record<string, unknown>);
      } catch (error) {
        throw new Error(summaryOf(error));
      }
    };
    const plainly = (_: string, part: unknown): unknown =>
      typeof part === "bigint" ? Number(part) : part instanceof Map ? Object.fromEntries(part) : part;
    return {
      source,
      evaluate,
      evaluateAsJson: (values) => JSON.parse(JSON.stringify(evaluate(values) ?? null, plainly)),
    };
  }

  return {
    compile,
    schema: (type) =>
      z.string("write an expression in quotes").transform((source, context) => {
        try {
          return compile(source, type);
        } catch (error) {
          context.addIssue(`this expression is broken: ${messageOf(error)}`);
          return z.NEVER;
        }
      }),
  };
}

function conversionsIn(part: unknown): number[] {
  if (Array.isArray(part)) return part.flatMap(conversionsIn);
  if (typeof part !== "object" || part === null || !("op" in part)) return [];
  const node = part as ASTNode;
  const own = node.op === "call" && node.args[0] === "double" ? [node.start] : [];
  return [...own, ...conversionsIn(node.args)];
}

/** The library's own message goes on to draw the expression. */
function summaryOf(error: unknown): string {
  return messageOf(error).split("\n")[0] ?? "";
}
