import type { CardLine } from "../channel-api/card.ts";
import type { Room } from "../channel-api/directory.ts";
import type { User } from "../channel-api/user.ts";
import { asJson, type Json, type JsonObject } from "../json/json.ts";
import type { ToolSpec } from "../model/model.ts";
import type { Part } from "../parts/part.ts";
import type { Picture } from "../parts/picture.ts";
import type { Language } from "../text/language.ts";
import type { JobDefinition } from "./job.ts";
import type { AnswerValues, Ask, Question } from "./question.ts";

export type Effect = "read" | "write";

/** `message` is plain text. `done` and `total` count in any one unit. */
export type Progress = { message?: string; done?: number; total?: number };

export interface ToolContext {
  /** Who asked, from the platform's verified event. */
  user: User;
  /** What they wrote. */
  message: string;
  /**
   * Where the answer will be posted, as the config names it, such as `slack:C123`. `direct` is a chat with one person.
   * Absent in the console, the terminal, a task and a program's call.
   */
  room?: Room;
  /** The name of the active skill, if there is one. */
  skill?: string;
  /** The bot's configured language. */
  language: Language;
  timezone: string;
  callId: string;
  /** The same on every attempt at one write. Pass it to a service that accepts one. */
  idempotencyKey: string;
  signal: AbortSignal;
  /**
   * Asks the person, and gives their answer. Until there is one it ends this attempt, and the tool is later run again
   * from its start, so ask in the same words each time. A read may ask in `run`, and a write only before its card.
   * The callbacks of `defineTool` always get it.
   *
   * @throws `ToolError` where nobody can answer, as in a program's call or a task.
   */
  ask?: Ask;
  /** Given to `run` once the questions of its latest `AnswersNeeded` have been answered, under the same keys. */
  answered?: { answers: Record<string, AnswerValues>; state?: Json };
  /**
   * Only for adapters of a protocol whose writes ask while their request is open. A tool throws `AnswersNeeded` instead.
   * The write stays in memory, for ten minutes at most, and after a restart its outcome is unknown.
   * Null means no answer. Fire `withdrawn` once none is wanted any more.
   */
  askMidway?(question: Question, withdrawn: AbortSignal): Promise<AnswerValues | null>;
  /** Given to `run` in a chat: shows how far it has got. Call it as often as you like. It gives the call no more time. */
  progress?(progress: Progress): void;
  /** Given to a write's second `resolve`, just before it runs: the arguments must keep the meaning that they had. */
  settled?: boolean;
  /** Given to an idempotent write's `run` when an earlier attempt may have acted. */
  repeat?: boolean;
  /** In a chat: a command, such as `/ticket T-7`, in Markdown, as it must be typed where the answer shows. */
  instruction?(command: string): string;
  /**
   * In a chat: the latest result that a tool gave this person in this conversation, as it was stored.
   *
   * @throws `ToolError` when that tool is another, and was called in the same turn.
   */
  lastResult?(tool: string): Promise<ToolOutput | undefined>;
  /**
   * Given to a write's `run`. Await it just before the first request that changes anything, and never after.
   *
   * @throws `ToolError` when the write was held up for so long that the run has gone on without it.
   */
  beforeSend?(): Promise<void>;
}

/** What the callbacks of `defineTool` get. */
export interface AskingContext extends ToolContext {
  ask: Ask;
}

/** Thrown by a tool that did nothing, to say why and what to try. After any other error, a write's outcome is unknown. */
export class ToolError extends Error {
  readonly hint: string | undefined;

  constructor(why: string, hint?: string) {
    super(why);
    this.name = "ToolError";
    this.hint = hint;
  }
}

/** Thrown by a tool that sent its request and cannot tell what came of it. */
export class UnknownOutcome extends Error {
  override name = "UnknownOutcome";
}

/** Rows by column name. The first row names the columns. */
export type Table = readonly Record<string, string | number | Date | null>[];

/** Text, or a table to be written as CSV. Bytes are not taken, since they could not be masked. */
export type ToolFile = { name: string; content: string | Table };

/** Bytes cannot be masked, so draw only what everyone in the conversation may see. By default a PNG. */
export type ToolPicture = Pick<Picture, "caption" | "alt"> & {
  bytes: Uint8Array;
  mediaType?: Picture["mediaType"];
};

/** A file or picture in a result. Its bytes decide what it is. A picture is for both audiences unless it names one. */
export type ToolAttachment = {
  bytes: Uint8Array;
  name?: string;
  mediaType?: string;
  audience?: "model" | "person";
};

/** The most that a task's file may hold, as UTF-8. */
export const MAX_FILE_BYTES = 50 * 1024 * 1024;

/** The most that a result may hold, as JSON. */
export const MAX_RESULT_BYTES = 10 * 1024 * 1024;

export type ToolOutput = {
  /** What the model reads: the `plainText` of all its parts. */
  text: string;
  /** Given where some are not text. Only those are stored. */
  parts?: Part[];
  /** Markdown for people, where the tool has its own way to put it. */
  markdown?: string;
  /** The result as data, where there is one. */
  data?: Json;
  /** Posted after the result, if that is the answer. They are kept here only until then. */
  pictures?: Picture[];
  /** A run reads them as it reads a person's files, and keeps them apart from the result. Name each in `text`. */
  attachments?: ToolAttachment[];
  /** What the message asks beyond this result: its words, true if it may ask something, or false if surely nothing. */
  rest?: string | boolean;
  /** Only from a background tool, or a job that is done. */
  file?: ToolFile;
};

/** The call that is planned in place of another. */
export type HandedOver = { tool: Tool; args: JsonObject; notes: CardLine[] };

/** A local or MCP tool, as the run loop sees it. */
export interface Tool extends ToolSpec {
  effect: Effect;
  /** Safe to repeat under the same idempotency key. */
  idempotent: boolean;
  /** Its output is the run's answer, which no model rewords. */
  final: boolean;
  /** Its result is a file, which only a conversation can receive. */
  postsFile?: boolean;
  /** Only for the engine's own tools for stored content, whose results are masked and within the limit already. */
  usesContent?: boolean;
  /**
   * Only for the bot's own writes that keep something for their asker, such as a note. Only a person's own message is
   * offered one, no rule lets it run unasked, and it goes to other approvers only under a rule that names it.
   */
  personal?: boolean;
  /** Changes with the definition, which voids approvals given for the old one. */
  version: string;
  /** A read that runs as a task, after its call has returned. */
  background?: boolean;
  /** Of a write whose result names something that is still running. A task follows it. */
  job?: JobDefinition;
  /** Running it stores a task under its call, which must be stored first. */
  startsTask?: boolean;
  /**
   * It never runs: one of the local tools in `to` is planned in its place, as if the model had called that one.
   * `choose` is given those that are set up, and throws a `ToolError` when none will do.
   */
  handOver?: {
    to: readonly string[];
    choose(args: JsonObject, targets: readonly Tool[], context: ToolContext): Promise<HandedOver>;
  };
  /** Overrides the default limit. */
  timeoutMs?: number;
  /**
   * Returns the arguments exactly as they would run. Checking its own result changes nothing.
   *
   * @throws `ToolError` when they do not fit.
   */
  check(args: JsonObject, context: ToolContext): Promise<JsonObject>;
  /**
   * The change in plain text, for the card.
   *
   * @throws `ToolError` when the write could not succeed, so that nobody is asked in vain.
   */
  preview?(args: JsonObject, context: ToolContext): Promise<string>;
  /** What an approver should see beside the arguments, by label. */
  facts?(args: JsonObject, context: ToolContext): Promise<Record<string, Json>>;
  /** @throws `ToolError` or `UnknownOutcome`. */
  run(args: JsonObject, context: ToolContext): Promise<ToolOutput>;
}

/** A result as data. Most MCP servers send their JSON as text. */
export function dataOf({ data, text }: ToolOutput): Json {
  return data === undefined ? asJson(text) : data;
}

/** A result's text for people, without the copy of its data that follows it for the model. */
export function textForPeople({ data, text }: ToolOutput): string {
  const copy = `\n${JSON.stringify(data)}`;
  return data !== undefined && text.endsWith(copy) ? text.slice(0, -copy.length) : text;
}
