import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { whenInWords } from "../../src/schedules/describe.ts";
import { fixTiming, nextTimes, readTiming, timingFacts } from "../../src/schedules/timing.ts";
import { nextTime } from "../../src/text/cron.ts";
import { ToolError } from "../../src/tools/tool.ts";

const NOW = Date.parse("2030-03-01T12:00:00Z");
const asker = (timezone?: string, language: "en" | "zh" = "en") => ({
  user: { id: "slack:U1", name: "Mei", timezone },
  timezone: "Asia/Shanghai",
  language,
});
const york = asker("America/New_York");

test.for([
  [{ delay: "20 minutes" }, "2030-03-01 07:20"],
  [{ delay: "90s", at: "", cron: "" }, "2030-03-01 07:01:30"],
  [{ at: "2030-03-02T9:00" }, "2030-03-02 09:00"],
  [{ at: "2030-03-10 02:30" }, "2030-03-10 03:30"],
  [{ at: "2030-11-03 01:30" }, "2030-11-03 01:30-04:00"],
  [{ at: "2030-11-03 01:30-05:00" }, "2030-11-03 01:30-05:00"],
] as const)("%j is fixed as %s, and stays so", ([given, at]) => {
  const fixed = fixTiming(given, york, NOW);
  expect(fixed).toEqual({ at, timezone: "America/New_York" });
  expect(fixTiming(fixed, asker("Europe/Paris"), NOW + 3_600_000)).toEqual(fixed);
});

test.for([
  [{}, "exactly one"],
  [{ at: "2030-03-02 09:00", cron: "0 9 * * *" }, "exactly one"],
  [{ at: "2030-03-02" }, "no date and time"],
  [{ at: "2030-02-30 09:00" }, "no date and time"],
  [{ at: "2030-03-02T09:00:00Z" }, "not the offset"],
  [{ at: "2300-03-02 09:00" }, "ten years"],
  [{ delay: "20" }, "no length"],
  [{ delay: "-5m" }, "no length"],
  [{ delay: "5m", timezone: "Mars/Olympus" }, "no time zone"],
  [{ cron: "0 9 * * *", timezone: "BST" }, "by its city"],
  [{ cron: "0 9 * * *", timezone: "CST" }, "by its city"],
  [{ cron: "0 9 * * *", timezone: "Etc/GMT+8" }, "by its city"],
  [{ cron: "0 9 1-7 * 1" }, "on either"],
  [{ cron: "0 9 30 2 *" }, "no such day"],
  [{ cron: "0 0 9 * * *" }, "five fields"],
  [{ cron: "*/2 * * * *" }, "twelve times"],
] as const)("%j is refused", ([given, why]) => {
  expect(() => fixTiming(given, york, NOW)).toThrow(why);
});

test("an edit can move one to another zone, and its card then gives the time on the asker's clock too", () => {
  const edited = { ...fixTiming({ at: "2030-03-02 09:00" }, york, NOW), timezone: "Asia/Tokyo" };
  expect(timingFacts(readTiming(fixTiming(edited, york, NOW)), york)).toEqual({
    When: "Once, on Sat 2 Mar 2030 09:00",
    "Time zone": "Asia/Tokyo (as asked)",
    "First, on your clock": "Fri 1 Mar 2030 19:00 (America/New_York)",
  });
});

test("any text is either a timing that a card can show, or is refused with a remedy", () => {
  const field = fc.constantFrom(
    "*",
    "0",
    "5",
    "31",
    "L",
    "1-5",
    "*/15",
    "MON",
    "1#2",
    "5L",
    "?",
    "9,17",
    "x",
    "5-1",
  );
  const text = fc.oneof(
    fc.string(),
    fc.array(field, { minLength: 5, maxLength: 5 }).map((fields) => fields.join(" ")),
  );
  fc.assert(
    fc.property(fc.constantFrom("at", "delay", "cron", "cron"), text, (key, value) => {
      try {
        const facts = timingFacts(readTiming(fixTiming({ [key]: value }, asker("UTC"))), york);
        expect(JSON.stringify(facts)).not.toMatch(/Invalid|undefined|NaN/);
      } catch (error) {
        expect(error).toBeInstanceOf(ToolError);
      }
    }),
    { seed: 16, numRuns: 150 },
  );
});

test("a card says the schedule in words, whose zone it is, and the next three times", () => {
  const timing = readTiming({ cron: "0 9 * * 1-5", timezone: "Asia/Shanghai" }, NOW);
  expect(timingFacts(timing, asker())).toEqual({
    When: "At 09:00, Monday through Friday",
    "Time zone": "Asia/Shanghai (the team's)",
    "Next times": "Mon 4 Mar 2030 09:00; Tue 5 Mar 2030 09:00; Wed 6 Mar 2030 09:00",
  });
  expect(timingFacts(timing, asker("Asia/Shanghai", "zh"))).toEqual({
    时间: "在 09:00，星期一至星期五",
    时区: "Asia/Shanghai（你的时区）",
    接下来: "2030年3月4日 周一 09:00；2030年3月5日 周二 09:00；2030年3月6日 周三 09:00",
  });
  expect(whenInWords({ ...timing, cron: "0 9 * * *" }, "en")).toBe("At 09:00, every day");
});

/** Clocks that change by an hour, half an hour and two hours, at midnight, and at a quarter to. */
const CHANGES = [
  ["America/New_York", "2025-03-09", "2025-11-02"],
  ["Europe/London", "2025-03-30", "2025-10-26"],
  ["Australia/Lord_Howe", "2025-10-05", "2025-04-06"],
  ["America/Santiago", "2025-09-07", "2025-04-06"],
  ["America/Havana", "2025-03-09", "2025-11-02"],
  ["Pacific/Chatham", "2025-09-28", "2025-04-06"],
  ["Antarctica/Troll", "2025-03-30", "2025-10-26"],
].flatMap(([zone, ...days]) => days.map((day) => ({ zone: zone!, day })));

test("across a clock change, a daily time fires once a day, at the times on its card, however late a timer rings", () => {
  const [hours, minutes] = [fc.constantFrom(23, 0, 1, 2, 3), fc.constantFrom(0, 15, 30, 50)];
  fc.assert(
    fc.property(
      fc.constantFrom(...CHANGES),
      hours,
      minutes,
      fc.nat(5 * 3_600_000),
      ({ zone, day }, hour, minute, lateMs) => {
        const cron = `${minute} ${hour} * * *`;
        const days = [-1, 0, 1].map((days) =>
          DateTime.fromISO(day, { zone: "UTC" }).plus({ days }).toISODate(),
        );
        const clock = `${hour}:${String(minute).padStart(2, "0")}`;
        const expected = days.map((each) => readTiming({ at: `${each} ${clock}`, timezone: zone }).dueAt);
        const card = nextTimes(readTiming({ cron, timezone: zone }, +expected[0]! - 60_000), 3);
        expect(card).toEqual(expected);
        expect(card.slice(0, 2).map((time) => new Date(nextTime(cron, zone, +time + lateMs)))).toEqual(
          card.slice(1),
        );
      },
    ),
    { seed: 16, numRuns: 120 },
  );
});

test("skipped times keep their order among the others, and an hourly one goes on through a repeated hour", () => {
  const times = (cron: string, from: string) =>
    nextTimes(readTiming({ cron, timezone: "America/New_York" }, Date.parse(from)), 5).map((time) =>
      time.toISOString().slice(8, 16),
    );
  expect(times("0,30 1-3 * * *", "2025-03-09T05:00Z")).toEqual([
    "09T06:00",
    "09T06:30",
    "09T07:00",
    "09T07:30",
    "10T05:00",
  ]);
  expect(times("30 * * * *", "2025-11-02T04:00Z")).toEqual([
    "02T04:30",
    "02T05:30",
    "02T06:30",
    "02T07:30",
    "02T08:30",
  ]);
});
