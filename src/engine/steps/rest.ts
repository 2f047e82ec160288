import { isJsonObject } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import type { ModelCall, ModelReply } from "../../model/model.ts";
import { type Call, callsOf, isHandBack, type Run } from "../../store/records/run.ts";
import { plain } from "../../text/markdown.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { USE_SKILL } from "../../tools/own-names.ts";
import type { RunDraft } from "../draft.ts";

/**
 * Once code has shown its answer, lets the model see to the rest of the message, if there may be one.
 * With no model, says what is left undone.
 *
 * @param reply A workflow's own words, which the model cannot tell from the results.
 * @returns Whether the run goes on.
 */
export function handBack(
  { draft, words, hasModel }: { draft: RunDraft; words: Wording; hasModel: boolean },
  reply = "",
): boolean {
  const { run } = draft;
  const calls = lastCalls(run);
  const rests = calls.map(restOf);
  const isRouted = run.workflow?.fromTurn !== undefined;
  const hidesFailure =
    !run.workflow && calls.some(({ outcome }) => outcome?.kind === "failure" && !outcome.told);
  // A command's words have all been read as its inputs, so only a tool can know of more.
  const mayBeMore = run.workflow
    ? rests.some((rest) => typeof rest === "string") || (isRouted && !rests.includes(false))
    : rests.some(Boolean) || hidesFailure;
  if (!mayBeMore || run.workflow?.direct) return false;
  if (!hasModel) {
    const undone = undoneIn(calls, words);
    if (undone) draft.say(words.join(undone, words.help.restNeedsModel));
    return false;
  }
  run.workflow = null;
  draft.addTurn({ author: "workflow", content: reply, vendor: null, inputTokens: 0, outputTokens: 0 }, []);
  return true;
}

/** A reply after a hand-back. Picking the same skill again only says that there is no more to do. */
export function beyondShown(run: Run, reply: ModelReply): ModelReply {
  const calls = reply.calls.filter((call) => call.name !== run.skill && skillPickedBy(call) !== run.skill);
  return { ...reply, calls };
}

export function skillPickedBy(call: ModelCall): unknown {
  const args = call.name === USE_SKILL ? parseOutside(call.arguments) : null;
  return isJsonObject(args) ? args.name : undefined;
}

/** For a model that ends with no word: what was surely asked for, if it has not so much as tried. */
export function leftUndone(run: Run, words: Wording): string {
  const first = run.turns.find((turn) => isHandBack(run, turn));
  if (!first || run.calls.some(({ turn }) => turn > first.index)) return "";
  return undoneIn(run.calls, words);
}

function undoneIn(calls: Call[], words: Wording): string {
  const rest = calls.map(restOf).find((each) => typeof each === "string");
  return rest ? words.help.restUndone(plain(rest)) : "";
}

function lastCalls(run: Run): Call[] {
  const turn = run.turns.at(-1);
  return turn ? callsOf(run, turn) : [];
}

function restOf({ outcome }: Call): string | boolean | undefined {
  return outcome?.kind === "success" ? outcome.output.rest : undefined;
}
