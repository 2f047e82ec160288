import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startModel } from "../support/model-stand-in.ts";

/** A folder whose deskhand.yaml holds these keys. */
export function folderWith(keys: object) {
  const cwd = mkdtempSync(join(tmpdir(), "deskhand-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "deskhand.yaml"), JSON.stringify(keys));
  return cwd;
}

/** A stand-in that must see no violation by the end of the test. One is a key that is not its own. */
export async function provider(...options: Parameters<typeof startModel>) {
  const server = await startModel(...options);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return server;
}
