import { Ajv, type ErrorObject, type FuncKeywordDefinition, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import stringify from "safe-stable-stringify";
import { type JsonObject, withPlainNumbers } from "../../json/json.ts";
import { valueAt } from "../../json/schema.ts";
import { ToolError } from "../tool.ts";
import { CORRECT_ARGUMENTS } from "./hints.ts";
import { mendSchema } from "./mend-schema.ts";

const PROBLEMS_SHOWN = 10;

/** Patterns written for other languages often hold escapes, such as `\_`, that Unicode mode refuses. */
function compilePattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  logger: false,
  meta: false,
  validateSchema: false,
  ownProperties: true,
  passContext: true,
  // Otherwise 19.99 is no multiple of 0.01.
  multipleOfPrecision: 6,
  code: { regExp: Object.assign(compilePattern.bind(null), { code: "compilePattern" }) },
};

/** Never changes the arguments. @throws `ToolError` */
type Check = (args: JsonObject) => void;

export interface ArgumentCheck {
  /** The schema that is checked, which is the given one unless that had to be mended. */
  parameters: JsonObject;
  /** The keywords that could not be compiled, and are not checked. */
  unchecked: readonly string[];
  checkArguments: Check;
}

/** A keyword that cannot be compiled costs its own check, and the others hold. The server checks again anyway. */
export function compileCheck(schema: JsonObject): ArgumentCheck {
  // An Ajv for each schema, since two tools may use one `$id`.
  const whole = compile(ajvFor(String(schema.$schema)), schema);
  if (!whole) return mendedCheck(schema);
  const checkArguments = checkWith(whole, (args) => mendedCheck(schema).checkArguments(args));
  return { parameters: schema, unchecked: [], checkArguments };
}

function mendedCheck(schema: JsonObject): ArgumentCheck {
  const ajv = ajvFor(String(schema.$schema));
  const { schema: parameters, dropped } = mendSchema(schema, (part) => compile(ajv, part) !== undefined);
  return { parameters, unchecked: dropped, checkArguments: checkWith(compile(ajv, parameters)) };
}

function compile(ajv: Ajv, schema: JsonObject): ValidateFunction | undefined {
  try {
    // With `$async`, Ajv would return a promise, which reads as a pass.
    return ajv.compile({ ...withPlainNumbers(schema), $async: false });
  } catch {
    return undefined;
  }
}

function checkWith(fits: ValidateFunction | undefined, otherwise?: Check): Check {
  return (args) => {
    try {
      if (!fits || fits.call(args, withPlainNumbers(args))) return;
    } catch {
      // References that go round in a circle compile, and overflow the stack only here.
      return otherwise?.(args);
    }
    const problems = [...new Set(fits.errors?.map(describe))].slice(0, PROBLEMS_SHOWN);
    throw new ToolError(problems.join("; "), CORRECT_ARGUMENTS);
  };
}

/** Ajv sees rounded numbers, and would take two long ids for one. `this` is the arguments as they were written. */
const UNIQUE_ITEMS: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  schemaType: "boolean",
  errors: false,
  error: { message: "must NOT have duplicate items" },
  validate(
    this: JsonObject,
    unique: boolean,
    _items: unknown,
    _schema: unknown,
    place?: { instancePath: string },
  ) {
    const items = valueAt(place?.instancePath ?? "", this);
    return (
      !unique || !Array.isArray(items) || new Set(items.map((item) => stringify(item))).size === items.length
    );
  },
};

function ajvFor(dialect: string): Ajv {
  const Dialect = /draft-0[3-7]/.test(dialect) ? Ajv : dialect.includes("2019-09") ? Ajv2019 : Ajv2020;
  const ajv = new Dialect(OPTIONS);
  formats.default(ajv);
  return ajv.removeKeyword("uniqueItems").addKeyword(UNIQUE_ITEMS);
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail =
    params.allowedValues ?? params.allowedValue ?? params.additionalProperty ?? params.unevaluatedProperty;
  const where = instancePath.slice(1).replaceAll("/", ".") || "arguments";
  // A model would copy a rounded id from here.
  const rounded = [detail]
    .flat()
    .some((value) => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER);
  return `${where}: ${message}${detail === undefined || rounded ? "" : ` (${JSON.stringify(detail)})`}`;
}
