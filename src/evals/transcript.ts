import { plainText } from "../parts/for-model.ts";
import { approvalOf, type Call } from "../store/records/run.ts";
import type { Attempt } from "./play.ts";
import { missesText, titleOf } from "./report.ts";
import type { Exchange } from "./verdict.ts";

/** Everything that was said and called in one attempt, for a person to read. */
export function transcriptOf({ test, passed, misses, exchanges, cost }: Attempt): string {
  const heading = `=== ${passed ? "PASS" : "FAIL"} ${titleOf(test)} (${seconds(cost.seconds * 1000)})`;
  const context = test.with ? [entry("with the last message", plainText(test.with))] : [];
  return `${[heading, ...missesText(misses), ...context, ...exchanges.flatMap(linesOf)].join("\n")}\n\n`;
}

function linesOf({ say, run, replies }: Exchange): string[] {
  const turns = run.turns.flatMap(({ index, author, content, inputTokens, outputTokens, ms }) => {
    const cost =
      author === "model" ? `[${inputTokens} tokens in, ${outputTokens} out, ${seconds(ms ?? 0)}]` : "";
    const calls = run.calls.filter(({ turn }) => turn === index);
    // A turn without calls is the answer, which is shown as it was posted.
    return [entry(author, `${cost} ${calls.length > 0 ? content : ""}`.trim()), ...calls.flatMap(callLines)];
  });
  const ending = run.error ?? (run.end ? "" : "stopped here, since the verdict was known");
  return [
    entry("user", say),
    ...turns,
    ...replies.map((reply) => entry("posted", reply)),
    ...(ending ? [entry("end", ending)] : []),
  ];
}

function callLines(call: Call): string[] {
  const { request, plan, outcome } = call;
  const approval = approvalOf(call);
  const lines = [entry("  call", `${request.name} ${request.arguments}`)];
  if (plan?.effect === "write") lines.push(entry("  checked", JSON.stringify(plan.args)));
  if (approval)
    lines.push(entry("  card", `${approval.summary} (for ${approval.terms.approvers.join(", ")})`));
  if (outcome?.kind === "failure") lines.push(entry("  failed", `${outcome.why} ${outcome.hint}`));
  else if (outcome)
    lines.push(entry(plan?.effect === "write" || approval ? "  simulated" : "  result", outcome.output.text));
  return lines;
}

function entry(label: string, text: string): string {
  return `${label}: ${text.replaceAll("\n", "\n    ")}`.trimEnd();
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
