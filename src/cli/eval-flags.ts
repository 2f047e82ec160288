import { resolve } from "node:path";
import type { Config } from "../config/load.ts";
import { modelOptionsConfig } from "../model/config.ts";
import { AppError } from "../runtime/errors.ts";
import type { AsPersonFlags } from "./as-person.ts";

export interface EvalFlags extends AsPersonFlags {
  repeat: string;
  threshold: string;
  tag?: string[];
  skipTag?: string[];
  json?: boolean;
  transcripts?: string;
  out?: string[];
  resume?: boolean;
  model?: string[];
  toolCalling?: string[];
}

export function numbersIn(flags: EvalFlags): { repeat: number; threshold: number } {
  if (!/^[1-9]\d{0,2}$/.test(flags.repeat))
    throw usage("--repeat takes a whole number from 1 to 999, such as 3.");
  if (!/^(0|0?\.\d+|1(\.0+)?)$/.test(flags.threshold))
    throw usage("--threshold takes a share from 0 to 1, such as 0.9.");
  return { repeat: Number(flags.repeat), threshold: Number(flags.threshold) };
}

/** The one run that the flags ask for, or the two that they compare. A flag given once holds for both. */
export function runsIn(flags: EvalFlags, config: Config): { config: Config; out: string | undefined }[] {
  const { model: names = [], toolCalling: ways = [], out = [], transcripts } = flags;
  const count = Math.max(1, names.length, ways.length);
  if (count > 2) throw usage("Two runs can be compared. Give --model and --tool-calling twice at most.");
  if (flags.resume && out.length === 0) throw usage("--resume needs the results so far. Add --out FILE.");
  if (out.length > 0 && out.length !== count)
    throw usage(`A results file holds one run. Give --out ${count === 1 ? "once" : "twice, once for each"}.`);
  const files = [...out, ...(transcripts ? [transcripts] : [])].map((file) => resolve(file));
  if (new Set(files).size < files.length) throw usage("Give each --out and --transcripts a file of its own.");

  return Array.from({ length: count }, (_, at) => {
    const name = (names[at] ?? names[0])?.trim();
    if (name === "") throw usage("--model takes the model's name, as its provider lists it.");
    const way = modelOptionsConfig.shape.toolCalling.safeParse(ways[at] ?? ways[0]);
    if (!way.success) throw usage("--tool-calling takes native, json or grammar.");
    const model = name ? { ...(config.model ?? config.openai), name } : config.model;
    const modelOptions = { ...config.modelOptions, ...(way.data && { toolCalling: way.data }) };
    return { config: { ...config, model, modelOptions }, out: out[at] };
  });
}

function usage(message: string): AppError {
  return new AppError("usage", message);
}
