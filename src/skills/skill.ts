import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import type { Language } from "../text/language.ts";

export interface Skill {
  /** Also its command, as in `/weekly-report`. */
  name: string;
  /** The name in its file, where a clash has given it another. */
  declaredName?: string;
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
  /** How many rounds it asks for, where the usual number is too few. */
  rounds?: number;
  /** It stays out of the catalogue while one of these tools is missing. `setup` says how to get them. */
  requires?: { tools: readonly string[]; setup: string };
  /** Those of its reads that are offered before any skill is chosen. Calling one chooses it. */
  opensWith?: readonly string[];
  /** Shown to a model without function calling. */
  examples?: readonly CallExample[];
  /** The files bundled with it, by their path inside its folder. */
  files?: readonly string[];
  /** Set for an MCP prompt, whose text takes the place of the message. */
  prompt?: Prompt;
  /** The path of its `SKILL.md`. */
  file: string;
}

/** A message, and what the model should make of it. */
export interface CallExample {
  say: string;
  /** Only the very last step of an example may lack a result. */
  calls: { tool: string; args: JsonObject; result?: string; note?: string }[];
  answer?: string;
}

export interface Workflow {
  inputs: readonly WorkflowInput[];
  steps: readonly WorkflowStep[];
  /** Also runs, with its inputs at their defaults, when the model picks the skill. The model then sees to the rest of the message. */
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

/** Text may hold CEL between `{{` and `}}`. A step with `if` is skipped unless that is true. */
export type WorkflowStep = { if?: string } & (
  | { tool: string; args: JsonObject; id?: string }
  | { then: readonly WorkflowStep[]; else: readonly WorkflowStep[] }
  /** Puts a question to the asker, and waits. */
  | { ask: JsonObject; id?: string }
  | WorkflowLoop
  /** Ends the workflow with this Markdown. */
  | { reply: Partial<Record<Language, string>> }
  /** Ends the workflow, and lets the model go on under this skill. */
  | { skill: string }
);

/** `for` is CEL that gives a list. The steps under `do` see each of its values as `item`. */
export type WorkflowLoop = { for: string; do: readonly WorkflowStep[]; id?: string };

export interface Prompt {
  /** Usable after a slash, as in `shop__summarise`. */
  name: string;
  description: string;
  inputs: readonly WorkflowInput[];
  /** @throws `ToolError` */
  render(input: Record<string, string>, asker: { user: User; signal: AbortSignal }): Promise<string>;
}

export interface SkillProblem {
  /** After an error the skill is left out; after a warning it loads. */
  severity: "error" | "warning";
  file: string;
  line: number;
  message: string;
  remedy: string;
}
