import type { JsonObject } from "./json.ts";
import type { Language } from "./language.ts";

export interface Skill {
  /** Also its command, as in `/weekly-report`. */
  name: string;
  description: string;
  instructions: string;
  /** The tools that it may use, as its file names them. */
  tools: readonly string[];
  disallowedTools: readonly string[];
  /** What follows the command, as in `TICKET [PERSON]`. Empty if nothing does. */
  argumentHint: string;
  /** Its line in `/help`, where the description's first sentence will not do. */
  help?: Partial<Record<Language, string>>;
  modelInvocable: boolean;
  userInvocable: boolean;
  workflow: Workflow | null;
  /** The path of its `SKILL.md`. */
  file: string;
}

export interface Workflow {
  inputs: readonly WorkflowInput[];
  steps: readonly WorkflowStep[];
  /** Also runs, with its inputs at their defaults, when the model picks the skill. */
  whenRouted: boolean;
}

/** One word after the command. The last input takes all the words that are left. */
export interface WorkflowInput {
  name: string;
  required: boolean;
  default?: string;
  /** A regular expression for the whole value. Its first group, if it has one, is what is kept. */
  pattern?: string;
}

export interface WorkflowStep {
  tool: string;
  /** Strings may hold `{{ input.NAME }}`. */
  args: JsonObject;
}

export interface SkillProblem {
  /** After an error the skill is left out; after a warning it loads. */
  severity: "error" | "warning";
  file: string;
  line: number;
  message: string;
  remedy: string;
}
