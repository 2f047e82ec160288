import { setTimeout as sleep } from "node:timers/promises";
import { isDown, type SourceStatus } from "../runtime/source-status.ts";
import type { Skill } from "../skills/skill.ts";
import { awaitedFor, resolveToolNames, unmetNeeds } from "../skills/tool-names.ts";
import type { Origin } from "./listing-shape.ts";
import type { Registry } from "./registry.ts";
import { statusOf } from "./source-state.ts";
import type { Tool } from "./tool.ts";

export type ToolGroup = { origin: Origin; tools: readonly Tool[] };

/** A registry that knows, by name, where its local tools come from. */
export type Toolbox = Registry & { origins: ReadonlyMap<string, Origin> };

export type InventoryTool = Pick<Tool, "name" | "description" | "parameters" | "effect"> & { source: Origin };

/** What a registry holds, as plain JSON, so that a running bot can hand it to a command. */
export interface Inventory {
  tools: InventoryTool[];
  /** What skills may name, as `Registry.names` gives it. */
  names: string[];
  sources: SourceStatus[];
}

export const BUILT_IN: Origin = { kind: "builtin", name: "deskhand" };

/**
 * As this person has it, or else as nobody in particular does, once each server has had its first chance to answer.
 * One that takes longer than `waitMs` counts as down.
 */
export async function takeInventory(
  toolbox: Toolbox,
  userId: string | null,
  waitMs = 60_000,
): Promise<Inventory> {
  const { local, sources } = userId === null ? toolbox : toolbox.viewFor(userId);
  // Someone may have signed in or out since, on another replica.
  const accounts = [...new Set([...toolbox.sources, ...sources])]
    .filter(({ signIn }) => signIn)
    .map((source) => source.connect());
  await Promise.race([
    Promise.all([toolbox.listed(), ...accounts]),
    sleep(waitMs, undefined, { ref: false }),
  ]);
  const down = toolbox.sources.map(statusOf).filter(isDown);
  return {
    tools: [
      ...local.map((tool) => entryOf(tool, toolbox.origins.get(tool.name) ?? BUILT_IN)),
      ...sources.flatMap((source) =>
        (source.tools() ?? []).map((tool) =>
          entryOf(tool, { kind: source.kind ?? "plugin", name: source.name }),
        ),
      ),
    ],
    names: toolbox.names(),
    // Signing in is of no use while the server is down.
    sources: sources
      .map(statusOf)
      .map((own) => (own.state === "sign_in" && down.find(({ name }) => name === own.name)) || own),
  };
}

/** The servers that are not ready, and so keep a skill from starting, or from some of its tools. */
export function serversHolding(
  skill: Skill,
  { names, sources }: Pick<Inventory, "names" | "sources">,
): SourceStatus[] {
  const needs = unmetNeeds(skill, names);
  if (needs.length > 0) return awaitedFor(needs, sources);
  const { names: found, missing } = resolveToolNames(skill, names);
  const awaited = awaitedFor(missing, sources);
  return sources.filter(
    (source) =>
      awaited.includes(source) ||
      (source.state !== "ready" && found.some((name) => name.startsWith(`${source.name}__`))),
  );
}

function entryOf({ name, description, parameters, effect }: Tool, source: Origin): InventoryTool {
  return { name, description, parameters, effect, source };
}
