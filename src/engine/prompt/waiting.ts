import { isHeldBack, openWaitOf, planOf, type Run } from "../../store/records/run.ts";
import { isMidway, type Wait } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { WITHDRAW_CARD } from "../../tools/own-names.ts";
import { WAIT_KINDS } from "../../waits/kinds/index.ts";
import { isAskedByModel } from "../calls/questions.ts";
import { lastHoldOn } from "../corrections/own-cards.ts";

/** For the arguments of all of a run's cards together, though each gets the least. */
const ARGUMENTS = { chars: 4_000, least: 120 };

/** Why a run has no answer yet. Its own asker's later run also learns how to name each card. */
export function waitingFor(run: Run, reader: Pick<Run, "user">): string {
  const waits = run.calls.flatMap((call) => openWaitOf(call) ?? []);
  const width = Math.max(ARGUMENTS.least, ARGUMENTS.chars / waits.length);
  const isTheirs = (wait: Wait): boolean =>
    run.user.id === reader.user.id && run.calls.some((call) => lastHoldOn(call) === wait);
  const lines = waits.map((wait) => {
    const { kind, summary, code, line, tool, args } = wait;
    const number = line ? `, line ${line} of one card` : "";
    const named = ` Code ${code}${number}: ${tool} ${clip(JSON.stringify(args), width)}`;
    const underWay = `This is under way, cannot be called off or corrected, and waits for an answer: ${summary}.`;
    return (isMidway(wait) ? underWay : WAIT_KINDS[kind].describe(summary)) + (isTheirs(wait) ? named : "");
  });
  const queued = run.calls
    .filter((call) => !call.write && isHeldBack(call, run.calls))
    .map((call) => `This follows by itself, and cannot be called off or corrected: ${planOf(call).summary}.`);
  const advice = waits.some(isTheirs) ? ` If they correct it or call it off, call ${WITHDRAW_CARD}.` : "";
  const isAsked =
    run.user.id === reader.user.id && run.calls.some((call) => openWaitOf(call) && isAskedByModel(run, call));
  const goOn = isAsked ? " If their next message answers the question, go on from it yourself." : "";
  return `[${[...lines, ...queued].join("\n")} Do not request it again.${advice}${goOn}]`;
}
