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
  deaths: string[];
}

const DONE = /Ran:|Result:/;
const UNKNOWN = /The outcome is unknown/;
const NOT_DONE = /Nothing was changed|confirmed that it did not happen|Failed:/;
const CORRECTION = /did run after all/;
const DECISIONS = ["Approve", "It happened"];

export const says = ({ chat }: Story, words: RegExp): boolean =>
  chat.shown().some(({ text }) => words.test(text));

export function repeats({ chat }: Story): number {
  const texts = chat.shown().map(({ text }) => text);
  return texts.length - new Set(texts).size;
}

/** A card that was posted twice shows here, since only one copy is redrawn. */
function stillAsks({ chat }: Story): boolean {
  return chat.shown().some(({ buttons }) => buttons.some(({ label }) => DECISIONS.includes(label)));
}

/** What broke each promise, from what people saw and what the shop did. It never looks into the database. */
export function judge({
  stories,
  refunds,
  unheard,
  takeoversMs,
  takeoverLimitMs,
  violations,
  deaths,
}: Evidence): Record<string, string[]> {
  const made = ({ order }: Story): number[] => refunds.get(order) ?? [];
  const where = (broken: (story: Story) => boolean): string[] =>
    stories.filter(broken).map(({ order }) => order);
  const approvals = new Map(stories.map(({ order, approvedAt }) => [order, approvedAt]));
  const refunded = (broken: (times: number[], order: string) => boolean): string[] =>
    [...refunds].filter(([order, times]) => broken(times, order)).map(([order]) => order);
  const answered = (story: Story): boolean =>
    story.chat.shown().some(({ text }) => text.includes(answerTo(story.order)));
  return {
    "Messages never acknowledged": where(({ acked }) => !acked),
    "Acknowledged messages lost": where((story) => story.acked && !answered(story)),
    "Writes unapproved": refunded((times, order) =>
      times.some((at) => at < (approvals.get(order) ?? Infinity)),
    ),
    "Writes made twice": refunded((times) => times.length > 1),
    "Approved writes dropped": where(
      (story) => story.approvedAt !== undefined && made(story).length === 0 && !says(story, UNKNOWN),
    ),
    "Slack messages shown twice": where((story) => story.platform === "Slack" && repeats(story) > 0),
    "Cards left open": where(stillAsks),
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
    "Replicas that died by themselves": deaths,
  };
}
