import { Ajv, type ErrorObject, type Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { JsonObject } from "../../core/json.ts";
import { ToolError } from "../../core/tool.ts";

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
  // Otherwise 19.99 is no multiple of 0.01.
  multipleOfPrecision: 6,
  code: { regExp: Object.assign(compilePattern.bind(null), { code: "compilePattern" }) },
};

/**
 * Returns a check that throws `ToolError` and never changes the arguments.
 *
 * @throws when the schema cannot be used. A remote `$ref` is never fetched.
 */
export function compileCheck(schema: JsonObject): (args: JsonObject) => void {
  // An Ajv for each schema, since two tools may use one `$id`.
  const ajv = ajvFor(String(schema.$schema));
  formats.default(ajv);
  // With `$async`, Ajv would return a promise, which reads as a pass.
  const fits = ajv.compile({ ...schema, $async: false });
  return (args) => {
    if (fits(args)) return;
    const problems = [...new Set(fits.errors?.map(describe))].slice(0, PROBLEMS_SHOWN);
    throw new ToolError(problems.join("; "), "Correct the arguments and try again.");
  };
}

function ajvFor(dialect: string): Ajv {
  if (/draft-0[4-7]/.test(dialect)) return new Ajv(OPTIONS);
  return dialect.includes("2019-09") ? new Ajv2019(OPTIONS) : new Ajv2020(OPTIONS);
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail =
    params.allowedValues ?? params.allowedValue ?? params.additionalProperty ?? params.unevaluatedProperty;
  const where = instancePath.slice(1).replaceAll("/", ".") || "arguments";
  return `${where}: ${message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
}
