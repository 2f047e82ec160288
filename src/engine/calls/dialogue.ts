import { screenAnswers } from "../../gate/screen.ts";
import type { Dialogue, Round } from "../../store/records/dialogue.ts";
import { approvalOf, type Call, type Failure, failure, planOf } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import type { Prerequisite } from "../../tools/prerequisite.ts";
import { type Posed, pose, type Question, valuesOf } from "../../tools/question.ts";
import { inWords, posedIn } from "../../waits/kinds/question-card.ts";
import { concealed, reworded } from "../../waits/kinds/question-replay.ts";
import { askerOf } from "./answer-lines.ts";
import { conceal, type Tidying, toolFailureOf } from "./outcomes.ts";
import { obstacleToAsking, openQuestion } from "./questions.ts";
import { type Calling, obey } from "./request.ts";

// Questions that come from a tool's `run`, such as an MCP server's. Nobody here knows what an answer will make a
// write do, so it is treated as a part of the write, and goes through the gate.

/** Here a form of no fields asks only for a yes. @throws `tool_invalid` when it cannot be asked. */
export function poseFromRun(
  { words: { language }, redact }: Pick<Tidying, "words" | "redact">,
  asked: Question,
): Posed {
  if (asked.fields?.length !== 0) return reworded(pose(asked, language), redact);
  const choices = (["yes", "no"] as const).map((value) => ({
    value,
    label: QUESTION_WORDING[language][value],
  }));
  return { ...reworded(pose({ question: asked.question, choices }), redact), confirms: true };
}

/** Asks the first question of a tool that stopped short. Returns why its call must fail instead. */
export function askForAnswers(
  needs: Calling,
  call: Call,
  { questions, state }: Extract<Prerequisite, { kind: "answers" }>,
): Failure | undefined {
  const tidying = needs.runner.needs;
  let posed: [string, Posed][];
  try {
    posed = Object.entries(questions).map(([key, each]) => [key, poseFromRun(tidying, each)]);
  } catch (error) {
    return toolFailureOf(tidying, error);
  }
  return beginRound(needs, call, { questions: Object.fromEntries(posed), answers: {}, state });
}

export function beginRound(needs: Calling, call: Call, round: Round): Failure | undefined {
  const { draft, runner } = needs;
  const plan = planOf(call);
  const [first, ...more] = Object.values(round.questions);
  if (!first)
    return failure("tool_failed", "The tool needs answers, and asks nothing.", "Tell the operator.");
  const dialogue = { given: [], ...plan.dialogue, round };
  draft.update(call, { plan: { ...plan, dialogue } });
  const shown = concealed(first, (text) => conceal(runner.needs, text));
  const obstacle = obstacleToAsking(draft.run, call, { tool: plan.tool, posed: shown }, 1 + more.length);
  if (!obstacle) ask(needs, call, dialogue, first);
  return obstacle;
}

export function isInDialogue({ plan }: Call, { id }: Wait): boolean {
  return plan?.dialogue?.round?.waitId === id;
}

/** Takes in an answer. The round's next question follows, or else the gate, or else the call goes on. */
export async function hearAnswer(needs: Calling, call: Call, wait: Wait): Promise<void> {
  const { answer } = wait;
  const { draft, gate, runner } = needs;
  const before = planOf(call);
  const { given = [], outdated, round: asked } = before.dialogue ?? {};
  const [current, next] = Object.entries(asked?.questions ?? {}).filter(
    ([key]) => !Object.hasOwn(asked?.answers ?? {}, key),
  );
  if (!asked || !current || !answer) throw new Error("An answer came to no question.");

  const [key, posed] = current;
  const values = valuesOf(posed, answer);
  // Defaults and choices stay as the question showed them.
  const lines = inWords(posedIn(wait), answer, gate.words).map(runner.needs.redact);
  const question = conceal(runner.needs, posed.question);
  const round = { ...asked, answers: { ...asked.answers, [key]: values } };
  const dialogue =
    lines.length > 0
      ? { round, given: [...given, { question, lines, values }], outdated: approvalOf(call)?.id }
      : { round, given, outdated };
  if (next) return ask(needs, call, dialogue, next[1]);

  const plan = { ...before, dialogue };
  const mayChangeWrite =
    plan.effect === "write" && Object.values(round.answers).some((each) => Object.keys(each).length > 0);
  // First, since this step is taken again if a directory is down.
  const said = mayChangeWrite
    ? await screenAnswers(gate, draft.run, call, plan)
    : ({ kind: "allow" } as const);
  draft.update(call, { plan });
  await obey(needs, call, said);
}

function ask(
  { draft, runner }: Calling,
  call: Call,
  dialogue: Dialogue & { round: Round },
  posed: Posed,
): void {
  const plan = planOf(call);
  const { words, limits } = runner.needs;
  const say = DIALOGUE_WORDING[words.language];
  const facts = [
    { label: say.askedBy, value: askerOf(plan, words) },
    { label: say.during, value: plan.summary },
  ];
  const shown = concealed(posed, (text) => conceal(runner.needs, text));
  const waitId = openQuestion(
    draft,
    call,
    { tool: plan.tool, posed: shown },
    { lifeMs: limits.approval, facts },
  );
  draft.update(call, { plan: { ...plan, dialogue: { ...dialogue, round: { ...dialogue.round, waitId } } } });
}
