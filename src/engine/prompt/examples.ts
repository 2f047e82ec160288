import type { Example, ToolSpec } from "../../model/model.ts";
import type { Skill } from "../../skills/skill.ts";
import { goesBy, USE_SKILL } from "../../tools/own-names.ts";

const QUOTED = /["“]([^"“”\n]{2,120})["”]/g;
/** Other sentences quote what the skill is not for, or words that are no message at all. */
const USE_FOR =
  /(?<=^|[.!?]\s+|[。！？])(?:Use (?:for|when)|适?用于)(?:["“][^"“”]*["”]|(?!\bnot\b)[^"“.;。；])*/g;
const ONLY_QUOTES = /(?:Use for|适?用于)[:：]?(?:[\s,，、]*(?:or |and )?["“][^"“”]*["”])+(?:[.。]\s*|$)/g;

const CHINESE = /\p{sc=Han}/u;

/** Without these, a small model picks a skill for every message. */
export const SMALL_TALK: readonly Example[] = [
  { message: "good morning!", reply: "Good morning! How can I help?" },
  { message: "谢谢你", reply: "不客气！" },
  { message: "haha, long day", reply: "I hope it ends well!" },
  { message: "今天真累", reply: "辛苦了！" },
  { message: "ok thanks", reply: "You're welcome!" },
  { message: "你是谁呀", reply: "我是 Deskhand，团队的助手。" },
  { message: "can't wait for the holidays", reply: "Not long now!" },
  { message: "知道了，回头见", reply: "回头见！" },
  { message: "what does FYI mean?", reply: "For your information." },
  { message: "这个月过得好快", reply: "是啊！" },
  { message: "just ordered pizza, brb", reply: "Enjoy!" },
  { message: "“回滚”用英语怎么说", reply: "Rollback。" },
  { message: "what can you do?", reply: "`/help` lists it all." },
  { message: "好，我心里有数了", reply: "好的！" },
  { message: "remember the old office? I miss it", reply: "Those were the days!" },
  { message: "nice work, that was fast", reply: "Glad to help!" },
];

/** A skill's own examples, as far as their tools are offered, and under those tools' full names. */
export function workedExamples({ examples = [] }: Skill, tools: readonly ToolSpec[]): Example[] {
  return examples.flatMap(({ say, calls, answer }): Example[] => {
    const made = calls.flatMap(({ tool, result = "", ...call }) => {
      const offered = tools.find((each) => goesBy(each, tool));
      return offered ? { ...call, tool: offered.name, result } : [];
    });
    const reply = answer ?? made.at(-1);
    if (!reply || made.length < calls.length) return [];
    return [{ message: say, before: answer ? made : made.slice(0, -1), reply }];
  });
}

/** A description without the sentences that quote messages. A model that is at work would copy their numbers. */
export function briefDescription(description: string): string {
  const rest = description.replace(ONLY_QUOTES, "").trim();
  return rest || description;
}

/**
 * A small model answers in the language of its last examples, so Chinese ones are kept for a Chinese message. They come
 * last, and the start is the same for everyone.
 */
export function inLanguageOf(message: string, examples: readonly Example[]): readonly Example[] {
  const chinese = examples.filter((example) => CHINESE.test(example.message));
  const others = examples.filter((example) => !chinese.includes(example));
  return CHINESE.test(message) || others.length === 0 ? [...others, ...chinese] : others;
}

/** The messages that a description quotes as its skill's. */
export function quotedIn(description: string): string[] {
  return [...(description.match(USE_FOR) ?? []).join().matchAll(QUOTED)].map(([, message = ""]) => message);
}

/** The phrases that descriptions quote, each with its route. */
export function routingExamples(skills: readonly Skill[]): Example[] {
  const bySkill = skills.map(({ name, description }) =>
    quotedIn(description).map(
      (message): Example => ({ message, reply: { tool: USE_SKILL, args: { name } } }),
    ),
  );
  if (bySkill.flat().length === 0) return [];
  return spreadOut(bySkill.toSpliced(Math.floor(bySkill.length / 2), 0, [...SMALL_TALK]));
}

/** Each list's items at even distances, since a model favours what it saw last. */
export function spreadOut<Item>(lists: readonly (readonly Item[])[]): Item[] {
  return lists
    .flatMap((list) => list.map((item, at) => ({ item, place: (at + 0.5) / list.length })))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
