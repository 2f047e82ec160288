import { expect, onTestFinished, test, vi } from "vitest";
import { judge } from "../bench/chaos/judge.ts";
import { Progress } from "../bench/rig/progress.ts";
import { answerTo } from "../bench/rig/script.ts";

const message = (text: string, ...labels: string[]) => ({
  id: text,
  text,
  buttons: labels.map((label) => ({ label })),
});
const [ANSWER, DONE, FAILED] = [message(answerTo("A1")), message("Ran: refund"), message("Failed: refund")];
const UNKNOWN = message("The outcome is unknown");
const CARD = message("Approval needed", "Approve", "Deny");
const MADE = { at: 2, key: "k", acted: true, answered: true };
const UNHEARD = { ...MADE, answered: false };
const REPEAT = { ...MADE, acted: false };

function objections({ shown = [DONE, ANSWER], refunds = { A1: [MADE] }, story = {}, ...rest }: any) {
  const chat = { shown: () => shown };
  const verdict = judge({
    stories: [
      { order: "A1", platform: "Slack", acked: true, approvedAt: 1, clicked: new Set(), chat, ...story },
    ],
    arrivals: new Map(Object.entries(refunds)),
    takeoversMs: [10_000],
    takeoverLimitMs: 15_000,
    violations: [],
    deaths: [],
    ...rest,
  });
  return Object.keys(verdict).filter((label) => verdict[label]!.length > 0);
}

test.for<[string, object]>([
  ["a refund made once", {}],
  [
    "a denial",
    { story: { approvedAt: undefined }, refunds: {}, shown: [message("Nothing was changed"), ANSWER] },
  ],
  ["an unknown outcome that is reported", { refunds: { A1: [UNHEARD] }, shown: [UNKNOWN, ANSWER] }],
  ["a lost answer that a repeat under the same key made up for", { refunds: { A1: [UNHEARD, REPEAT] } }],
  ["any takeover, beside a busy loop", { takeoversMs: [600_000], takeoverLimitMs: Infinity }],
  ["a repeat in DingTalk", { story: { platform: "DingTalk" }, shown: [DONE, DONE, ANSWER] }],
])("the judge accepts %s", ([, evidence]) => {
  expect(objections(evidence)).toEqual([]);
});

test.for<[string, object]>([
  ["Messages never acknowledged", { story: { acked: false } }],
  ["Acknowledged messages lost", { shown: [DONE] }],
  ["Writes unapproved", { story: { approvedAt: 3 } }],
  ["Writes unapproved", { refunds: { A1: [MADE], B9: [MADE] } }],
  ["Writes made twice", { refunds: { A1: [MADE, MADE] } }],
  ["Writes without one key", { refunds: { A1: [MADE, { ...REPEAT, key: "another" }] } }],
  ["Writes without one key", { refunds: { A1: [{ ...MADE, key: undefined }] } }],
  ["Unknown outcomes not reported", { refunds: { A1: [UNHEARD, { ...REPEAT, answered: false }] } }],
  ["Approved writes dropped", { refunds: {}, shown: [FAILED, ANSWER] }],
  ["Slack messages shown twice", { shown: [DONE, ANSWER, ANSWER] }],
  ["Cards left open", { shown: [CARD, DONE, ANSWER] }],
  ["Unknown outcomes not reported", { refunds: { A1: [UNHEARD] } }],
  ["Outcomes untold or told wrong", { shown: [FAILED, ANSWER] }],
  ["Takeovers too slow", { takeoversMs: [16_000] }],
  ["Calls that a stand-in refused", { violations: ["invalid_blocks"] }],
  ["Replicas that died by themselves", { deaths: ["r1: TypeError"] }],
])("the judge objects: %s (%#)", ([objection, evidence]) => {
  expect(objections(evidence)).toEqual([objection]);
});

const heading = (status: string, more = {}) => ({ ...message(`Trigger: alerts\n${status}`), ...more });
const [ONCE, THRICE] = [heading("Received 09:00."), heading("Received 3 times, first 09:00.")];
const CHANGED = message("The payload has changed.\nseverity: warning → critical");

function alert(shown: object[], hook = {}, { platform = "Slack", ...evidence }: any = {}) {
  const story = { platform, hook: { sent: 3, acknowledged: 3, changed: false, ...hook }, ...evidence.story };
  return { ...evidence, shown: [...shown, DONE, ANSWER], story };
}

const DUE = 5000;
const came = (at = DUE, text = "⏰ Reminder: report on A1") => ({ ...message(text), at });
const report = (number: number) => came(DUE, `Report ${number} on A1.`);

function reminder(shown: object[], story = {}) {
  return { refunds: {}, shown: [ANSWER, ...shown], story: { reminder: { dueAt: DUE }, ...story } };
}

const DINGTALK = { platform: "DingTalk" };

test.for<[string, object]>([
  ["three copies of a hook in one thread", alert([THRICE])],
  ["a copy that was counted though its answer was lost", alert([THRICE], { acknowledged: 2 })],
  ["a copy that failed and was not counted", alert([THRICE], { sent: 4 })],
  ["a thousand copies", alert([heading("Received 1,000 times")], { sent: 1000, acknowledged: 1000 })],
  ["a changed payload that is shown", alert([THRICE, CHANGED], { changed: true })],
  ["a change that a late request made again", alert([THRICE, CHANGED, CHANGED], { changed: true, sent: 5 })],
  ["a reminder on time", reminder([came()])],
  ["a late reminder", reminder([came(DUE + 60_000)])],
  ["a denied reminder that stays away", reminder([], { approvedAt: undefined })],
  ["a reminder that DingTalk repeats", reminder([came(), came()], DINGTALK)],
  ["a scheduled answer that DingTalk repeats", reminder([report(1), report(1)], DINGTALK)],
])("the judge accepts %s", ([, evidence]) => {
  expect(objections(evidence)).toEqual([]);
});

test.for<[string, object]>([
  ["Acknowledged hooks with no thread", alert([])],
  ["Hooks with two threads", alert([THRICE, ONCE])],
  ["Hooks with two threads", alert([THRICE, THRICE], {}, DINGTALK)],
  ["Hooks with two threads", alert([{ ...THRICE, thread: "another" }])],
  ["Hooks miscounted", alert([ONCE])],
  ["Hooks miscounted", alert([THRICE], { sent: 4, acknowledged: 4 })],
  ["Hooks miscounted", alert([THRICE], { sent: 2, acknowledged: 2 })],
  ["Changed payloads not shown", alert([THRICE], { changed: true })],
  ["Slack messages shown twice", alert([THRICE, CHANGED, CHANGED], { changed: true })],
  ["Writes made twice", alert([THRICE], {}, { refunds: { A1: [MADE, MADE] } })],
  ["Writes unapproved", alert([THRICE], {}, { story: { approvedAt: undefined } })],
  ["Approved reminders that never came", reminder([])],
  ["Reminders unapproved", reminder([came()], { approvedAt: undefined })],
  ["Reminders that came twice", reminder([came(), came(DUE, "⏰ Reminder: report on A1\nThis is late.")])],
  ["Reminders that came twice", reminder([report(1), report(2)], DINGTALK)],
  ["Reminders that came early", reminder([came(DUE - 1)])],
  ["Reminders that came early", reminder([came()], { reminder: { dueAt: Number.NaN } })],
])("the judge objects to an alert or a reminder: %s (%#)", ([objection, evidence]) => {
  expect(objections(evidence)).toEqual([objection]);
});

test("the judge knows a card's copy after the other was redrawn", () => {
  const copy = { ...CARD, postedAs: CARD.text };
  const redrawn = { ...message("Approved"), postedAs: CARD.text };
  expect(objections({ shown: [copy, redrawn, DONE, ANSWER] })).toContain("Slack messages shown twice");
});

test("the judge tells a click that was lost from one that was never acknowledged", () => {
  const stuck = { shown: [CARD], refunds: {} };
  const lost = "Acknowledged clicks lost";
  expect(objections({ ...stuck, story: { clicked: new Set([CARD.id]) } })).toContain(lost);
  expect(objections(stuck)).not.toContain(lost);
});

test("the judge waits for as long as anything moves, and no longer", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const progress = new Progress(1000);
  const ended = vi.fn();
  void progress.waitFor(new Promise(() => {})).then(ended);
  for (let step = 0; step < 10; step++) {
    await vi.advanceTimersByTimeAsync(900);
    progress.mark();
  }
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1001);
  expect(ended).toHaveBeenCalledWith(false);
});
