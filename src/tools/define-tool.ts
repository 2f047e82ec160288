import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Json, JsonObject } from "../json/json.ts";
import type { Part } from "../parts/part.ts";
import { AppError } from "../runtime/errors.ts";
import { withAsk } from "./context.ts";
import { type JobDefinition, jobShape } from "./job.ts";
import { outputOf, pictureOutput } from "./output.ts";
import { argumentsOf, type Problem, parseInput, schemaOf } from "./parse-input.ts";
import {
  type AskingContext,
  type Effect,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolFile,
  type ToolPicture,
} from "./tool.ts";

type Awaitable<T> = T | Promise<T>;

export interface ToolDefinition<
  Input extends z.ZodObject,
  Output,
  Context extends ToolContext = ToolContext,
> {
  /** Letters, digits, `_` and `-`; at most 64. */
  name: string;
  /** Tells the model what the tool does and when to use it. */
  description: string;
  input: Input;
  /** A write waits for approval. There is no default. */
  effect: Effect;
  /** Declares that a write acts once per `context.idempotencyKey`, so it may be repeated after a crash. */
  idempotent?: boolean;
  /** Makes what `present` returns the run's answer, which no model rewords. */
  final?: boolean;
  /** Runs a read as a task: the call returns an id at once, and the result is posted when it is ready. */
  background?: boolean;
  /** For a write that starts something long: it is sent once, and a task polls the job and posts its result. */
  job?: JobDefinition<Output>;
  timeoutMs?: number;
  /** Replaces words whose meaning could drift, such as "me", before anyone approves them. */
  resolve?(args: z.output<Input>, context: Context): Awaitable<z.input<Input>>;
  /** The change in plain text, for the card. Throw a `ToolError` if it could not succeed. */
  preview?(args: z.output<Input>, context: Context): Awaitable<string>;
  /** What an approver should see beside the arguments, by label, such as the order's real total. */
  facts?(args: z.output<Input>, context: Context): Awaitable<Record<string, Json>>;
  run(args: z.output<Input>, context: Context): Awaitable<Output>;
  /** The result as Markdown, for receipts and for commands that run without a model. */
  present?(result: Output, context: Context): string;
  /** What the message asks beyond a result that is shown as it is: its words, true for perhaps, or false for nothing. */
  rest?(result: Output, context: Context): string | boolean;
  /** What the result holds beside its data, such as a `notRead`. The model reads only the result. */
  parts?(result: Output, context: Context): Part[];
  /** A file to post with a task's result. The model then reads what `present` returns, not the result. */
  file?(result: Output, context: Context): Awaitable<ToolFile | undefined>;
  /** A picture to post after a read's result, when that is the answer. If this fails, the answer goes without it. */
  picture?(result: Output, context: Context): Awaitable<ToolPicture | undefined>;
}

// A registered symbol, so that a tool made with another copy of this package is still recognised.
const DEFINED = Symbol.for("deskhand.tool");

/** Well within the time for which the queue lets a job be held. */
const LONGEST_TASK_MS = 6 * 3_600_000;

const definitionShape = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, "use 1 to 64 letters, digits, _ and -"),
  description: z.string().trim().min(1, "say what the tool does"),
  input: z.instanceof(z.ZodObject, { error: "use z.object({ ... })" }),
  effect: z.enum(["read", "write"], 'use "write" if the tool changes anything, else "read"'),
  run: z.instanceof(Function, { error: "give a function" }),
  job: jobShape.optional(),
});

/** Declares a tool. One schema gives its types, its validation and its description for the model. */
export function defineTool<Input extends z.ZodObject, Output>(
  definition: ToolDefinition<Input, Output, AskingContext>,
): Tool {
  const shape = definitionShape.safeParse(definition);
  if (!shape.success) {
    throw new AppError("tool_invalid", `Tool "${definition.name}": ${describeIssues(shape.error.issues)}.`);
  }
  const unfit = whyNoTask(definition) ?? whyNoPicture(definition);
  if (unfit) throw new AppError("tool_invalid", `Tool "${definition.name}": ${unfit}.`);
  const { input, preview, facts, picture } = definition;
  const parse = async (args: Json): Promise<z.output<Input>> => {
    const parsed = await parseInput(input, args);
    if ("data" in parsed) return parsed.data;
    throw new ToolError(describeIssues(parsed.problems), "Correct the arguments and try again.");
  };

  const tool: Tool = {
    name: definition.name,
    description: definition.description,
    parameters: schemaOf(input),
    effect: definition.effect,
    idempotent: definition.idempotent ?? false,
    final: definition.final ?? false,
    postsFile: definition.file !== undefined,
    // Not the schema: an upgrade must keep waiting approvals, whose arguments are checked again anyway.
    version: definition.effect,
    background: definition.background,
    job: definition.job as Tool["job"],
    timeoutMs: definition.timeoutMs,
    async check(args, context) {
      const given = definition.resolve
        ? argumentsOf(await definition.resolve(await parse(args), withAsk(context)), args)
        : args;
      // The card should show defaults too, unless a transform would then run twice.
      const filled = argumentsOf(await parse(given), given);
      const again = await parseInput(input, filled);
      return (
        "data" in again && isDeepStrictEqual(argumentsOf(again.data, filled), filled) ? filled : given
      ) as JsonObject;
    },
    preview: preview && (async (args, context) => preview(await parse(args), withAsk(context))),
    facts: facts && (async (args, context) => facts(await parse(args), withAsk(context))),
    async run(args, given) {
      const context = withAsk(given);
      const result = await definition.run(await parse(args), context);
      const file = await definition.file?.(result, context);
      if (file) {
        // The result holds all of the file, which is too much to turn into JSON in one go.
        const markdown = definition.present?.(result, context) ?? "";
        return { text: markdown, markdown, file };
      }
      const output = outputOf(result, definition.effect, () => definition.present?.(result, context));
      if (definition.rest) output.rest = definition.rest(result, context);
      if (definition.parts) output.parts = definition.parts(result, context);
      if (!picture) return output;
      const draw = async (signal: AbortSignal) => picture(result, { ...context, signal });
      const drawn = await pictureOutput(draw, context.signal);
      return {
        ...output,
        ...drawn,
        ...(drawn.parts && { parts: [...(output.parts ?? []), ...drawn.parts] }),
      };
    },
  };
  return Object.assign(tool, { [DEFINED]: true });
}

function whyNoTask(definition: ToolDefinition<z.ZodObject, unknown>): string | undefined {
  const { background, effect, file, job, timeoutMs = 0 } = definition;
  if (job && effect === "read") return "only a write starts a job. For a slow read, use background: true";
  if (job && file) return "a job's file comes when it is done. Return it from job.poll";
  if (!background) return file && "only a task can post a file. Add background: true";
  if (effect !== "read") {
    return "only a read can run in the background, because a task starts again after a restart and a write must not. Remove background. If the write starts something long, give it job: { id, poll }";
  }
  return timeoutMs > LONGEST_TASK_MS ? "a task may take six hours at most. Lower timeoutMs" : undefined;
}

function whyNoPicture({
  picture,
  effect,
  background,
}: ToolDefinition<z.ZodObject, unknown>): string | undefined {
  if (!picture || (effect === "read" && !background)) return undefined;
  return "a picture follows an answer, which a write or a task does not give. Remove picture";
}

export function isDefinedTool(value: unknown): value is Tool {
  return typeof value === "object" && value !== null && DEFINED in value;
}

function describeIssues(issues: Problem[]): string {
  return issues.map((issue) => `${issue.path.join(".") || "arguments"}: ${issue.message}`).join("; ");
}
