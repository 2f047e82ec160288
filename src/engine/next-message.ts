import { parseDecision, TYPED_ANSWER } from "../channel-api/typed-decision.ts";
import { plainText } from "../parts/for-model.ts";
import type { Part } from "../parts/part.ts";
import { loadHistory } from "../store/load-runs.ts";
import { isTyped, openWaitOf, type Run } from "../store/records/run.ts";
import type { Wait } from "../store/records/wait.ts";
import { endWaits, lockWaits, withIds } from "../store/waits.ts";
import { parseCommand } from "../text/command.ts";
import { isBareValue, isNeverMind, isQuestion, isToSomeone, pickIn } from "../text/intent.ts";
import { plain } from "../text/markdown.ts";
import { QUESTION_WORDING } from "../text/wording/questions.ts";
import { prepareDecision } from "../waits/decide.ts";
import type { DecisionNeeds } from "../waits/kind.ts";
import { isNearMiss, readAnswers } from "../waits/kinds/question-answer.ts";
import { posedIn, soleChoice } from "../waits/kinds/question-card.ts";
import { isAskedByModel } from "./calls/questions.ts";
import { callOffLastRequest } from "./corrections/never-mind.ts";
import { ownCards, ownRuns } from "./corrections/own-cards.ts";
import { withdraw } from "./corrections/withdraw.ts";
import type { RunDraft } from "./draft.ts";

// What a person's next message does to the questions and cards that they left waiting. It is settled before the message's
// own run opens, so that the run which asked goes on first.

export type Hearing = {
  draft: RunDraft;
  deciding: DecisionNeeds;
  /** The conversation's unfinished runs before this one. */
  earlier: readonly Run[];
  hasModel: boolean;
  forgetsAfterMs: number | undefined;
};

/** `byModel` where a model asked, and so can make sense of any reply. */
type Open = { wait: Wait; byModel: boolean };

/** Returns whether it committed anything. The conversation's runs must then be loaded again. */
export async function hearNextMessage(needs: Hearing): Promise<boolean> {
  const { draft, deciding, hasModel, forgetsAfterMs = Infinity } = needs;
  const { run } = draft;
  const { words } = deciding;
  if (run.opened || run.stopped || !isTyped(run) || run.endedWaits.length > 0) return false;
  const open = questionsFor(needs);
  const callsOff = isNeverMind(run.text) && run.parts.length === 0;
  const history = callsOff ? await loadHistory(deciding.store.db, run) : [];
  // It calls off what they last said, and that was to a colleague.
  if (run.followUp && ownRuns(run, history).at(-1)?.end === "silent") return false;
  if (open.length === 0)
    return callsOff && callOffLastRequest({ ...needs, store: deciding.store, words }, history);
  const text = run.text.trim();
  const command = parseCommand(text, []);
  if (parseDecision(text) || (command && command.name !== "new" && command.name in words.help.own))
    return false;

  // What was sent before a question is no answer to it.
  const seen = open.filter(({ wait }) => wait.createdAt < run.createdAt);
  const fresh = command ? [] : seen.filter(({ wait }) => +run.createdAt - +wait.createdAt <= forgetsAfterMs);
  const quoted = open.filter(({ wait }) => run.parts.some((part) => quotes(part, wait)));
  const meant = fresh.filter((each) => quoted.length === 0 || quoted.includes(each));
  const readings = meant.map((each) => {
    const posed = posedIn(each.wait);
    const isExact = "answers" in readAnswers(posed, typed(text), words);
    const given = !isExact && soleChoice(posed) && !isQuestion(text) ? pickIn(text) : text;
    return { ...each, given, read: readAnswers(posed, typed(given), words) };
  });
  const answered = readings.find((each) => "answers" in each.read && isMeantAsAnswer(run, each));
  if (answered) return answer(needs, answered.wait, answered.given);
  if (callsOff) return cancel(needs, open);
  if (run.followUp && (isQuestion(text) || isToSomeone(text))) return false;

  const missed = readings.find(({ byModel }) => !byModel);
  const isAttempt = ({ wait, given }: Open & { given: string }): boolean =>
    text === "" ||
    !hasModel ||
    isBareValue(text) ||
    isBareValue(given) ||
    isNearMiss(posedIn(wait), text, words);
  if (missed && "problem" in missed.read && isAttempt(missed)) {
    // A file with no words, or with a slip, is read while the question waits on.
    if (bringsMore(run, missed.wait)) return false;
    draft.end("control", plain(words.join(missed.read.problem, QUESTION_WORDING[words.language].stillOpen)));
    await draft.commitAndReply();
    return true;
  }
  // It may be for a colleague, as only its run can tell.
  if (run.followUp && !command) return false;
  return close(
    needs,
    open.filter((each) => each.byModel || seen.includes(each)),
  );
}

/** A follow-up that turned out to be meant for the bot has moved the conversation on, as any other message does. */
export async function closeAfterFollowUp(needs: Hearing): Promise<void> {
  const { run } = needs.draft;
  const waits = needs.earlier.flatMap(({ calls }) => calls).flatMap((call) => call.waits);
  const hasAnswered = waits.some(({ id, kind }) => kind === "question" && run.endedWaits.includes(id));
  if (!run.followUp || run.end === "silent" || run.turns.length === 0 || hasAnswered) return;
  // A file with no words is read while a workflow's or a tool's question waits on.
  const passed = questionsFor(needs).filter(({ byModel }) => byModel || run.text.trim() !== "");
  await close(
    needs,
    passed.filter(({ wait }) => wait.createdAt < run.createdAt),
  );
}

/** Those of the newest run come first. */
function questionsFor({ draft: { run }, earlier }: Hearing): Open[] {
  const own = isTyped(run) ? earlier.filter(({ user }) => user.id === run.user.id) : [];
  return own.toReversed().flatMap((asking) =>
    asking.calls.flatMap((call) => {
      const wait = openWaitOf(call);
      const byModel = isAskedByModel(asking, call);
      return wait?.kind === "question" ? { wait, byModel } : [];
    }),
  );
}

function typed(text: string): Record<string, string> {
  return { [TYPED_ANSWER]: text };
}

/** Any words fit a field of text, so fitting is not enough. A model reads such words better as a message. */
function isMeantAsAnswer(run: Run, { wait, byModel }: Open): boolean {
  const { fields } = posedIn(wait);
  if (run.text.trim() === "" || (byModel && bringsMore(run, wait))) return false;
  if (
    fields.every(({ type }) => type === "choice") ||
    fields.some(({ type, optional }) => type === "number" && !optional)
  )
    return true;
  const isForAnother = run.followUp && isToSomeone(run.text);
  return !byModel && !isForAnother && !isQuestion(run.text) && !isNeverMind(run.text);
}

/** Whether anything came with the message but a quotation of the question's own card. */
function bringsMore({ parts }: Run, wait: Wait): boolean {
  return parts.some((part) => !quotes(part, wait));
}

function quotes(part: Part, { code }: Wait): boolean {
  return part.kind === "quotation" && plainText([part]).includes(code);
}

async function answer({ draft, deciding }: Hearing, wait: Wait, given: string): Promise<true> {
  const { run } = draft;
  const decision = {
    key: { id: wait.id },
    action: "answer",
    user: run.user,
    values: typed(given),
  } as const;
  const decide = await prepareDecision(deciding, decision);
  await draft.commitDeciding(async (tx) => {
    const { counted, notice } = await decide(tx);
    if (!counted) return draft.end("control", plain(notice));
    run.endedWaits.push(wait.id);
    // What came with the answer is then read as a message of its own.
    if (!bringsMore(run, wait)) run.end = "control";
  });
  return true;
}

/** The cards that were posted beside a question are part of the same request. */
async function cancel({ draft, deciding, earlier }: Hearing, open: readonly Open[]): Promise<boolean> {
  const { store, words } = deciding;
  const asking = earlier.filter(({ id }) => open.some(({ wait }) => wait.runId === id));
  const [card, ...more] = ownCards(draft.run, asking);
  const settlement = { verdict: "recalled", decidedBy: open[0]?.wait.requester } as const;
  await draft.commitDeciding(async (tx) => {
    // All at once and first, since the audit's lock must be the last.
    await lockWaits(tx, [...open.map(({ wait }) => wait), ...(card ? [card, ...more] : [])]);
    if (card) await withdraw({ draft, store, words }, tx, [card, ...more], "recalled");
    const ended = await endWaits(tx, store.queue, withIds(open.map(({ wait }) => wait)), settlement);
    if (card) draft.run.end = "control";
    else if (ended.length > 0) draft.end("control", QUESTION_WORDING[words.language].dropped);
  });
  return true;
}

async function close({ deciding: { store } }: Hearing, open: readonly Open[]): Promise<boolean> {
  if (open.length === 0) return false;
  const settlement = { verdict: "passed", decidedBy: open[0]?.wait.requester } as const;
  const where = withIds(open.map(({ wait }) => wait));
  await store.db.transaction((tx) => endWaits(tx, store.queue, where, settlement));
  return true;
}
