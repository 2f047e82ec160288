import { existsSync, statfsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

// Each story copies and syncs a database, which is quicker in memory. A container may have too little of it.
const MEMORY = "/dev/shm";
const memory = existsSync(MEMORY) ? statfsSync(MEMORY) : null;
if (memory && memory.bavail * memory.bsize > 2e9) process.env.TMPDIR ??= MEMORY;

/** A file that takes minutes must not start last, and leave the other workers idle. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(/(crashes|chaos)\.test/.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

/** They are about a platform, a model or a toolkit, and other stories make the same queries. */
const ON_ONE_DATABASE = [
  ...["dingtalk", "slack-conversation", "lists-on-slack", "parts", "injection", "instructions"],
  ...["providers", "slow-model", "many-skills", "signing-in", "skills", "colleague", "elicitation"],
  ...["weak-model", "real-work", "refunds", "operations", "data", "connections", "oauth", "apis"],
];

/** They take half the time on Postgres, so where there is one they run only there. */
const QUICKER_ON_POSTGRES =
  "test/stories/{policy-model,policy,trackers,dingtalk-cards,look-ups,tasks}.test.ts";

// The other stories run once on each database.
const onPostgres = {
  extends: true,
  test: {
    name: "postgres",
    include: ["test/stories/*.test.ts", "test/store/{races,locks,prepared,dispatcher,vault}.test.ts"],
    exclude: [`test/stories/{${ON_ONE_DATABASE.join(",")}}.test.ts`],
    provide: { database: "postgres" },
  },
} as const;

export default defineConfig({
  test: {
    // Generous, because no test asserts a speed and small CI machines stall.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: Number(process.env.TEST_PATIENCE_MS ?? 60_000), interval: 25 } },
    // Stories spend about a third of their time waiting.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Loading the product and compiling PGlite take seconds, so each worker does it once.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    sequence: { sequencer: LongestFirst },
    tags: [
      {
        name: "slow",
        description: "Starts processes or a browser, or takes many seconds.",
        skip: !process.env.TEST_SLOW && !process.env.TEST_CRASHES,
      },
    ],
    globalSetup: "test/support/global-setup.ts",
    projects: [
      {
        extends: true,
        test: {
          name: "embedded",
          include: ["test/**/*.test.ts"],
          exclude: process.env.TEST_DATABASE_URL ? [QUICKER_ON_POSTGRES] : [],
          provide: { database: "embedded" },
        },
      },
      ...(process.env.TEST_DATABASE_URL ? [onPostgres] : []),
    ],
  },
});
