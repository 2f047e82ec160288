export const TIMINGS = {
  /** For connecting, and for listing tools. */
  connectMs: 20_000,
  /** How long a server may be silent on whether it speaks the 2026 revision. */
  probeMs: 2_000,
  /** How long a child then has to answer `initialize`, before it is started again without the probe. */
  stuckMs: 8_000,
  /** Short, because connecting waits for it. */
  listPromptsMs: 5_000,
  firstRetryMs: 500,
  lastRetryMs: 30_000,
  /** Listing again finds a server that hangs, and changes that it did not announce. */
  pollMs: 30_000,
  /** How long one person's session stays open unused. */
  idleMs: 600_000,
  /** How long a child gets after the end of its input, and again after SIGTERM. */
  graceMs: 1_000,
  /** How long a child gets to end a line that has passed the limit. */
  skipMs: 3_000,
};

export type Timings = typeof TIMINGS;
