import { MOST_PICTURES, type Picture } from "../../parts/picture.ts";
import type { Limits } from "../../runtime/limits.ts";
import { isTurnedBack } from "../../store/records/grounding.ts";
import { type Call, isHandBack, isSwitch, type Run } from "../../store/records/run.ts";
import { fenced, plain } from "../../text/markdown.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { textForPeople } from "../../tools/tool.ts";
import { isPassedOver } from "../calls/questions.ts";
import type { RunDraft } from "../draft.ts";
import { isSilent } from "../follow-up.ts";
import type { Ending } from "../next-step.ts";
import { foundNothing } from "../unasked.ts";
import { handBack, leftUndone } from "./rest.ts";

export async function finish(
  needs: { draft: RunDraft; words: Wording; limits: Limits; hasModel: boolean },
  ending: Ending,
): Promise<void> {
  const { draft, words, limits } = needs;
  const { run } = draft;
  const shown = ending === "presented" ? presentedCalls(run) : [];
  const closing: Record<Ending, () => string> = {
    answered: () => run.turns.at(-1)?.content || leftUndone(run, words),
    presented: () => (foundNothing(run, shown) ? "" : presentAll(shown)),
    expired: () => "",
    stopped: () =>
      run.calls.some((call) => isPassedOver(run, call)) ? CORRECTION_WORDING[words.language].passedOver : "",
    out_of_time: () => words.limit.runTime(words.duration(limits.runTime)),
    out_of_tokens: () => words.limit.runTokens(words.number(limits.runTokens)),
  };
  const markdown = closing[ending]();
  await draft.closePreview();
  if (markdown)
    draft.say(markdown, shown.flatMap((call) => takePictures(draft, call)).slice(0, MOST_PICTURES));
  if (ending === "presented" && handBack(needs)) return;
  // Only a message can finish a preview.
  if (run.preview && !draft.hasMessages)
    draft.say(ending === "stopped" ? words.card.stopped : words.receipt.finished);

  if (ending === "out_of_time" || ending === "out_of_tokens") run.end = "handed_off";
  else if (ending === "presented") run.end = failedWorkflow(run) ? "failed" : "answered";
  else run.end = ending === "answered" && isSilent(run) ? "silent" : ending;
  if (run.end === "answered" && run.unasked?.quiet && !draft.hasPosted) run.end = "silent";
}

/** Nobody has watched a trigger's run, so what led to its turn's first card is posted before that. */
export function tellFindings(draft: RunDraft, call: Call): void {
  const { run } = draft;
  if (!run.user.trigger || run.calls.some(({ turn, waits }) => turn === call.turn && waits.length > 0))
    return;
  // A model that sends a write again need not repeat what it wrote beside it.
  const before = run.calls.findLast(
    (other) => other.turn < call.turn && (isTurnedBack(other) || other.waits.length > 0),
  );
  const found = run.workflow
    ? presentAll(presentedCalls(run).filter(({ outcome }) => outcome?.kind === "success"))
    : run.turns[call.turn]?.content || (before && isTurnedBack(before) && run.turns[before.turn]?.content);
  if (found) draft.say(found);
}

/** What the run's latest read gave, for a model that has used up its rounds and said nothing. */
export function lastFinding({ calls }: Run): string {
  const read = calls.findLast(({ plan, outcome }) => plan?.effect === "read" && outcome?.kind === "success");
  return read && !read.plan?.final ? present(read) : "";
}

/** The calls that speak for themselves, in a run whose answer no model writes. */
function presentedCalls(run: Run): Call[] {
  const since = run.turns.findLastIndex((turn) => isHandBack(run, turn));
  const shown = run.workflow
    ? // Everything up to the last write has been summed up by its receipt.
      run.calls.slice(run.calls.findLastIndex((call) => call.write || isSwitch(call)) + 1)
    : run.calls.filter(
        (call) => call.turn > since && call.plan?.final && !call.write && call.outcome?.kind === "success",
      );
  return shown.filter((call) => !run.workflow || run.turns[call.turn]?.author === "workflow");
}

/** The outbox keeps the bytes from here on, so that loading a conversation's history stays cheap. */
function takePictures(draft: RunDraft, call: Call): Picture[] {
  if (call.outcome?.kind !== "success" || !call.outcome.output.pictures) return [];
  const { pictures, ...output } = call.outcome.output;
  draft.update(call, { outcome: { ...call.outcome, output } });
  return pictures;
}

function presentAll(calls: readonly Call[]): string {
  return calls.map(present).filter(Boolean).join("\n\n");
}

function present({ outcome }: Call): string {
  if (outcome?.kind === "success") return outcome.output.markdown ?? fenced(textForPeople(outcome.output));
  return !outcome || outcome.told
    ? ""
    : plain(outcome.why + (outcome.why.endsWith("。") ? "" : " ") + outcome.hint);
}

function failedWorkflow(run: Run): boolean {
  const outcome = run.workflow && run.calls.at(-1)?.outcome;
  return outcome?.kind === "failure" && outcome.code !== "denied" && outcome.code !== "repeated";
}
