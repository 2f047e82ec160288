import { defineConfig } from "vitest/config";

// The maker is no test, but the stand-ins that it uses run only under Vitest.
export default defineConfig({
  test: {
    include: ["test/released/make.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 600_000,
  },
});
