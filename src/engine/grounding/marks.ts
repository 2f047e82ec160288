import { isDeepStrictEqual } from "node:util";
import type { CardLine } from "../../channel-api/card.ts";
import { REQUESTER } from "../../gate/policy/config.ts";
import type { Json, JsonObject } from "../../json/json.ts";
import type { Ungrounded } from "../../store/records/grounding.ts";
import { type Failure, failure, type Plan } from "../../store/records/run.ts";
import type { Terms } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { GROUNDING_WORDING } from "../../text/wording/grounding.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { Passage } from "./passage.ts";
import { wordsOf } from "./results.ts";

const MOST_NAMED = 8;
const VALUE_WIDTH = 100;
const AGAIN = "Make all of this turn's changes again in one turn, so that they share a card.";

/** The lines that mark a card. Other approvers may have no right to read the request, so they are not shown its ids. */
export function marksOn({ ungrounded = [] }: Plan, { approvers }: Terms, { language }: Wording): CardLine[] {
  const say = GROUNDING_WORDING[language];
  const listed = (values: readonly Ungrounded[]): string => listOf(values, say.more);
  const missing = ungrounded.filter(({ named }) => !named);
  const others = ungrounded.filter(({ named }) => named);
  const named = approvers.every((name) => name === REQUESTER) ? namedIn(others) : say.another;
  const where = missing.some(({ pictured }) => pictured) ? say.notInText : say.nowhere;
  return [
    ...(missing.length > 0 ? [{ label: say.noSource, value: where(listed(missing)) }] : []),
    ...(others.length > 0 ? [{ label: say.notNamed, value: say.other(listed(others), named) }] : []),
  ];
}

/** What the model is told in place of a card. A write with nothing wrong is only held for the others of its turn. */
export function noticeOf(ungrounded: readonly Ungrounded[], hasSiblings: boolean): Failure {
  if (ungrounded.length === 0)
    return failure("ungrounded", "Not proposed yet, only because of another call in this turn.", AGAIN);
  const listed = (values: readonly Ungrounded[]): string => listOf(values, GROUNDING_WORDING.en.more);
  const missing = ungrounded.filter(({ named }) => !named);
  const others = ungrounded.filter(({ named }) => named);
  const why = [
    "Not proposed yet, and the person has seen nothing of it.",
    missing.length > 0 && `Found nowhere in their words, their files or a result: ${listed(missing)}.`,
    missing.some(({ pictured }) => pictured) && "Pictures were not searched.",
    others.length > 0 && `They named ${namedIn(others)}, but this call has ${listed(others)}.`,
  ];
  const hint = [
    others.length > 0 && "Use the one that they named, unless they meant another.",
    missing.length > 0 && "Look the value up with a tool, or ask the person. Do not guess.",
    "Then make this call again. If it is right as it is, send it again unchanged.",
    hasSiblings && AGAIN,
  ];
  return failure("ungrounded", why.filter(Boolean).join(" "), hint.filter(Boolean).join(" "));
}

/** The marks that outlast an edit. A value that a person typed is theirs. */
export function afterEdit({ args, ungrounded = [] }: Plan, edited: JsonObject): Ungrounded[] {
  return ungrounded.filter((value) => {
    // A tool may have renamed the argument.
    const of = (all: JsonObject): Json | undefined => (value.argument in args ? all[value.argument] : all);
    const holds = (all: JsonObject): boolean => new Passage(wordsOf(of(all))).has(value);
    return isDeepStrictEqual(of(args), of(edited)) || holds(edited);
  });
}

function listOf(values: readonly Ungrounded[], more: (count: number) => string): string {
  const all = [
    ...new Set(values.map(({ path, text }) => `${clip(path, VALUE_WIDTH)} ${clip(text, VALUE_WIDTH)}`)),
  ];
  return [
    ...all.slice(0, MOST_NAMED),
    ...(all.length > MOST_NAMED ? [more(all.length - MOST_NAMED)] : []),
  ].join(", ");
}

function namedIn(values: readonly Ungrounded[]): string {
  const all = [...new Set(values.flatMap(({ named = [] }) => named))];
  return [...all.slice(0, MOST_NAMED), ...(all.length > MOST_NAMED ? ["…"] : [])].join(", ");
}
