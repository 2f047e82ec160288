import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "../runtime/errors.ts";
import { belongsTo } from "../skills/tool-names.ts";
import type { Origin } from "./listing-shape.ts";
import { SEARCH_SKILLS, USE_SKILL } from "./own-names.ts";
import type { SignInNeeded } from "./sign-in.ts";
import type { ToolSource } from "./source.ts";
import type { Tool } from "./tool.ts";

export type Lookup =
  | { kind: "found"; tool: Tool }
  /** Its server has never answered, so nobody knows whether it exists. */
  | { kind: "unreachable"; server: string }
  /** Its server wants an account first. */
  | { kind: "signIn"; needed: SignInNeeded }
  | { kind: "gone" };

export interface Registry {
  readonly local: readonly Tool[];
  /** Where each local tool comes from, unless it is built in. */
  readonly origins: ReadonlyMap<string, Origin>;
  /** What the plugin that brought each source calls it. */
  readonly sourceKinds: ReadonlyMap<string, Origin["kind"]>;
  /** The shipped tools that come with a setting, whether or not it is set. */
  readonly optionalTools: readonly string[];
  /** Resolves a few seconds after the start, by when a healthy server has answered. */
  readonly patience: Promise<void>;
  readonly sources: readonly ToolSource[];
  /** The same, with this person's own tools where each signs in. Whatever acts for someone must use theirs. */
  viewFor(userId: string): Registry;
  all(): Tool[];
  /** What skills may name, the same for everyone: each tool, and `SERVER__*` for a list that takes a sign-in. */
  names(): string[];
  sourceOf(name: string): ToolSource | undefined;
  lookUp(name: string): Lookup;
  /** As `lookUp`, but first gives a server that has not answered yet a chance to, and reads its account afresh. */
  find(name: string): Promise<Lookup>;
  /**
   * Resolves when every server has had its first chance to list its tools, but for those where each person signs in.
   * False if `close` cut that short.
   */
  listed(): Promise<boolean>;
  /** Closes every view too. */
  close(): Promise<void>;
}

const PATIENCE_MS = 8_000;

export function createRegistry(
  local: readonly Tool[],
  sources: readonly ToolSource[],
  {
    origins = new Map(),
    sourceKinds = new Map(),
    optionalTools = [],
  }: Partial<Pick<Registry, "origins" | "sourceKinds" | "optionalTools">> = {},
): Registry {
  const names = local.map(({ name }) => name);
  const clash = names.find(
    (name, index) => name === USE_SKILL || name === SEARCH_SKILLS || names.indexOf(name) !== index,
  );
  if (clash) {
    throw new AppError("tool_invalid", `The tool name "${clash}" is taken. Rename the tool in your module.`);
  }
  const common = sources.filter((source) => !source.viewFor);
  const namesOf = (source: ToolSource): string[] => {
    const tools = source.viewFor ? null : source.tools();
    return tools?.map(({ name }) => name) ?? (source.signIn ? [`${source.name}__*`] : []);
  };
  const viewOf = (source: ToolSource, userId: string): ToolSource => source.viewFor?.(userId) ?? source;
  let listed: Promise<unknown> | undefined;
  let closed = false;

  const registry: Registry = {
    local,
    origins,
    sourceKinds,
    optionalTools,
    patience: sleep(PATIENCE_MS, undefined, { ref: false }),
    ...toolsOf(local, sources),
    viewFor(userId) {
      if (common.length === sources.length) return registry;
      const views = sources.map((source) => viewOf(source, userId));
      return { ...registry, ...toolsOf(local, views) };
    },
    names: () => [...names, ...sources.flatMap(namesOf)],
    async listed() {
      listed ??= Promise.all(common.map((source) => source.connect()));
      await listed;
      return !closed;
    },
    async close() {
      closed = true;
      await Promise.all(sources.map((source) => source.close()));
    },
  };
  return registry;
}

/** The part that differs from one person's view to the next. */
function toolsOf(
  local: readonly Tool[],
  sources: readonly ToolSource[],
): Pick<Registry, "sources" | "all" | "sourceOf" | "lookUp" | "find"> {
  const all = (): Tool[] => [...local, ...sources.flatMap((source) => source.tools() ?? [])];
  const sourceOf = (name: string): ToolSource | undefined =>
    local.some((tool) => tool.name === name)
      ? undefined
      : sources.find((source) => belongsTo(name, source.name));
  const lookUp = (name: string): Lookup => {
    const source = sourceOf(name);
    const needed = source?.signInNeeded?.();
    if (needed) return { kind: "signIn", needed };
    const tool = all().find((candidate) => candidate.name === name);
    if (tool) return { kind: "found", tool };
    return source?.tools() === null ? { kind: "unreachable", server: source.name } : { kind: "gone" };
  };
  const find = async (name: string): Promise<Lookup> => {
    const source = sourceOf(name);
    if (source?.signIn || source?.tools() === null) await source.connect();
    return lookUp(name);
  };
  return { sources, all, sourceOf, lookUp, find };
}
