import fc from "fast-check";
import { expect, test } from "vitest";
import { scheduleConfig } from "../../src/intake/schedule.ts";
import { dueTimes } from "../../src/text/cron.ts";

const between = (cron: string, zone: string, from: string, to: string) =>
  dueTimes(cron, zone, Date.parse(from), Date.parse(to), 100).map((time) => new Date(time).toISOString());

test("times are in the schedule's zone", () => {
  expect(between("0 17 * * 5", "Asia/Shanghai", "2025-06-16T00:00Z", "2025-06-23T00:00Z")).toEqual([
    "2025-06-20T09:00:00.000Z",
  ]);
});

test.for([
  ["30 2 * * *", "2025-03-08T05:00Z"],
  ["30 1 * * *", "2025-11-01T04:00Z"],
])("%s runs once a day across a clock change, however the days are cut into ticks", ([cron, from]) => {
  const start = Date.parse(from!);
  const minutes = 3 * 24 * 60 - 60;
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1440, max: 1740 }), { maxLength: 12 }), (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b), minutes].map((minute) => start + minute * 60_000);
      const due = edges
        .slice(1)
        .flatMap((edge, index) => dueTimes(cron!, "America/New_York", edges[index]!, edge, 100));
      expect(due).toHaveLength(3);
    }),
    { seed: 6, numRuns: 60 },
  );
});

test.for(["17 * *", "61 * * * *", "H * * * *", "every friday"])("%j is no schedule", (cron) => {
  expect(scheduleConfig.safeParse({ cron, run: "/x", to: "slack:C1", as: "a" }).error?.message).toContain(
    "five fields",
  );
});

test("a day that its month lacks is named as the fault", () => {
  const faultOf = (cron: string) =>
    scheduleConfig.safeParse({ cron, run: "/x", to: "slack:C1", as: "a" }).error?.message;
  for (const cron of ["0 9 30 2 *", "0 9 31 4,6 *"]) expect(faultOf(cron)).toContain("no such day");
  expect(faultOf("0 9 L 2 *")).toBeUndefined();
});
