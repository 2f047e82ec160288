import { grouped } from "../../runtime/grouped.ts";
import { approvalOf, type Call, lineOf, openWaitOf } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { codeSpan, plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { LIST_WORDING } from "../../text/wording/lists.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { amongOthers, cardOf } from "../../waits/draw-card.ts";
import { numbersOf } from "../../waits/draw-list.ts";

const MARKS = {
  ...{ ran: "↩️", happened: "☑️", failed: "❌", refused: "🚫", leftOut: "🚫", denied: "🚫", withdrawn: "🚫" },
  ...{ expired: "⌛", cancelled: "🚫", unknown: "⚠️", held: "⏸️", waiting: "⏳", leftOff: "❌" },
};
const DETAIL_CHARS = 300;
/** Any more that still wait are named by their numbers, since each later receipt names them again. */
const MOST_WAITING_LINES = 12;

/** `detail` and `shown` are Markdown. `shown` is the tool's own account, which may span lines. */
type Fate = { kind: keyof typeof MARKS; detail?: string; shown?: string };

/** One message on the `owed` calls of a turn, which also names those of its list that still wait. */
export function turnReceipt(
  words: Wording,
  turn: readonly Call[],
  owed: readonly Call[],
  resume: string,
): string {
  const [only] = owed;
  if (only?.notice?.kind === "news" && owed.length === 1 && !lineOf(only)) return only.notice.markdown;
  const { receipt: say, about } = LIST_WORDING[words.language];
  // Before anything on a card is decided, the card says what waits.
  const isWaiting = (call: Call): boolean => owed.some(lineOf) && openWaitOf(call)?.kind === "approval";
  const rows = turn
    .filter((call) => owed.includes(call) || isWaiting(call))
    .map((call) => ({ call, ...fateOf(call, words) }));
  const waiting = rows.filter(({ kind, call }) => kind === "waiting" && lineOf(call));
  const brief = waiting.length > MOST_WAITING_LINES ? waiting : [];

  const lines = rows
    .filter((row) => !brief.includes(row))
    .map(({ call, kind, detail = "", shown }) => {
      const below = shown?.includes("\n") ? `\n\n${shown}\n` : "";
      const text =
        shown && !below ? words.receipt.presented(shown) : receiptLine(words, call, { kind, detail });
      return `- ${lineOf(call) ? `(${lineOf(call)}) ` : ""}${text}${below}`;
    });
  for (const [detail = "", some] of grouped(brief, (row) => row.detail)) {
    const waits = some.flatMap(({ call }) => call.waits.find(({ line }) => line) ?? []);
    lines.push(`- ${MARKS.waiting} ${about(numbersOf(waits, words), detail)}`);
  }
  const counts = [...grouped(rows, ({ kind }) => kind)].map(([kind, some]) =>
    say.count(some.length, say.fate[kind]),
  );
  const held = rows.some(({ kind }) => kind === "held") ? [say.held(resume)] : [];
  return [say.heading(counts), lines.join("\n"), ...held].join("\n\n");
}

/** In Markdown. A call that failed its check has only the words that it was asked for in. */
export function summaryOf({ plan, request }: Call): string {
  return plain(visible(plan?.summary ?? clip(`${request.name} ${request.arguments}`, DETAIL_CHARS)));
}

/** What the receipt would say of this call, as a message of its own. */
export function receiptLine(words: Wording, call: Call, { kind, detail = "" } = fateOf(call, words)): string {
  const say = LIST_WORDING[words.language].receipt;
  return `${MARKS[kind]} ${say.line(say.fate[kind], summaryOf(call), detail)}`;
}

function fateOf(call: Call, words: Wording): Fate {
  const { outcome, write } = call;
  const last = call.waits.at(-1);
  const status = (wait = last): string => (wait ? plain(cardOf(wait, amongOthers(words)).status) : "");
  if (!outcome) {
    if (last?.kind === "unknown")
      return { kind: "unknown", detail: LIST_WORDING[words.language].receipt.unknown(last.code) };
    if (!openWaitOf(call)) return { kind: "cancelled", detail: words.card.runFailed };
    return last?.kind === "pause" ? { kind: "held" } : { kind: "waiting", detail: status() };
  }
  if (outcome.kind === "success")
    return write?.result ? ran(outcome.output) : { kind: "happened", detail: status() };

  const detail = plain(clip(outcome.why, DETAIL_CHARS));
  if (!call.plan) return { kind: "leftOff", detail };
  const approval = approvalOf(call);
  switch (outcome.code) {
    case "denied":
      if (approval?.leftOut) return { kind: "leftOut", detail: plain(approval.decidedBy?.name ?? "") };
      return { kind: approval?.verdict === "denied" ? "denied" : "withdrawn", detail: status(approval) };
    case "expired":
      return { kind: "expired" };
    case "refused":
    case "repeated":
      return { kind: "refused", detail };
    case "voided":
      return { kind: "cancelled", detail };
    case "stopped":
      return { kind: "cancelled", detail: words.card.stopped };
    case "not_happened":
      return { kind: "failed", detail: status() };
    default:
      return { kind: "failed", detail };
  }
}

/** Only the tool knows what its result means, so the start of it is shown. */
function ran(output: ToolOutput): Fate {
  if (output.markdown) return { kind: "ran", shown: output.markdown };
  const text = output.data === null ? "" : clip(textForPeople(output), DETAIL_CHARS);
  return { kind: "ran", detail: text && codeSpan(text) };
}
