import { everyPart } from "../../parts/attachments.ts";
import { contextOf, type Part } from "../../parts/part.ts";
import { idFor } from "../../store/contents.ts";
import type { Value } from "../../store/records/grounding.ts";
import { type Call, isSameAsker, type Run } from "../../store/records/run.ts";
import { READ_SKILL_FILE, SEARCH_SKILLS, USE_SKILL } from "../../tools/own-names.ts";
import { valuesOf } from "../../tools/question.ts";
import { posedIn } from "../../waits/kinds/question-card.ts";
import { resultKey } from "../content/results.ts";
import type { Shelf } from "../content/shelf.ts";
import { withoutExamples } from "./instructions.ts";
import { Passage } from "./passage.ts";
import { resultOf, type Source, wordsOf, writtenArgs } from "./results.ts";

/** Of stored content, newest first. What the model has read of the rest is in its results. */
const MOST_STORED_BYTES = 4_000_000;

/** Where the model could honestly have had a value from, when it made one turn. */
export interface Sources {
  /** What people wrote, sent, answered or edited. */
  said: Source[];
  /** What writes gave back, such as a new ticket's number. */
  made: Source[];
  /** All other results. */
  read: Source[];
}

export function sourcesFor(run: Run, turn: number, history: readonly Run[]): Sources {
  const runs = [run, ...history.filter(({ end }) => end !== "reset").reverse()];
  const seen = runs
    .filter((each) => isSameAsker(each, run))
    .flatMap((each) => each.calls.filter((call) => each !== run || call.turn < turn));
  const isWrite = ({ plan }: Call): boolean => plan?.effect === "write";
  return {
    said: runs.flatMap(saidIn),
    made: seen.filter(isWrite).flatMap(resultsOf),
    read: [
      ...seen.filter((call) => !isWrite(call)).flatMap(resultsOf),
      ...runs.slice(1).map((past) => postedIn(past, run)),
    ],
  };
}

/** Those of these values that no stored file, table or long result holds. */
export async function notStored(
  shelf: Shelf,
  runs: readonly Run[],
  values: readonly Value[],
): Promise<Value[]> {
  let missing = [...values];
  let left = MOST_STORED_BYTES;
  for (const { id, kind, runId } of missing.length > 0 ? (await shelf.list()).toReversed() : []) {
    if (missing.length === 0 || left <= 0) break;
    const bytes = kind !== "picture" && (await shelf.load(id))?.bytes.subarray(0, left);
    if (!bytes) continue;
    left -= bytes.length;
    // A long result may repeat its call's arguments too.
    const call = runs
      .find((run) => run.id === runId)
      ?.calls.find((each) => idFor(runId, resultKey(each.id)) === id);
    const content = without(new Passage(bytes.toString()), wordsOf(call && writtenArgs(call)));
    missing = missing.filter((value) => !content.has(value));
  }
  return missing;
}

function saidIn(run: Run): Source[] {
  const waits = run.calls.flatMap((call) => call.waits);
  const reasons = waits.flatMap(({ verdict, reason }) =>
    verdict === "denied" || verdict === "withdrawn" ? (reason ?? []) : [],
  );
  // Only the values, since the model may have worded the question and its labels.
  const answers = waits.flatMap((wait) =>
    wait.kind === "question" && wait.answer
      ? wordsOf(Object.values(valuesOf(posedIn(wait), wait.answer)))
      : [],
  );
  const edits = run.calls.flatMap((call) =>
    call.plan?.editors ? without(new Passage(wordsOf(call.plan.args)), wordsOf(writtenArgs(call))) : [],
  );
  const context = everyPart(contextOf(run)).map(ownWords);
  return [new Passage([run.text, run.user.name, ...reasons, ...answers, ...context].join("\n")), ...edits];
}

/** Without the frames and the notes that a prompt adds, whose figures nobody said. */
function ownWords(part: Part): string {
  if (part.kind === "text") return part.text;
  if (part.kind === "table") return [part.name, ...part.rows.flat()].join("\n");
  return [part.kind === "quotation" ? part.author : part.name, part.source].join("\n");
}

function resultsOf(call: Call): Source[] {
  const { outcome, request, plan } = call;
  if (outcome?.kind !== "success" || [USE_SKILL, SEARCH_SKILLS].includes(request.name)) return [];
  if (plan?.tool === READ_SKILL_FILE) return [new Passage(withoutExamples(outcome.output.text))];
  return [resultOf(call, outcome.output, outcome.attached?.forModel)];
}

/** What the bot posted earlier is all that the model sees of someone else's results. Its own words there prove nothing. */
function postedIn(past: Run, { waitingRuns }: Run): Source {
  const posted = new Passage([...past.replies, waitingRuns[past.id]].join("\n"));
  const turns = past.turns.filter(({ author }) => author === "model");
  const calls = past.calls.filter(({ turn }) => past.turns[turn]?.author === "model");
  const own = [...turns.map(({ content }) => content), ...calls.map((call) => wordsOf(writtenArgs(call)))];
  const behind = [without(posted, own.join("\n")), ...past.calls.flatMap(resultsOf)];
  return { has: (value) => posted.has(value) && behind.some((source) => source.has(value)) };
}

function without(source: Source, words: string): Source {
  const excluded = new Passage(words);
  return { has: (value) => source.has(value) && !excluded.has(value) };
}
