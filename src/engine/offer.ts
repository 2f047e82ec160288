import { type Access, toolsOpenTo } from "../gate/access.ts";
import { isFailing, type SourceStatus } from "../runtime/source-status.ts";
import type { Skill } from "../skills/skill.ts";
import {
  resolveToolNames,
  type Supply,
  serversHolding,
  signInToolOf,
  unmetNeeds,
} from "../skills/tool-names.ts";
import { isTyped, type Plan, type Run } from "../store/records/run.ts";
import { goesBy, READ_SKILL_FILE } from "../tools/own-names.ts";
import type { Registry } from "../tools/registry.ts";
import { statusOf, type ToolSource } from "../tools/source.ts";
import { whyUnavailable } from "../tools/source-notices.ts";
import type { Tool } from "../tools/tool.ts";
import type { Accounts } from "./sign-in/accounts.ts";
import { placeholderFor } from "./sign-in/placeholders.ts";

/** Tools that the engine offers by itself, under a skill or under none. */
export type BuiltIn = (skill: Skill | undefined) => Tool[] | Promise<Tool[]>;

/** The skills and tools that a run may use, as they stand now. */
export class Offer {
  readonly registry: Registry;
  readonly #builtIn = new WeakSet<Tool>();

  constructor(
    private readonly run: Run,
    /** With the asker's view of the registry. */
    private readonly access: Access & { registry: Registry; accounts: Accounts },
    /** The skills that the asker may not use here, each with the reason. */
    private readonly barred: ReadonlyMap<string, string>,
    private readonly builtIns: readonly BuiltIn[] = [],
  ) {
    this.registry = access.registry;
  }

  /** Also those that cannot be used. */
  get installed(): Skill[] {
    return this.access.skills();
  }

  /** Those that the asker may use here, and whose services are there. */
  get skills(): Skill[] {
    const available = this.registry.names();
    return this.installed.filter(
      (skill) => !this.barred.has(skill.name) && unmetNeeds(skill, available).length === 0,
    );
  }

  /** Those that the model may pick. */
  get routable(): Skill[] {
    return this.skills.filter(({ modelInvocable }) => modelInvocable);
  }

  get active(): Skill | undefined {
    return this.skills.find(({ name }) => name === this.run.skill);
  }

  /** Why a skill cannot be used, if it cannot. */
  obstacleTo(name: string): string | undefined {
    if (this.skills.some((skill) => skill.name === name)) return undefined;
    const { words } = this.access;
    const skill = this.installed.find((each) => each.name === name);
    return (
      this.barred.get(name) ?? whyUnavailable(skill ?? { name }, skill ? this.downFor(skill) : [], words)
    );
  }

  /** The servers that are down or refuse us, and have never listed their tools. Where each signs in, only a run that uses one knows. */
  get down(): SourceStatus[] {
    return this.registry.sources
      .filter((source) => source.signIn?.mode !== "each" || this.access.accounts.hasTried(source))
      .filter((source) => source.tools() === null)
      .map(statusOf)
      .filter(isFailing);
  }

  /** With only the servers that are `down`. */
  get supply(): Supply {
    return { names: this.registry.names(), sources: this.down, optionalTools: this.registry.optionalTools };
  }

  /** The servers that are down, and keep the asker from a skill. */
  downFor(skill: Skill): SourceStatus[] {
    const { supply } = this;
    const isHeld = !this.barred.has(skill.name) && unmetNeeds(skill, supply.names).length > 0;
    return isHeld ? serversHolding(skill, supply) : [];
  }

  /** A skill's tools. The same list is shown to the model and enforced on its calls. */
  async tools(skillName = this.run.skill): Promise<Tool[]> {
    if (this.run.workflow?.direct) return toolsOpenTo(this.access, this.run.user);
    const skill = this.installed.find(({ name }) => name === skillName && !this.barred.has(name));
    const listed = skill ? await this.#listedBy(skill) : [];
    // An operator's tool keeps its name, also where a skill calls it without its server's.
    const own = (await Promise.all(this.builtIns.map((toolsFor) => toolsFor(skill))))
      .flat()
      .filter(({ name }) => !listed.some((tool) => goesBy(tool, name)))
      .filter(({ name }) => !skill?.disallowedTools.includes(name));
    for (const tool of own) this.#builtIn.add(tool);
    return [...listed, ...own];
  }

  isBuiltIn(tool: Tool): boolean {
    return this.#builtIn.has(tool);
  }

  async #listedBy(skill: Skill): Promise<Tool[]> {
    const { registry } = this;
    // Only a skill that lacks a tool waits for servers that are still starting.
    if (resolveToolNames(skill, registry.names()).missing.length > 0) await registry.listed();
    const used = this.#signInSourcesOf(skill);
    await Promise.all(used.map((source) => this.access.accounts.connect(source)));
    const tools = registry.all();
    const available = tools.map(({ name }) => name);
    const names = [
      ...resolveToolNames(skill, available).names,
      ...(skill.files?.length ? [READ_SKILL_FILE] : []),
    ];
    return [
      ...tools.filter(({ name, personal }) => names.includes(name) && (!personal || isTyped(this.run))),
      ...used.flatMap((source) => placeholdersOf(skill, source)),
    ];
  }

  /** The sources that take a sign-in, and that a skill names. No other is connected for it. */
  #signInSourcesOf(skill: Skill): ToolSource[] {
    return this.registry.sources.filter((source) => source.signIn && namesIn(skill, source).length > 0);
  }

  /** For a tool that was not offered, where the active skill would allow it and its server's list takes a sign-in. */
  placeholderOf(name: string): Tool | undefined {
    const found = this.registry.lookUp(name);
    const isAllowed = this.active && resolveToolNames(this.active, [name]).names.length > 0;
    return found.kind === "signIn" && isAllowed ? placeholderFor(name, found.needed) : undefined;
  }

  /** Whether this is the placeholder for all of a server's tools, and they are now known. */
  isSpentPlaceholder(name: string): boolean {
    const used = this.active ? this.#signInSourcesOf(this.active) : [];
    return (
      used.some((source) => signInToolOf(source.name) === name) && this.registry.lookUp(name).kind === "gone"
    );
  }

  /** The tools that this one may hand over to. The model is not shown them. */
  targetsOf({ handOver }: Tool): Tool[] {
    return this.registry.local.filter(({ name }) => handOver?.to.includes(name));
  }

  /** Why a hand-over may not reach a tool: the skill disallows it, or only skills that are barred to the asker list it. */
  obstacleToTarget({ name }: Tool, skillName = this.run.skill): string | undefined {
    const lists = (skill: Skill): boolean => resolveToolNames(skill, [name]).names.length > 0;
    const skill = this.installed.find((each) => each.name === skillName);
    if (skill && !lists({ ...skill, tools: [name] })) return `The skill ${skill.name} may not use ${name}.`;
    if (this.skills.some(lists)) return undefined;
    return this.installed.filter(lists).flatMap((each) => this.barred.get(each.name) ?? [])[0];
  }

  /** The tool of a planned call, if its skill still allows it. */
  async toolOf({ skill, tool: name, via }: Plan): Promise<Tool | undefined> {
    const called = (await this.tools(skill)).find((tool) => tool.name === (via?.tool ?? name));
    if (!called || !via) return called;
    return this.targetsOf(called).find((tool) => tool.name === name && !this.obstacleToTarget(tool, skill));
  }

  /** The tool of a call that has passed its checks, if it is still offered and has not changed. @throws `SignInNeeded` */
  async asPlanned(plan: Plan): Promise<Tool | { why: string }> {
    const { card } = this.access.words;
    const source = this.registry.sourceOf(plan.tool);
    if (source?.signIn) await this.access.accounts.seen(source.name);
    const found = await this.registry.find(plan.tool);
    if (found.kind === "signIn") throw found.needed;
    if (found.kind === "unreachable") return { why: card.serverDown(found.server) };
    const tool = await this.toolOf(plan);
    if (!tool) return { why: this.barred.get(plan.skill) ?? card.toolGone(plan.tool) };
    const same = tool.version === plan.toolVersion && tool.effect === plan.effect;
    return same ? tool : { why: card.toolChanged(plan.tool) };
  }
}

/** What a skill would have of a source whose list is unknown. */
function namesIn(skill: Skill, { name }: ToolSource): string[] {
  return resolveToolNames(skill, [`${name}__*`]).names;
}

function placeholdersOf(skill: Skill, source: ToolSource): Tool[] {
  const needed = source.signInNeeded?.();
  return needed && !source.tools()?.length
    ? namesIn(skill, source).map((name) => placeholderFor(name, needed))
    : [];
}
