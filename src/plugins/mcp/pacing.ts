import type { Fault } from "./fault.ts";

/** When a source turns to its server, and how much it logs of that. */
export interface Pacing {
  /** Plans the next retry or poll. */
  later(ms: number, work: () => Promise<void>): NodeJS.Timeout | undefined;
  /** Whether a use must first make up for the polls that nobody made. */
  listsOnUse: boolean;
  connectedLevel: "info" | "debug";
  isRoutine(fault: Fault): boolean;
}

/** The bot's own connection, which keeps itself up. */
export const STANDING: Pacing = {
  later: (ms, work) => setTimeout(work, ms).unref(),
  listsOnUse: false,
  connectedLevel: "info",
  isRoutine: () => false,
};

/** One person's connection. There are many, so each does nothing unasked and says little. */
export const ON_DEMAND: Pacing = {
  later: () => undefined,
  listsOnUse: true,
  connectedLevel: "debug",
  isRoutine: ({ facts }) => facts.signIn !== undefined,
};
