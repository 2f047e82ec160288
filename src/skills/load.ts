import { basename, dirname } from "node:path";
import type { Skill, SkillProblem } from "../core/skill.ts";
import { findSkills, type SkillFolder } from "./find.ts";
import { FileProblems } from "./problems.ts";
import { readText } from "./read-text.ts";
import { commandName, parseSkill } from "./skill-file.ts";
import { hintFor, parseWorkflow } from "./workflow-file.ts";

interface Loaded {
  name: string;
  nameLine: number;
  /** Null after an error. */
  skill: Skill | null;
  problems: SkillProblem[];
}

/** Loads every skill in or under the folders, sorted by name. A broken one is reported and stops no other. */
export async function loadSkills(
  dirs: readonly string[],
): Promise<{ skills: Skill[]; problems: SkillProblem[] }> {
  const skills = new Map<string, Skill>();
  const problems: SkillProblem[] = [];
  const searches = await Promise.all(dirs.map(findSkills));
  problems.push(...searches.flatMap((search) => search.problems));
  // A folder that is named twice counts once, in its last place.
  const found = searches.flatMap((search) => search.folders);
  const folders = found.filter((it) => found.findLast(({ realPath }) => realPath === it.realPath) === it);

  for (const folder of folders) {
    const { name, nameLine, skill, problems: own } = await loadSkill(folder);
    const clash = new FileProblems(folder.skillFile);
    const earlier = skills.get(name);
    if (earlier) {
      // A replacement may exist to take tools away, so the original does not stand in for a broken one.
      const message = `This replaces /${name} from ${earlier.file}${skill ? "" : ", so neither is loaded"}.`;
      clash.warn(nameLine, message, "Rename one of them to keep both.");
    }
    problems.push(...own, ...clash.found);
    if (skill) skills.set(name, skill);
    else skills.delete(name);
  }
  return { skills: [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}

async function loadSkill({ skillFile, workflowFile }: SkillFolder): Promise<Loaded> {
  const problems = new FileProblems(skillFile);
  const text = await readText(problems);
  const parsed = text === null ? null : parseSkill(text, problems);
  const loaded: Loaded = {
    name: parsed?.skill.name ?? commandName(basename(dirname(skillFile))),
    nameLine: parsed?.nameLine ?? 1,
    skill: parsed && !problems.hasError ? parsed.skill : null,
    problems: byLine(problems),
  };
  if (!loaded.skill || !workflowFile) return loaded;

  const workflowProblems = new FileProblems(workflowFile);
  const skill = await withWorkflow(loaded.skill, workflowProblems);
  return { ...loaded, skill, problems: [...loaded.problems, ...byLine(workflowProblems)] };
}

async function withWorkflow(skill: Skill, problems: FileProblems): Promise<Skill | null> {
  const text = await readText(problems);
  const workflow = text === null ? null : parseWorkflow(text, skill, problems);
  return workflow && { ...skill, workflow, argumentHint: skill.argumentHint || hintFor(workflow.inputs) };
}

function byLine({ found }: FileProblems): SkillProblem[] {
  return found.toSorted((a, b) => a.line - b.line);
}
