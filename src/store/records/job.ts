import type { Json } from "../../json/json.ts";

/** What a write left running elsewhere. Its pace is copied, so that it ends in time even if its tool is removed. */
export type StartedJob = {
  taskId: string;
  /** What its polls need. It is not masked, or they could not find it, so it is never shown. */
  handle: Json;
  /** What a person would look the job up by, masked. */
  id: string;
  /** The write, in plain text. */
  summary: string;
  skill: string;
  everyMs: number;
  withinMs: number;
};
