import type { Call, Run } from "../../store/records/run.ts";
import { isSameAsker } from "../../store/records/run.ts";
import { ToolError, type ToolOutput } from "../../tools/tool.ts";

/** A tool's latest result for this asker. Someone else's was fetched with their rights, and is passed over. */
export function lastResultOf(
  tool: string,
  asking: Call,
  run: Run,
  history: readonly Run[],
): ToolOutput | undefined {
  const isOf = ({ plan, request }: Call): boolean => (plan?.tool ?? request.name) === tool;
  // The result before it would be taken for the one that was meant.
  if (!isOf(asking) && run.calls.some((call) => isOf(call) && call.turn === asking.turn))
    throw new ToolError(
      `This needs the result of ${tool}, which was called at the same time.`,
      "Call it again now.",
    );
  const own = [...history.filter((past) => isSameAsker(past, run)), run];
  const outcomes = own.flatMap(({ calls }) => calls.filter(isOf).map(({ outcome }) => outcome));
  return outcomes.findLast((outcome) => outcome?.kind === "success")?.output;
}
