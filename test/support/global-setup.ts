import type { TestProject } from "vitest/node";
import { prepareTemplates } from "./database.ts";

export default async function setUp({ name }: TestProject) {
  if (name) return;
  await prepareTemplates();
  if (!process.env.TEST_DATABASE_URL)
    console.log("Skipped: the Postgres suites. Set TEST_DATABASE_URL to run them.");
  if (!process.env.TEST_REDMINE_URL)
    console.log("Skipped: the tests against a real Redmine. Start .ci/redmine.sh and set TEST_REDMINE_URL.");
  if (!process.env.TEST_LLAMA_URL)
    console.log("Skipped: the tests against a real llama.cpp. Start llama-server and set TEST_LLAMA_URL.");
  if (!process.env.TEST_SLOW && !process.env.TEST_CRASHES)
    console.log(
      "Skipped: the slow tests, most of which start processes or a browser. Set TEST_SLOW=1 to run them.",
    );
  if (!process.env.TEST_CRASHES)
    console.log("Skipped: the crash at every commit, and the chaos runs. Set TEST_CRASHES=1 to run them.");
}
