import { runInNewContext } from "node:vm";
import { sample } from "openapi-sampler";
import { type JsonObject, objectOf, withPlainNumbers } from "../../json/json.ts";
import { visible } from "../../text/visible.ts";
import { compileCheck } from "../../tools/remote/arguments.ts";

const OPTIONS = { skipNonRequired: true, enablePatterns: true, quiet: true };
const MOST_MS = 1_000;
const MOST_CHARACTERS = 2_000;

/** The least arguments that fit a schema. Null if none was found, or they would not read well in a case. */
export function sampleArguments(parameters: JsonObject): JsonObject | null {
  const schema = withPlainNumbers(parameters);
  try {
    // A server's schema may ask for a billion items, and only `vm` can stop code that never yields.
    const draw = (): string => JSON.stringify(objectOf(sample(schema, OPTIONS, schema)));
    const text: string = runInNewContext("draw()", { draw }, { timeout: MOST_MS });
    // A case reads the key `matches` as a pattern, and an author could not see a hidden character.
    if (text.length > MOST_CHARACTERS || text.includes('"matches":') || visible(text) !== text) return null;
    const args: JsonObject = JSON.parse(text);
    compileCheck(parameters).checkArguments(args);
    return args;
  } catch {
    return null;
  }
}
