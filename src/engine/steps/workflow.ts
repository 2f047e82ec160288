import { resolveToolNames } from "../../skills/tool-names.ts";
import { approvalOf, type Call, callsOf, type StartedWorkflow } from "../../store/records/run.ts";
import { plain } from "../../text/markdown.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import type { RunDraft } from "../draft.ts";
import { finish } from "./finish.ts";
import { handBack } from "./rest.ts";
import type { Routing } from "./route.ts";
import { positionOf } from "./workflow-position.ts";

/** Takes a workflow's next step. Its calls pass the same checks and cards as a model's. */
export async function followWorkflow(needs: Routing, workflow: StartedWorkflow): Promise<void> {
  const { draft, offer, words, limits, conceal } = needs;
  const { run } = draft;
  // Kept, so that it takes the same branches after a wait.
  workflow.tools ??= offer.active ? resolveToolNames(offer.active, offer.registry.names()).names : [];
  const language = /\p{Script=Han}/u.test(run.text) ? "zh" : words.language;
  const position = positionOf(run, workflow, language, limits.callsPerTurn);
  const turn = run.turns.at(-1);
  const last = turn?.author === "workflow" ? callsOf(run, turn) : [];
  // A lone failure that ends the workflow is its answer.
  if (position.kind !== "end" || last.length > 1) tellFailures(draft, last);
  if (position.kind !== "end" && isTurnedDown(last))
    return draft.end("stopped", CORRECTION_WORDING[words.language].turnedDown);
  switch (position.kind) {
    case "calls":
      return draft.addTurn(
        { author: "workflow", content: "", vendor: null, inputTokens: 0, outputTokens: 0 },
        position.calls.map(({ tool: name, args }, at) => ({
          id: `step_${run.turns.length}${at === 0 ? "" : `_${at}`}`,
          name,
          arguments: JSON.stringify(args),
        })),
      );
    case "reply":
      if (run.unasked?.quiet && position.markdown.trim() === "") return finish(needs, "presented");
      draft.say(position.markdown);
      if (!handBack(needs, position.markdown)) run.end = "answered";
      return;
    case "handOver":
      return handOver(needs, position.skill);
    case "end":
      return finish(needs, "presented");
    case "broken":
      draft.log.error({ skill: run.skill, why: position.why }, "a workflow could not go on");
      run.error = conceal(position.why);
      return draft.end("failed", words.fault.workflow(plain(position.why), run.id));
  }
}

/** Whether people said no to all that they were asked. A loop goes on past a line that is left out, but not past that. */
function isTurnedDown(calls: readonly Call[]): boolean {
  const asked = calls.filter(approvalOf).map(({ outcome }) => outcome);
  return (
    asked.length > 0 && asked.every((outcome) => outcome?.kind === "failure" && outcome.code === "denied")
  );
}

/** A loop goes on past an item that failed, which must not pass for one that was dealt with. */
function tellFailures(draft: RunDraft, calls: readonly Call[]): void {
  const lines = calls.flatMap((call) => {
    const { outcome, request, plan } = call;
    if (outcome?.kind !== "failure" || outcome.told) return [];
    draft.update(call, { outcome: { ...outcome, told: true } });
    const what = plan?.effect === "write" ? plan.summary : `${request.name} ${request.arguments}`;
    return `- ${plain(`${what}: ${outcome.why}`)}`;
  });
  if (lines.length > 0) draft.say(lines.join("\n"));
}

function handOver({ draft, offer, words, hasModel }: Routing, skill: string): void {
  const obstacle = offer.obstacleTo(skill);
  if (obstacle) draft.end("failed", plain(obstacle));
  else if (!hasModel)
    draft.end("failed", words.join(words.help.needsModel(plain(skill)), words.help.addModel));
  else Object.assign(draft.run, { skill, workflow: null });
}
