import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../runtime/errors.ts";
import { type LoadedSkills, loadSkills } from "./load.ts";
import { FileProblems } from "./problems.ts";
import type { Skill, SkillProblem } from "./skill.ts";

export interface SkillLibrary {
  /** The same array until a skill changes. */
  all(): readonly Skill[];
  problems(): readonly SkillProblem[];
  close(): Promise<void>;
}

interface LibraryOptions {
  /** Gets the problems found at opening, and then each new one once. */
  onProblems(problems: SkillProblem[]): void;
  /** Called after a skill was added, changed or removed, but not at opening. */
  onReload?(skills: readonly Skill[]): void;
  /** Folders that need not exist yet. Those that are not among `dirs` are searched after them. */
  optionalDirs?: readonly string[];
  intervalMs?: number;
}

const INTERVAL_MS = 1500;
const MOST_WAITS = 4;

/**
 * The skills in some folders, kept up to date. It polls, because file events do not cross network
 * shares and many container mounts, and a watch is lost when its folder is replaced.
 */
export async function openSkillLibrary(
  dirs: readonly string[],
  options: LibraryOptions,
): Promise<SkillLibrary> {
  const { optionalDirs, intervalMs = INTERVAL_MS } = options;
  let current = await loadSkills(dirs, { optionalDirs });
  let reported = new Set<string>();
  let isClosed = false;
  let checking = Promise.resolve();

  const report = (problems: readonly SkillProblem[]): void => {
    const fresh = problems.filter((problem) => !reported.has(keyOf(problem)));
    reported = new Set(problems.map(keyOf));
    if (fresh.length > 0) options.onProblems(fresh);
  };
  const check = async (): Promise<void> => {
    if (!(await hasSettledChanges(current, intervalMs / 10))) return;
    const next = await loadSkills(dirs, { optionalDirs, previous: current });
    if (isClosed) return;
    const isSame = isDeepStrictEqual(next.skills, current.skills);
    current = isSame ? { ...next, skills: current.skills } : next;
    // A file that changed while it was read is no problem yet, and the next look reads it again.
    if (changesSince(current) === "") report(current.problems);
    if (!isSame) options.onReload?.(current.skills);
  };
  const reportFault = (error: unknown): void => {
    const fault = new FileProblems(dirs.join(", "));
    fault.error(1, `The skills could not be reloaded: ${messageOf(error)}.`, "Undo the last change to them.");
    report([...current.problems, ...fault.found]);
  };

  report(current.problems);
  const timer = setTimeout(() => {
    checking = check()
      .catch(reportFault)
      .finally(() => isClosed || timer.refresh());
  }, intervalMs).unref();

  return {
    all: () => current.skills,
    problems: () => current.problems,
    async close() {
      isClosed = true;
      clearTimeout(timer);
      await checking;
    },
  };
}

/** Waits out a save in progress, during which a file may be absent or half written. */
async function hasSettledChanges(loaded: LoadedSkills, pauseMs: number): Promise<boolean> {
  let seen = changesSince(loaded);
  if (seen === "") return false;
  for (let waits = 0, before = ""; waits < MOST_WAITS && seen !== before; waits += 1) {
    await sleep(pauseMs);
    [before, seen] = [seen, changesSince(loaded)];
  }
  return true;
}

function changesSince({ stamps }: LoadedSkills): string {
  return stamps.flatMap((each) => each.changes()).join("\n");
}

/** Without the line, which moves with every edit above it. */
function keyOf({ file, message }: SkillProblem): string {
  return `${file}\n${message}`;
}
