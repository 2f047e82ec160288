import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { createPostgres, prepareDataDir } from "./database.ts";

declare module "vitest" {
  interface ProvidedContext {
    database: "embedded" | "postgres";
  }
}

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const PAYMENTS = `---
name: payments
description: Read balances and pay people.
tools: [balance, pay, pay_safely]
---
Check the balance before you pay.
`;

export interface DeskOptions {
  config?: object;
  /** More files, by their path from the config. */
  files?: Record<string, string>;
  env?: Record<string, string>;
  /** Its Postgres database has had no migration. */
  empty?: boolean;
}

/** An operator's folder: a config, a skill, tools with a ledger, and the database that this test project uses. */
export async function createDesk({ config, files, env, empty }: DeskOptions = {}) {
  const dir = mkdtempSync(join(tmpdir(), "deskhand-"));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  };
  const configure = (more?: object) =>
    write("deskhand.yaml", stringify({ timezone: "UTC", tools: ["./tools.mjs"], ...config, ...more }));
  configure();
  write("ledger.jsonl", "");
  write("skills/payments/SKILL.md", PAYMENTS);
  write(
    "tools.mjs",
    `import { toolsFor } from ${JSON.stringify(new URL("tools.mjs", import.meta.url).href)};
     export default toolsFor(${JSON.stringify(dir)});`,
  );
  for (const [path, text] of Object.entries(files ?? {})) write(path, text);

  const needsOne = !env?.DATABASE_URL;
  const postgres =
    needsOne && inject("database") === "postgres" ? await createPostgres({ empty }) : undefined;
  if (needsOne && !postgres) await prepareDataDir(join(dir, ".deskhand"));
  // Hooks run last in, first out, so whatever uses the folder has stopped by now.
  onTestFinished(async () => {
    await postgres?.drop();
    rmSync(dir, { recursive: true, force: true });
  });
  return {
    dir,
    write,
    configure,
    postgresUrl: postgres?.url,
    env: { PORT: "0", ...(postgres && { DATABASE_URL: postgres.url }), ...env } as Record<string, string>,
    /** Every call that reached one of the test's own tools. */
    calls: (tool?: string): any[] =>
      readFileSync(join(dir, "ledger.jsonl"), "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .filter((call) => !tool || call.tool === tool),
    /** Lets calls made with `how: "hold"` return. */
    release: () => write("released", ""),
  };
}

export type Desk = Awaited<ReturnType<typeof createDesk>>;
