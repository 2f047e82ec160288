const REASONING_TAGS = ["think", "thinking", "thought"];
const CALL_MARKS = [
  "<tool_call>",
  "<｜DSML｜",
  "<｜tool▁call",
  "<|tool_call",
  "<function=",
  "<function_calls>",
];
const MARKS = [...REASONING_TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`]), ...CALL_MARKS];

// After a backtick, a mark is being talked about and not used.
const MARK = new RegExp(`(?<!\`)(?:${MARKS.map((mark) => mark.replaceAll("|", "\\|")).join("|")})`, "g");

interface Reading {
  text: string;
  /** The model wrote a tool call as text. That, and what follows it, is hidden. */
  leakedCall: boolean;
  /** A closing tag came with no opening one, because the server's template had supplied that. */
  startedInReasoning: boolean;
}

/** Separates what is meant for people from reasoning and call markup. */
export function finalText(written: string): Reading {
  let text = "";
  let from = 0;
  let reasoning = false;
  let tags = 0;
  let leakedAt: number | null = null;
  let startedInReasoning = false;

  for (const { 0: mark, index } of written.matchAll(MARK)) {
    if (!reasoning) text += written.slice(from, index);
    from = index + mark.length;
    if (CALL_MARKS.includes(mark)) {
      if (!reasoning) leakedAt ??= text.length;
      continue;
    }
    reasoning = !mark.startsWith("</");
    if (tags++ === 0 && !reasoning) [text, leakedAt, startedInReasoning] = ["", null, true];
  }
  if (!reasoning) text += written.slice(from);
  return {
    text: text.slice(0, leakedAt ?? undefined).trim(),
    leakedCall: leakedAt !== null,
    startedInReasoning,
  };
}

/** What can be shown of a reply that is still coming. It holds back an end that may become a mark. */
export function streamingText(written: string, startsInReasoning: boolean): string {
  const tail = written.slice(Math.max(0, written.lastIndexOf("<")));
  const undecided = MARKS.some((mark) => mark !== tail && mark.startsWith(tail));
  const settled = undecided ? written.slice(0, written.length - tail.length) : written;
  return finalText(startsInReasoning ? `<think>${settled}` : settled).text;
}

/**
 * Reads one model's replies. Where a server's template opens the reasoning, only a closing tag tells it from an
 * answer, and by then a preview would have shown it. So text streams only from a model known not to do that.
 */
export class ReasoningFilter {
  #starts: "unknown" | "in_reasoning" | "plainly" = "unknown";

  streaming(written: string, reasonsApart: boolean): string {
    if (reasonsApart && this.#starts === "unknown") this.#starts = "plainly";
    return streamingText(written, this.#starts !== "plainly");
  }

  final(written: string, { cutShort, called }: { cutShort: boolean; called: boolean }): Reading {
    const reading = finalText(written);
    if (reading.startedInReasoning) this.#starts = "in_reasoning";
    else if (cutShort) return this.#starts === "in_reasoning" ? finalText(`<think>${written}`) : reading;
    else if (this.#starts === "unknown" && (called || written.trim())) this.#starts = "plainly";
    return reading;
  }
}
