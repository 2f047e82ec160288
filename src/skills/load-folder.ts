import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listBundledFiles } from "./bundled-files.ts";
import { EXAMPLES_FILES, parseExamples } from "./examples-file.ts";
import type { SkillFolder } from "./find.ts";
import { FileProblems } from "./problems.ts";
import { readText } from "./read-text.ts";
import type { Skill, SkillProblem } from "./skill.ts";
import { commandName, parseSkill } from "./skill-file.ts";
import { Stamps } from "./stamps.ts";
import { hintFor, parseWorkflow } from "./workflow-file.ts";

export interface LoadedFolder {
  folder: SkillFolder;
  /** Known even for a broken skill. */
  name: string;
  nameLine: number;
  /** Null after an error. */
  skill: Skill | null;
  workflowText: string;
  problems: SkillProblem[];
  stamps: Stamps;
}

/** Reads one skill's folder, without regard to other skills. */
export async function loadFolder(folder: SkillFolder): Promise<LoadedFolder> {
  const { skillFile, workflowFile } = folder;
  const stamps = new Stamps();
  stamps.take(skillFile);
  if (workflowFile) stamps.take(workflowFile);

  const problems = new FileProblems(skillFile);
  const text = await readText(problems);
  const parsed = text === null ? null : parseSkill(text, problems);
  const files = await listBundledFiles(dirname(skillFile), stamps);
  const sound = parsed && !problems.hasError ? parsed.skill : null;
  const loaded: LoadedFolder = {
    folder,
    name: parsed?.skill.name ?? commandName(basename(dirname(skillFile))),
    nameLine: parsed?.nameLine ?? 1,
    skill: sound && files.length > 0 ? { ...sound, files } : sound,
    workflowText: "",
    problems: byLine(problems),
    stamps,
  };
  const places = EXAMPLES_FILES.map((name) => join(dirname(skillFile), name));
  for (const place of places) stamps.take(place);
  const examplesFile = places.find((place) => existsSync(place));
  const taught = examplesFile ? await withExamples(loaded, new FileProblems(examplesFile)) : loaded;
  return workflowFile ? withWorkflow(taught, new FileProblems(workflowFile)) : taught;
}

async function withExamples(loaded: LoadedFolder, problems: FileProblems): Promise<LoadedFolder> {
  const { skill } = loaded;
  if (!skill) return loaded;
  const text = await readText(problems);
  const examples = text === null ? [] : parseExamples(text, skill, problems);
  // The skill works without them.
  const warnings = byLine(problems).map((problem): SkillProblem => ({ ...problem, severity: "warning" }));
  return { ...loaded, skill: { ...skill, examples }, problems: [...loaded.problems, ...warnings] };
}

async function withWorkflow(loaded: LoadedFolder, problems: FileProblems): Promise<LoadedFolder> {
  const { skill } = loaded;
  if (!skill) return loaded;
  const text = await readText(problems);
  const workflow = text === null ? null : parseWorkflow(text, skill, problems);
  return {
    ...loaded,
    skill: workflow && { ...skill, workflow, argumentHint: skill.argumentHint || hintFor(workflow.inputs) },
    workflowText: text ?? "",
    problems: [...loaded.problems, ...byLine(problems)],
  };
}

function byLine({ found }: FileProblems): SkillProblem[] {
  return found.toSorted((a, b) => a.line - b.line);
}
