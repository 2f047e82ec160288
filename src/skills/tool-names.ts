import type { SourceStatus } from "../runtime/source-status.ts";
import { wildcard } from "../text/pattern.ts";
import { readFrontmatter } from "./frontmatter.ts";
import { FileProblems } from "./problems.ts";
import { readText } from "./read-text.ts";
import type { Skill, SkillProblem } from "./skill.ts";
import { type ListedTool, readToolLists } from "./tool-lists.ts";

type ToolLists = Pick<Skill, "tools" | "disallowedTools">;

/** The tools that there are, and what may explain one that is missing. */
export interface Supply {
  /** What skills may name, as `Registry.names` gives it. */
  names: readonly string[];
  sources: readonly SourceStatus[];
  /** Shipped tools that come with a setting, so that no server is suspected when one is missing. */
  optionalTools: readonly string[];
}

type Servers = Omit<Supply, "names">;

export interface ResolvedTools {
  /** Full names, each once. */
  names: string[];
  missing: string[];
  /** Bare names that several servers offer. The skill gets none of the candidates by that name. */
  ambiguous: { name: string; candidates: string[] }[];
}

/**
 * Turns the names in a skill's file into the full names of tools that exist now. `SERVER__*` among the `available`
 * stands for a list that takes a sign-in: any full name may be on it, and a pattern gives `signInToolOf` that server.
 */
export function resolveToolNames(skill: ToolLists, available: readonly string[]): ResolvedTools {
  const names = new Set<string>();
  const missing: string[] = [];
  const ambiguous: ResolvedTools["ambiguous"] = [];
  for (const name of new Set(skill.tools)) {
    const candidates = candidatesFor(name, available);
    if (candidates.length === 0) missing.push(name);
    else if (candidates.length > 1 && !ownSpelling(name).includes("*")) ambiguous.push({ name, candidates });
    else for (const candidate of candidates) names.add(candidate);
  }
  const isAllowed = (tool: string): boolean => !skill.disallowedTools.some((name) => takesAway(name, tool));
  return { names: [...names].filter(isAllowed), missing, ambiguous };
}

/** Whether the skill's lists cover a workflow step's tool, as far as can be told before servers connect. */
export function listsTool(skill: ToolLists, tool: string): boolean {
  const name = ownSpelling(tool);
  const meanings = [name, ...skill.tools.map(ownSpelling).filter((listed) => bareName(listed) === name)];
  return !name.includes("*") && resolveToolNames(skill, meanings).names.length > 0;
}

/** The tool that stands for all of a server's until someone has signed in. */
export function signInToolOf(server: string): string {
  return `${server}__sign_in`;
}

/** The entries of `metadata.requires` that no tool meets, as they were written. */
export function unmetNeeds(skill: Pick<Skill, "requires">, available: readonly string[]): string[] {
  const isThere = (name: string): boolean => candidatesFor(name, available).length > 0;
  return (skill.requires?.tools ?? []).filter((need) => !need.split("|").some(isThere));
}

/**
 * The servers whose tools are not known, and that may bring these missing ones, as a skill's file names them.
 * A name without a server may be that of any which is down.
 */
export function awaitedFor(missing: readonly string[], { sources, optionalTools }: Servers): SourceStatus[] {
  const names = missing.flatMap((need) => need.split("|")).map(ownSpelling);
  const hasBare = names.some((name) => name === bareName(name) && !optionalTools.includes(name));
  return sources.filter(
    ({ name: server, state, listed }) =>
      !listed &&
      state !== "ready" &&
      ((hasBare && state !== "sign_in") || names.some((name) => belongsTo(name, server))),
  );
}

/** The servers that are not ready, and so keep a skill from starting, or from some of its tools. */
export function serversHolding(skill: Skill, supply: Supply): SourceStatus[] {
  const needs = unmetNeeds(skill, supply.names);
  if (needs.length > 0) return awaitedFor(needs, supply);
  const { names: found, missing } = resolveToolNames(skill, supply.names);
  const awaited = awaitedFor(missing, supply);
  return supply.sources.filter(
    (source) =>
      awaited.includes(source) ||
      (source.state !== "ready" && found.some((name) => belongsTo(name, source.name))),
  );
}

/** Whether the skill writes any of its tools with this server's name. */
export function namesServer({ tools }: ToolLists, server: string): boolean {
  return tools.some((tool) => belongsTo(ownSpelling(tool), server));
}

/** Whether a tool's full name, or a pattern of such names, is one of this server's. */
export function belongsTo(tool: string, server: string): boolean {
  return tool.startsWith(`${server}__`);
}

/** Warnings for the names in a skill's file that give it no tool. */
export async function toolProblems(
  skill: Skill,
  available: readonly string[],
  servers: Servers = { sources: [], optionalTools: [] },
): Promise<SkillProblem[]> {
  const { missing, ambiguous } = resolveToolNames(skill, available);
  const isAwaited = (name: string): boolean => awaitedFor([name], servers).length > 0;
  // Beside a wildcard, a misspelt exception leaves the skill with the very tool that it should lack.
  const idle = skill.tools.some((name) => ownSpelling(name).includes("*") && !missing.includes(name))
    ? skill.disallowedTools.filter(
        (name) =>
          !isAwaited(name) &&
          ![...available, ...candidatesFor(name, available)].some((tool) => takesAway(name, tool)),
      )
    : [];
  // A skill that waits for its service is not at fault, nor is one that lacks a tool it can do without.
  if (unmetNeeds(skill, available).length > 0) return [];
  const alternatives = skill.requires?.tools.flatMap((need) => need.split("|")) ?? [];
  const unknown = missing.filter((name) => !alternatives.includes(name) && !isAwaited(name));
  if (unknown.length + ambiguous.length + idle.length === 0) return [];

  const listed = await listedTools(skill.file);
  const lineOf = (name: string): number => listed.find((tool) => tool.name === name)?.line ?? 1;
  const problems = new FileProblems(skill.file);
  for (const name of unknown) {
    const remedy = "Correct the name, or add its module, MCP server or API to deskhand.yaml.";
    problems.warn(lineOf(name), `There is no tool "${name}".`, remedy);
  }
  for (const { name, candidates } of ambiguous) {
    problems.warn(lineOf(name), `Several servers offer "${name}".`, `Write ${candidates.join(" or ")}.`);
  }
  for (const name of idle) {
    problems.warn(lineOf(name), `There is no tool "${name}" to disallow.`, "Correct the name, or remove it.");
  }
  return problems.found.sort((a, b) => a.line - b.line);
}

async function listedTools(file: string): Promise<ListedTool[]> {
  const alreadyReported = new FileProblems(file);
  const frontmatter = readFrontmatter((await readText(alreadyReported)) ?? "", alreadyReported);
  return frontmatter ? Object.values(readToolLists(frontmatter, alreadyReported)).flat() : [];
}

function candidatesFor(listed: string, available: readonly string[]): string[] {
  const unlisted = available.filter((name) => name.endsWith("__*"));
  const known = unlisted.length > 0 ? available.filter((name) => !unlisted.includes(name)) : available;
  return [
    ...knownCandidates(listed, known),
    ...unlisted.flatMap((all) => presumedCandidates(ownSpelling(listed), all.slice(0, -"__*".length))),
  ];
}

/** A bare name is not presumed to be the server's, or any slip would ask people to sign in. */
function presumedCandidates(name: string, server: string): string[] {
  const isIts = belongsTo(name, server);
  if (!name.includes("*")) return isIts ? [name] : [];
  return isIts || wildcard(name).test(signInToolOf(server)) ? [signInToolOf(server)] : [];
}

function knownCandidates(listed: string, available: readonly string[]): string[] {
  if (available.includes(listed)) return [listed];
  const name = ownSpelling(listed);
  if (name.includes("*") || name !== listed) return available.filter((tool) => wildcard(name).test(tool));
  return available.filter((tool) => bareName(tool) === name);
}

/** Reads broadly: a bare name takes the tool away on every server, in any letter case. */
function takesAway(listed: string, tool: string): boolean {
  const spellings = [listed, ownSpelling(listed)].map((name) => name.toLowerCase());
  const names = [tool, bareName(tool)].map((name) => name.toLowerCase());
  return spellings.some((spelling) => names.some((name) => wildcard(spelling).test(name)));
}

/** Claude Code writes `mcp__shop__refund` for `shop__refund`, and `mcp__shop` for `shop__*`. */
function ownSpelling(name: string): string {
  if (!name.startsWith("mcp__")) return name;
  const rest = name.slice("mcp__".length);
  return rest.includes("__") ? rest : `${rest}__*`;
}

export function bareName(tool: string): string {
  return tool.replace(/^.+?__/, "");
}
