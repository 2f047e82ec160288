import type { TestProject } from "vitest/node";

export default function announceSkippedSuites({ name }: TestProject) {
  if (name) return;
  if (!process.env.TEST_DATABASE_URL)
    console.log("Skipped: the Postgres suites. Set TEST_DATABASE_URL to run them.");
  if (!process.env.TEST_CRASHES)
    console.log("Skipped: the crash at every commit, and the chaos runs. Set TEST_CRASHES=1 to run them.");
}
