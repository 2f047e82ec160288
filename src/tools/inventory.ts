import { setTimeout as sleep } from "node:timers/promises";
import { isFailing } from "../runtime/source-status.ts";
import type { Supply } from "../skills/tool-names.ts";
import type { ListedSource, Origin } from "./listing-shape.ts";
import type { Registry } from "./registry.ts";
import { statusOf } from "./source.ts";
import type { Tool } from "./tool.ts";

export type ToolGroup = { origin: Origin; tools: readonly Tool[] };

export type InventoryTool = Pick<Tool, "name" | "description" | "parameters" | "effect" | "personal"> & {
  source: Origin;
};

/** What a registry holds, as plain JSON, so that a running bot can hand it to a command. */
export interface Inventory extends Supply {
  tools: InventoryTool[];
  sources: readonly ListedSource[];
}

export const BUILT_IN: Origin = { kind: "builtin", name: "deskhand" };

/**
 * As this person has it, or else as nobody in particular does, once each server has had its first chance to answer.
 * One that takes longer than `waitMs` counts as down.
 */
export async function takeInventory(
  registry: Registry,
  userId: string | null,
  waitMs = 60_000,
): Promise<Inventory> {
  const { local, sources } = userId === null ? registry : registry.viewFor(userId);
  // Someone may have signed in or out since, on another replica.
  const accounts = [...new Set([...registry.sources, ...sources])]
    .filter(({ signIn }) => signIn)
    .map((source) => source.connect());
  await Promise.race([
    Promise.all([registry.listed(), ...accounts]),
    sleep(waitMs, undefined, { ref: false }),
  ]);
  const down = registry.sources.map(statusOf).filter(isFailing);
  const kindOf = (name: string): Origin["kind"] => registry.sourceKinds.get(name) ?? "plugin";
  return {
    tools: [
      ...local.map((tool) => entryOf(tool, registry.origins.get(tool.name) ?? BUILT_IN)),
      ...sources.flatMap((source) =>
        (source.tools() ?? []).map((tool) => entryOf(tool, { kind: kindOf(source.name), name: source.name })),
      ),
    ],
    names: registry.names(),
    optionalTools: registry.optionalTools,
    // Signing in is of no use while the server is down.
    sources: sources
      .map(statusOf)
      .map((own) => (own.state === "sign_in" && down.find(({ name }) => name === own.name)) || own)
      .map((status) => ({ ...status, kind: kindOf(status.name) })),
  };
}

function entryOf({ name, description, parameters, effect, personal }: Tool, source: Origin): InventoryTool {
  return { name, description, parameters, effect, source, ...(personal && { personal }) };
}
