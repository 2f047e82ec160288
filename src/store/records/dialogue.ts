import type { Json, JsonObject } from "../../json/json.ts";
import type { AnswerValues, Posed } from "../../tools/question.ts";

/** What a tool has asked from its `run` and been told, after its call had passed the gate. */
export type Dialogue = {
  /** The answers that hold values, oldest first. A write's approval is for these together with its arguments. */
  given: { question: string; lines: string[]; values: AnswerValues }[];
  /** The approval that was given before the last of them, and so no longer counts. */
  outdated?: string;
  /** The latest questions. A settled call keeps none. */
  round?: Round;
};

export type Round = {
  questions: Record<string, Posed>;
  answers: Record<string, AnswerValues>;
  /** The tool's own, which nobody is shown. */
  state?: Json;
  /** The wait that asks the first of those without an answer. */
  waitId?: string;
  /** Set if the write is still under way: the id of its `Midway`. */
  midway?: string;
  /** The gate turned the answer down, so a write under way must go without it. */
  withheld?: boolean;
};

/** A question from a write that is under way. Only the process that sent the write can give it the reply. */
export type Midway = {
  id: string;
  posed: Posed;
  /** When the write stops waiting, in milliseconds since 1970. */
  until: number;
  /** Null for a question that was declined. */
  reply?: AnswerValues | null;
  /** Why the write can no longer be given a reply, nor be expected to report. */
  lost?: string;
};

/** The arguments, with each answer in the place of the one that has its name. Of two numbers the larger counts. */
export function argsAsAnswered({ args, dialogue }: { args: JsonObject; dialogue?: Dialogue }): JsonObject {
  const merged = new Map(Object.entries(args));
  for (const [name, value] of (dialogue?.given ?? []).flatMap(({ values }) => Object.entries(values))) {
    const old = merged.get(name);
    merged.set(name, typeof old === "number" && typeof value === "number" ? Math.max(old, value) : value);
  }
  return Object.fromEntries(merged);
}
