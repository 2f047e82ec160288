import { answerTo } from "../rig/script.ts";
import type { Story } from "./customer.ts";

export interface Evidence {
  stories: Story[];
  refunds: ReadonlyMap<string, number[]>;
  /** The orders whose refund was made, and whose result the bot cannot have heard. */
  unheard: ReadonlySet<string>;
  takeoversMs: number[];
  takeoverLimitMs: number;
  violations: string[];
}

const DONE = /Done:/;
const UNKNOWN = /The outcome is unknown/;
const NOT_DONE = /Nothing was changed|confirmed that it did not happen|Failed:/;
const CORRECTION = /did happen after all/;

export const says = ({ chat }: Story, words: RegExp): boolean =>
  chat.shown().some(({ text }) => words.test(text));

export function repeats({ chat }: Story): number {
  const texts = chat.shown().map(({ text }) => text);
  return texts.length - new Set(texts).size;
}

/** What broke each promise, from what people saw and what the shop did. It never looks into the database. */
export function judge({
  stories,
  refunds,
  unheard,
  takeoversMs,
  takeoverLimitMs,
  violations,
}: Evidence): Record<string, string[]> {
  const made = ({ order }: Story): number[] => refunds.get(order) ?? [];
  const where = (broken: (story: Story) => boolean): string[] =>
    stories.filter(broken).map(({ order }) => order);
  const answered = (story: Story): boolean =>
    story.chat.shown().some(({ text }) => text.includes(answerTo(story.order)));
  return {
    "Messages never acknowledged": where(({ acked }) => !acked),
    "Acknowledged messages lost": where((story) => story.acked && !answered(story)),
    "Writes unapproved": where((story) => made(story).some((at) => at < (story.approvedAt ?? Infinity))),
    "Writes made twice": where((story) => made(story).length > 1),
    "Slack messages shown twice": where((story) => story.platform === "Slack" && repeats(story) > 0),
    "Unknown outcomes not reported": where((story) => unheard.has(story.order) && !says(story, UNKNOWN)),
    "Outcomes untold or told wrong": where((story) =>
      made(story).length > 0
        ? !(says(story, DONE) || says(story, UNKNOWN)) || (says(story, NOT_DONE) && !says(story, CORRECTION))
        : says(story, DONE) || !says(story, NOT_DONE),
    ),
    [`Takeovers slower than ${takeoverLimitMs / 1000} s`]: takeoversMs
      .filter((ms) => ms > takeoverLimitMs)
      .map((ms) => `${Math.round(ms)} ms`),
    "Calls that a stand-in refused": violations,
  };
}
