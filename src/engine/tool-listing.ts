import type { Policy } from "../gate/policy/config.ts";
import { describeCaps, rulesOver } from "../gate/policy/describe.ts";
import type { Skill } from "../skills/skill.ts";
import { resolveToolNames } from "../skills/tool-names.ts";
import { LISTING_WORDING } from "../text/wording/listing.ts";
import type { Wording } from "../text/wording/wording.ts";
import { askUser } from "../tools/ask-user.ts";
import { BUILT_IN, type Inventory } from "../tools/inventory.ts";
import type { ListedTool, Origin, ToolListing } from "../tools/listing-shape.ts";
import { READ_SKILL_FILE } from "../tools/own-names.ts";
import { withdrawCard } from "../tools/withdraw-card.ts";
import { CONTENT_TOOLS } from "./content/tools.ts";
import { ROUTING_TOOLS } from "./prompt/system.ts";

/** What the engine offers by itself, with no rule asked. */
const OWN_TOOLS = [...ROUTING_TOOLS, askUser, withdrawCard, ...Object.values(CONTENT_TOOLS)];

const KINDS: Origin["kind"][] = ["builtin", "shipped", "plugin", "module", "mcp", "api"];

/** Every tool, by its source and then its name, with what the gate would say of it. */
export function listTools(
  { tools, sources }: Inventory,
  skills: readonly Skill[],
  { policy, words }: { policy: Policy; words: Wording },
): ToolListing {
  const names = tools.map(({ name }) => name);
  const lists = skills.map((skill) => ({
    skill: skill.name,
    has: new Set([
      ...resolveToolNames(skill, names).names,
      ...(skill.files?.length ? [READ_SKILL_FILE] : []),
    ]),
  }));
  const governed = tools.map(
    ({ name, description, source, effect, personal }): ListedTool => ({
      ...{ name, description, source, effect },
      ...rulesOver(policy.policy, { name, effect, personal }, words),
      caps: describeCaps(policy.caps, { name, effect }, words),
      skills: lists.filter(({ has }) => has.has(name)).map(({ skill }) => skill),
    }),
  );
  const free = rulesOver([], { name: "", effect: "read" }, words).rule;
  const own = OWN_TOOLS.map(
    ({ name, description }): ListedTool => ({
      ...{ name, description, source: BUILT_IN, effect: "read" },
      ...{ conditions: [], rule: { ...free, text: LISTING_WORDING[words.language].noRule } },
      ...{ caps: [], skills: [] },
    }),
  );
  return { tools: [...own, ...governed].sort(bySource), sources };
}

function bySource(a: ListedTool, b: ListedTool): number {
  return (
    KINDS.indexOf(a.source.kind) - KINDS.indexOf(b.source.kind) ||
    a.source.name.localeCompare(b.source.name, "en") ||
    a.name.localeCompare(b.name, "en")
  );
}
