import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "../runtime/errors.ts";
import { SEARCH_SKILLS, USE_SKILL } from "./own-names.ts";
import type { ToolSource } from "./source.ts";
import type { Tool } from "./tool.ts";

export type Lookup =
  | { kind: "found"; tool: Tool }
  /** Its server has never answered, so nobody knows whether it exists. */
  | { kind: "unreachable"; server: string }
  | { kind: "gone" };

export interface Registry {
  readonly local: readonly Tool[];
  /** Resolves a few seconds after the start, by when a healthy server has answered. */
  readonly patience: Promise<void>;
  readonly sources: readonly ToolSource[];
  /** The same, with this person's own tools where each signs in. Whatever acts for someone must use theirs. */
  viewFor(userId: string): Registry;
  all(): Tool[];
  lookUp(name: string): Lookup;
  /** As `lookUp`, but first gives a server that has not answered yet a chance to. */
  find(name: string): Promise<Lookup>;
  /** Resolves when every server has had its first chance to list its tools. False if `close` cut that short. */
  listed(): Promise<boolean>;
  close(): Promise<void>;
}

const PATIENCE_MS = 8_000;

export function createRegistry(local: readonly Tool[], sources: readonly ToolSource[]): Registry {
  const names = local.map(({ name }) => name);
  const clash = names.find(
    (name, index) => name === USE_SKILL || name === SEARCH_SKILLS || names.indexOf(name) !== index,
  );
  if (clash) {
    throw new AppError("tool_invalid", `The tool name "${clash}" is taken. Rename the tool in your module.`);
  }
  const all = (): Tool[] => [...local, ...sources.flatMap((source) => source.tools() ?? [])];
  const unlistedSourceOf = (name: string): ToolSource | undefined =>
    sources.find((source) => name.startsWith(`${source.name}__`) && source.tools() === null);
  const lookUp = (name: string): Lookup => {
    const tool = all().find((candidate) => candidate.name === name);
    if (tool) return { kind: "found", tool };
    const source = unlistedSourceOf(name);
    return source ? { kind: "unreachable", server: source.name } : { kind: "gone" };
  };
  let listed: Promise<unknown> | undefined;
  let closed = false;

  return {
    local,
    patience: sleep(PATIENCE_MS, undefined, { ref: false }),
    sources,
    viewFor: (userId) =>
      createRegistry(
        local,
        sources.map((source) => source.viewFor?.(userId) ?? source),
      ),
    all,
    lookUp,
    async find(name) {
      await unlistedSourceOf(name)?.connect();
      return lookUp(name);
    },
    async listed() {
      listed ??= Promise.all(sources.map((source) => source.connect()));
      await listed;
      return !closed;
    },
    async close() {
      closed = true;
      await Promise.all(sources.map((source) => source.close()));
    },
  };
}
