import type { Sorting } from "../../model/model.ts";
import { topicOf } from "../../parts/for-model.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Run } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { quotedIn, SMALL_TALK, spreadOut } from "./examples.ts";
import { briefSkillLines } from "./system.ts";

// The request in which a small model only names the skill for a message.

type Sorted = Sorting["examples"][number];

/** No skill's name has a space. */
const NONE = "no skill";
const TASK =
  "You sort the messages that an operations and support team sends to its assistant. Name the skill that does what the message asks for.";
const NONE_IS = "Small talk, thanks, or a general question that needs none of the team's data.";

/** A small model's context often holds 8,000. */
const EXAMPLE_TOKENS = 5_600;
/** What a chat template puts around one exchange. */
const TOKENS_AROUND = 17;
const MOST_OF_ONE = 40;
const MESSAGE_CHARS = 1_000;
const CONTEXT_CHARS = 200;

/** These mean nothing alone, so they stay with the skill before. */
const FOLLOW_UPS = [
  "and the one after that?",
  "换成另一个呢",
  "yes, go ahead",
  "make it Tuesday",
  "就这样办吧",
  "just the first three",
];

/**
 * Words between people may ask nothing of the bot, and a reply to a card or a question needs the whole conversation.
 * A skill that only a command starts could not be named, and so would always be left.
 */
export function isToBeSorted(
  { turns, followUp, waitingRuns, text }: Run,
  active: Skill | undefined,
): boolean {
  const isPlain = !followUp && !text.startsWith("/") && Object.keys(waitingRuns).length === 0;
  return turns.length === 0 && isPlain && active?.modelInvocable !== false;
}

export function sortingFor(skills: readonly Skill[], run: Run, history: readonly Run[]): Sorting {
  const names = skills.map(({ name }) => name);
  const last = history.findLast(({ end }) => end !== "reset");
  const context = topicOf({ ...run, text: "" });
  const lines = [
    last && after({ message: last.text, name: last.skill ?? NONE }),
    context && `(With ${JSON.stringify(clip(context, CONTEXT_CHARS))})`,
    clip(run.text, MESSAGE_CHARS),
  ];
  return {
    instructions: `${TASK}\n\n${briefSkillLines(skills)}\n- ${NONE}: ${NONE_IS}`,
    examples: examplesOf(skills),
    message: lines.filter(Boolean).join("\n"),
    names,
    none: NONE,
    active: names.find((name) => name === run.skill),
  };
}

function after({ message, name }: Sorted): string {
  return `(After ${JSON.stringify(clip(message, CONTEXT_CHARS))}, for ${name})`;
}

/** What descriptions quote and what worked examples begin with, and small talk. The longest lists are cut to fit. */
function examplesOf(skills: readonly Skill[]): Sorted[] {
  const bySkill = skills
    .map(({ name, description, examples = [] }) =>
      [...new Set([...quotedIn(description), ...examples.map(({ say }) => say)])]
        .filter(({ length }) => length <= CONTEXT_CHARS)
        .map((message) => ({ message, name })),
    )
    .filter(({ length }) => length > 0);
  if (bySkill.length === 0) return [];
  const all = [...bySkill, SMALL_TALK.map(({ message }) => ({ message, name: NONE }))];
  let lists = [...all, secondMessages(all)];
  for (let most = MOST_OF_ONE; most > 0 && tokensOf(lists.flat()) > EXAMPLE_TOKENS; most--)
    lists = lists.map((list) => list.slice(0, most));
  return spreadOut(lists);
}

/** In turn, one that needs another skill than the message before it, and one that stays with that skill. */
function secondMessages(lists: readonly Sorted[][]): Sorted[] {
  return lists.slice(0, 2 * FOLLOW_UPS.length).flatMap(([first], at) => {
    const other = lists.at(-1 - at) ?? [];
    const second =
      at % 2 ? first && { ...first, message: FOLLOW_UPS[(at - 1) / 2] } : other[at % other.length];
    return first && second ? { ...second, message: `${after(first)}\n${second.message}` } : [];
  });
}

function tokensOf(examples: readonly Sorted[]): number {
  return examples.reduce((sum, { message }) => sum + TOKENS_AROUND + Buffer.byteLength(message) / 4, 0);
}
