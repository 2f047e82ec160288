import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "./support/desk.ts";

const needsCrashes = test.skipIf(!process.env.TEST_CRASHES);
const LONG = { timeout: 600_000 };

async function chaos(...args: string[]) {
  const child = spawn(process.execPath, ["--import", "tsx", "bench/chaos/main.ts", ...args], { cwd: ROOT });
  onTestFinished(() => void child.kill());
  const [report, details, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  const count = (label: string) => Number(new RegExp(`${label} +(\\d+)`).exec(report)?.[1]);
  return { code, count, output: report + details };
}

needsCrashes("a short chaos run breaks no promise (needs TEST_CRASHES=1)", LONG, async () => {
  // How soon a takeover comes is a speed, which a busy machine cannot be held to.
  const { code, count, output } = await chaos(
    ..."--refunds 60 --rate 1 --takeover 120 --recovery 120".split(" "),
  );
  expect(code, output).toBe(0);
  expect(count("Refunded"), output).toBeGreaterThan(0);
  expect(count("Slowest takeover"), output).toBeGreaterThan(0);
  for (const blow of ["Database silences", "Replicas sent SIGTERM", "Rolling restarts", "Socket cuts"])
    expect(count(blow), output).toBeGreaterThan(0);
  expect(count("Repeats that their key stopped"), output).toBeGreaterThan(0);
  expect(count("Reported as unknown"), output).toBeGreaterThan(0);
  for (const played of ["Alerts that led to a write", "Payloads changed", "Reminders delivered"])
    expect(count(played), output).toBeGreaterThan(0);
});

needsCrashes("the judge objects when guards are removed (needs TEST_CRASHES=1)", LONG, async () => {
  const { code, count, output } = await chaos(
    ..."--refunds 60 --rate 6 --patience 15 --calm --without write-once post-once".split(" "),
  );
  expect(code, output).toBe(1);
  expect(count("Writes made twice"), output).toBeGreaterThan(0);
  expect(count("Slack messages shown twice"), output).toBeGreaterThan(0);
});
