import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../rig/bot.ts";
import { scratchFolder } from "../rig/exit.ts";

export const GUARDS = {
  "write-once": {
    file: "plugins/mcp/call.js",
    guard: '(tool?.effect !== "write" || tool.idempotent)',
    without: "true",
  },
  "post-once": {
    file: "plugins/slack/send.js",
    guard: "mayExist = delivery.retry",
    without: "mayExist = false",
  },
  "hook-once": { file: "triggers/fire.js", guard: "if (!firing)", without: "if (true)" },
};

/** Returns the root of a copy of the build that lacks these guards. */
export function buildWithout(names: readonly (keyof typeof GUARDS)[]): string {
  const root = scratchFolder();
  cpSync(join(ROOT, "dist"), join(root, "dist"), { recursive: true });
  for (const name of ["node_modules", "drizzle", "skills", "package.json"])
    symlinkSync(join(ROOT, name), join(root, name));
  for (const name of names) {
    const change = GUARDS[name];
    const path = join(root, "dist", change.file);
    const code = readFileSync(path, "utf8");
    if (!code.includes(change.guard)) throw new Error(`The guard "${name}" is no longer in ${change.file}.`);
    writeFileSync(path, code.replace(change.guard, change.without));
  }
  return root;
}
