import { defineConfig } from "vitest/config";

// Stories run once on each database.
const onPostgres = {
  extends: true,
  test: {
    name: "postgres",
    include: ["test/stories/*.test.ts", "test/store/{races,locks}.test.ts"],
    provide: { database: "postgres" },
  },
} as const;

export default defineConfig({
  test: {
    // Generous, because no test asserts a speed and small CI machines stall.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: Number(process.env.TEST_PATIENCE_MS ?? 60_000), interval: 25 } },
    maxWorkers: "100%",
    globalSetup: "test/support/global-setup.ts",
    projects: [
      {
        extends: true,
        test: { name: "embedded", include: ["test/**/*.test.ts"], provide: { database: "embedded" } },
      },
      ...(process.env.TEST_DATABASE_URL ? [onPostgres] : []),
    ],
  },
});
