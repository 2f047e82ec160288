import type { ModelReply } from "../model/model.ts";
import { isSwitch, type Run } from "../store/records/run.ts";
import { NOTHING_MORE } from "./prompt/system.ts";

// A follow-up does not mention the bot, and may have been meant for someone else. A quiet run may have nothing to say either.

/** A model may give its reasons before it declines, so a shorter text is not shown while it is written. */
const SURELY_AN_ANSWER_CHARS = 200;

const DECLINING = new RegExp(`${NOTHING_MORE}[*\`".。\\s]*$`);

/** Whether the model chose to say nothing. Once a follow-up has used a tool, an empty reply is a fault as it is anywhere. */
export function declines(run: Run, { content, calls, cutShort }: ModelReply): boolean {
  const quiet = run.unasked?.quiet === true;
  if (!(run.followUp || quiet) || calls.length > 0) return false;
  return (
    DECLINING.test(content) || (content.trim() === "" && !cutShort && (quiet || run.calls.every(isSwitch)))
  );
}

/** A reply less the word for "nothing to say", which is never for people. */
export function withoutDeclining(content: string): string {
  return content.replace(new RegExp(`[*\`"]*${NOTHING_MORE}[*\`".。]*`, "g"), "").trim();
}

export function mayPreview(run: Run, text: string): boolean {
  return !run.followUp || (text.length > SURELY_AN_ANSWER_CHARS && !text.includes(NOTHING_MORE));
}

/** Whether a run that has come to its end leaves no trace in the chat. */
export function isSilent(run: Run): boolean {
  return run.followUp && run.turns.at(-1)?.content === "" && run.calls.every(isSwitch) && !run.preview;
}
