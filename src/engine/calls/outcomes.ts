import type { JsonObject } from "../../json/json.ts";
import { resultForModel, resultParts } from "../../parts/for-model.ts";
import { keptPictures } from "../../parts/picture.ts";
import { reasonOf } from "../../runtime/errors.ts";
import type { Limits } from "../../runtime/limits.ts";
import { type Failure, failure, type Outcome } from "../../store/records/run.ts";
import type { Masker } from "../../text/masking.ts";
import { mapStrings, type Redact } from "../../text/secrets.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { prerequisiteIn } from "../../tools/prerequisite.ts";
import { dataOf, type ToolError, type ToolOutput } from "../../tools/tool.ts";

const MAX_STORED_DATA_CHARS = 200_000;

/** What makes a tool's words fit to store and to show. */
export type Tidying = { words: Wording; limits: Limits; masker: Masker; redact: Redact };

/** Numbers that are in `spare` are left as they are. */
export function conceal({ masker, redact }: Tidying, text: string, spare?: string): string {
  return masker.text(redact(text), spare);
}

export function successOf(
  how: Tidying,
  output: ToolOutput,
  args: JsonObject,
): Extract<Outcome, { kind: "success" }> {
  const { masker, redact, limits } = how;
  const spare = JSON.stringify(args);
  const hide = (text: string): string => conceal(how, text, spare);
  const { text, cut } = resultForModel(output.text, limits.toolResultChars, hide);
  const { pictures, parts: images } = keptPictures(output.pictures ?? [], hide);
  const parts = resultParts([...(output.parts ?? []), ...images], limits.toolResultChars, hide);
  const whole = cut ? dataOf(output) : output.data;
  const small = whole !== undefined && JSON.stringify(whole).length <= MAX_STORED_DATA_CHARS;
  const data = small ? masker.data(mapStrings(whole, redact), spare) : undefined;
  const rest = typeof output.rest === "string" ? hide(output.rest) : output.rest;
  return {
    kind: "success",
    output: {
      text,
      parts,
      markdown: output.markdown && hide(output.markdown),
      data,
      rest,
      ...(pictures.length > 0 && { pictures }),
    },
  };
}

export function toolFailureOf(how: Tidying, error: unknown): Failure {
  const { fault } = how.words;
  const room = how.limits.toolResultChars / 2;
  const tidy = (text: string): string => resultForModel(text, room, (kept) => conceal(how, kept)).text;
  if (!isToolError(error)) return failure("tool_failed", tidy(reasonOf(error)), fault.toolHint);
  const need = prerequisiteIn(error);
  return {
    ...failure("tool_failed", tidy(error.message), tidy(error.hint ?? fault.refusalHint)),
    ...(need && { need }),
  };
}

// By name, since a user's tool may import another copy of this package.
export function isToolError(error: unknown): error is ToolError {
  return error instanceof Error && error.name === "ToolError";
}
