import { asText, isJsonObject, type Json } from "../../json/json.ts";

/** What a write left running elsewhere. Its pace is copied, so that it ends in time even if its tool is removed. */
export type StartedJob = {
  taskId: string;
  /** What its polls need. It is not masked, or they could not find it. */
  handle: Json;
  /** The write, in plain text. */
  summary: string;
  skill: string;
  everyMs: number;
  withinMs: number;
};

/** What a person would look the job up by. */
export function jobIdOf({ handle }: Pick<StartedJob, "handle">): string {
  const [only, ...others] = isJsonObject(handle) ? Object.values(handle) : [handle];
  return asText(others.length > 0 ? handle : only);
}
