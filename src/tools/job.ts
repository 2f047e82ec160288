import type { Json, JsonObject } from "../json/json.ts";
import { duration } from "../runtime/duration.ts";
import type { ToolContext, ToolOutput } from "./tool.ts";

const SHORTEST_PAUSE_MS = 100;
const LONGEST_JOB_MS = 30 * 86_400_000;

/** How often a job is polled and for how long, in milliseconds. The same keys in code and in the config. */
export const paceKeys = {
  every: duration.refine((ms) => ms >= SHORTEST_PAUSE_MS, "write 100ms or more").prefault("10s"),
  within: duration.refine((ms) => ms <= LONGEST_JOB_MS, "write 30d or less").prefault("1h"),
};

export type Polled =
  | { state: "running" }
  | { state: "done"; output: ToolOutput }
  | { state: "failed"; why: string }
  /** It may still be running, but no later poll could tell. */
  | { state: "given_up"; why: string };

/** How to follow what a write leaves running elsewhere. */
export interface Job {
  every: number;
  within: number;
  /**
   * All that `poll` needs to find the job, such as its id. Undefined if the write left nothing running.
   *
   * @throws when the result should name a job, and does not.
   */
  handleIn(output: ToolOutput, args: JsonObject): Json | undefined;
  /** Only reads. @throws when it cannot tell for now, and is then called again. */
  poll(handle: Json, args: JsonObject, context: ToolContext): Promise<Polled>;
}
