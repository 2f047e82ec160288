import { asks, isAnswered, type Story } from "./customer.ts";
import type { Arrival } from "./ledger.ts";
import type { Shown } from "./platforms.ts";
import { comings } from "./reminder.ts";

export interface Evidence {
  stories: Story[];
  arrivals: ReadonlyMap<string, Arrival[]>;
  takeoversMs: number[];
  takeoverLimitMs: number;
  violations: string[];
  deaths: string[];
}

const DONE = /Ran:|Result:/;
const UNKNOWN = /The outcome is unknown/;
const NOT_DONE = /Nothing was changed|confirmed that it did not happen|Failed:/;
const CORRECTION = /did run after all/;
const HEADING = /^Trigger: /m;
const COUNT = /Received ([\d,]+) times/;
const CHANGED = /The payload has changed/;

export const says = ({ chat }: Story, words: RegExp): boolean =>
  chat.shown().some(({ text }) => words.test(text));

export function repeats({ chat, hook }: Story): number {
  // A request that its sender gave up on may be stored late, and so change the payload back and forth.
  const mayFlap = hook && hook.sent > hook.acknowledged;
  const texts = chat
    .shown()
    .map(({ text, postedAs }) => postedAs ?? text)
    .filter((text) => !(mayFlap && CHANGED.test(text)));
  return texts.length - new Set(texts).size;
}

const stillAsks = ({ chat }: Story): boolean => chat.shown().some(asks);
const showsTwice = (story: Story): boolean => story.platform === "Slack" && repeats(story) > 0;

const headings = ({ chat }: Story): Shown[] => chat.shown().filter(({ text }) => HEADING.test(text));

/** A heading is a card, which not even DingTalk may repeat. */
const hasTwoThreads = (story: Story): boolean =>
  story.hook !== undefined &&
  (headings(story).length > 1 || new Set(story.chat.shown().map(({ thread }) => thread)).size > 1);

/** A copy whose answer was lost may have been counted, or not. */
function isMiscounted(story: Story): boolean {
  const [heading] = headings(story);
  if (!story.hook || !heading) return false;
  const count = Number(COUNT.exec(heading.text)?.[1]?.replaceAll(",", "") ?? 1);
  return count < story.hook.acknowledged || count > story.hook.sent;
}

const hidesChange = (story: Story): boolean => story.hook?.changed === true && !says(story, CHANGED);

/** DingTalk may show one message twice, but two runs give two different answers. */
function cameTwice(story: Story): boolean {
  const texts = comings(story).map(({ text }) => text);
  return (story.platform === "Slack" ? texts.length : new Set(texts).size) > 1;
}

/** What the bot may still mend after its answer, by redrawing a card, taking a copy back or telling of a change. */
export const isUntidy = (story: Story): boolean =>
  [stillAsks, showsTwice, hasTwoThreads, isMiscounted, hidesChange].some((holds) => holds(story));

/** What broke each promise, from what people saw and what the shop did. It never looks into the database. */
export function judge({
  stories,
  arrivals,
  takeoversMs,
  takeoverLimitMs,
  violations,
  deaths,
}: Evidence): Record<string, string[]> {
  const made = ({ order }: Story): Arrival[] => arrivals.get(order)?.filter(({ acted }) => acted) ?? [];
  const unheard = ({ order }: Story): boolean =>
    arrivals.get(order)?.every(({ answered }) => !answered) ?? false;
  const where = (broken: (story: Story) => boolean): string[] =>
    stories.filter(broken).map(({ order }) => order);
  const whereRefund = (broken: (story: Story) => boolean): string[] =>
    where((story) => !story.reminder && broken(story));
  const approvals = new Map(stories.map(({ order, approvedAt }) => [order, approvedAt]));
  const written = (broken: (writes: Arrival[], order: string) => boolean): string[] =>
    [...arrivals].filter(([order, writes]) => broken(writes, order)).map(([order]) => order);
  return {
    "Messages never acknowledged": where(({ acked }) => !acked),
    "Acknowledged messages lost": where((story) => story.acked && !isAnswered(story)),
    "Acknowledged clicks lost": where(
      (story) =>
        !isAnswered(story) && story.chat.shown().some((card) => asks(card) && story.clicked.has(card.id)),
    ),
    "Writes unapproved": written((writes, order) =>
      writes.some(({ at }) => at < (approvals.get(order) ?? Infinity)),
    ),
    "Writes made twice": written((writes) => writes.filter(({ acted }) => acted).length > 1),
    "Writes without one key": written((writes) => writes.some(({ key }) => !key || key !== writes[0]!.key)),
    "Approved writes dropped": whereRefund(
      (story) => story.approvedAt !== undefined && made(story).length === 0 && !says(story, UNKNOWN),
    ),
    "Slack messages shown twice": where(showsTwice),
    "Cards left open": where(stillAsks),
    "Unknown outcomes not reported": where((story) => unheard(story) && !says(story, UNKNOWN)),
    "Outcomes untold or told wrong": whereRefund((story) =>
      made(story).length > 0
        ? !(says(story, DONE) || says(story, UNKNOWN)) || (says(story, NOT_DONE) && !says(story, CORRECTION))
        : says(story, DONE) || !says(story, NOT_DONE),
    ),
    "Acknowledged hooks with no thread": where(
      (story) => (story.hook?.acknowledged ?? 0) > 0 && headings(story).length === 0,
    ),
    "Hooks with two threads": where(hasTwoThreads),
    "Hooks miscounted": where(isMiscounted),
    "Changed payloads not shown": where(hidesChange),
    "Approved reminders that never came": where(
      (story) =>
        story.reminder !== undefined && story.approvedAt !== undefined && comings(story).length === 0,
    ),
    "Reminders unapproved": where((story) => story.approvedAt === undefined && comings(story).length > 0),
    "Reminders that came twice": where(cameTwice),
    // A card with no time on it fails too.
    "Reminders that came early": where(
      (story) => !comings(story).every(({ at }) => at >= story.reminder!.dueAt),
    ),
    "Takeovers too slow": takeoversMs
      .filter((ms) => ms > takeoverLimitMs)
      .map((ms) => `${Math.round(ms)} ms`),
    "Calls that a stand-in refused": violations,
    "Replicas that died by themselves": deaths,
  };
}
