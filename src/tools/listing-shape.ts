import type { SourceStatus } from "../runtime/source-status.ts";

// The console imports these, so they stand apart from the code that fills them.

/** Where a tool comes from. `name` is that of its plugin, file or server. */
export type Origin = { kind: "builtin" | "shipped" | "plugin" | "module" | "mcp" | "api"; name: string };

export type ListedSource = SourceStatus & { kind: Origin["kind"] };

/** What one rule does with a call. */
export interface ListedRule {
  /** Its place under `policy`, from 1. Null where no rule matches. */
  number: number | null;
  name: string | null;
  when: string | null;
  action: "allow" | "ask" | "refuse";
  /** Empty, and a quorum of 0, unless it asks. */
  approvers: string[];
  quorum: number;
  /** All that in a line, for people. */
  text: string;
}

export interface ListedTool {
  name: string;
  description: string;
  source: Origin;
  effect: "read" | "write";
  /** The rules with a `when`, in the order in which they are tried. */
  conditions: ListedRule[];
  /** What holds when none of those matches. */
  rule: ListedRule;
  caps: string[];
  skills: string[];
}

/** `deskhand tools list --json`, and `GET /api/tools`. */
export interface ToolListing {
  tools: ListedTool[];
  sources: readonly ListedSource[];
}
