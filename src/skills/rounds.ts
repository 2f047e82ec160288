import { isMap } from "yaml";
import type { Limits } from "../runtime/limits.ts";
import { type Frontmatter, scalarText } from "./frontmatter.ts";
import type { FileProblems } from "./problems.ts";
import type { Skill } from "./skill.ts";

/** It may stand at the top, or under `metadata`, where other programs that read the file allow it. */
export function readRounds({ field, lineOf }: Frontmatter, problems: FileProblems): number | undefined {
  const metadata = field("metadata")?.value;
  const value = field("rounds")?.value ?? (isMap(metadata) ? metadata.get("rounds", true) : undefined);
  if (!value) return undefined;
  const text = scalarText(value) ?? "";
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  problems.warn(lineOf(value), '"rounds" is ignored: it is not a whole number.', "Write it as `rounds: 12`.");
  return undefined;
}

/** The rounds that a run has under this skill. The operator's limits have the last word. */
export function roundsUnder(
  skill: Skill | undefined,
  limits: Pick<Limits, "rounds" | "skillRounds">,
): number {
  return Math.max(limits.rounds, Math.min(skill?.rounds ?? 0, limits.skillRounds));
}
