import { NOTHING_MORE } from "../../src/engine/prompt/system.ts";
import { type EvalCase, type ExpectedCall, NO_SKILL } from "../../src/evals/cases.ts";
import { means } from "../../src/evals/match.ts";
import { REPLY } from "../../src/model/json-mode/grammar.ts";
import type { Model, ModelReply, ModelRequest, ToolSpec } from "../../src/model/model.ts";
import type { Skill } from "../../src/skills/skill.ts";
import { USE_SKILL } from "../../src/tools/own-names.ts";
import { type ChatRequest, calls, says, type Turn } from "../../test/support/model-stand-in.ts";
import { argumentsFor } from "./arguments.ts";

const ANSWER =
  "That is done. Here is what I found, in a sentence or two, as a short answer in chat would give it.";

/** A model that plays one case perfectly, and wastes no turn. */
export class Player {
  /** Null during a request that a tool makes for itself. */
  #offered: readonly ToolSpec[] | null = null;
  #due: ExpectedCall[] = [];
  /** No call is expected, so only choosing the skill shows the route. */
  #onlyRoutes = false;
  #route = NO_SKILL;
  #picked = NO_SKILL;

  constructor(
    private readonly test: EvalCase,
    private readonly skills: readonly Skill[],
  ) {}

  /** A case does not say what its earlier messages need, so they only choose the skill beside its file. */
  hear(isLast: boolean): void {
    const { route, skill, calls, say } = this.test;
    this.#route = isLast ? route[0]! : skill;
    this.#due = isLast ? [...calls] : [];
    this.#onlyRoutes = this.#due.length === 0;
    if (isLast && say.at(-1)!.startsWith("/")) this.#enter();
  }

  /** Takes the tools from the run's own request, since a prompt may describe them in any way. */
  watch(request: ModelRequest, model: Model): Promise<ModelReply> {
    this.#offered = request.tools;
    return model.reply(request).finally(() => {
      this.#offered = null;
    });
  }

  turnFor({ tools, messages, response_format: format }: ChatRequest): Turn {
    if (!this.#offered) return says("{}");
    const names = format?.json_schema?.schema?.enum as string[] | undefined;
    if (names) return says(JSON.stringify(this.#sort(names)));
    const admits = (name: string) => !format || JSON.stringify(format).includes(`"${name}"`);
    const offered = (wanted: string) =>
      this.#offered!.find(({ name }) => means(wanted, name) && admits(name));
    const call = (tool: string, args: object) =>
      tools ? calls(tool, args) : says(JSON.stringify({ tool, args }));

    const [next] = this.#due;
    const tool = next && offered(next.tool);
    if (tool) {
      this.#due.shift();
      return call(tool.name, argumentsFor(next, tool, this.test.say.at(-1)!));
    }
    const isHeldBack = next && this.#offered.some(({ name }) => means(next.tool, name));
    const lookUp = isHeldBack && this.#stepBefore(next.tool);
    const first = lookUp && offered(lookUp.tool);
    if (first) return call(first.name, lookUp.args);
    const needsSkill = next !== undefined || this.#onlyRoutes;
    if (needsSkill && ![NO_SKILL, this.#picked].includes(this.#route) && offered(USE_SKILL)) {
      this.#enter();
      return call(USE_SKILL, { name: this.#route });
    }
    const text = JSON.stringify(messages).includes(NOTHING_MORE) ? NOTHING_MORE : ANSWER;
    return format && admits(REPLY.name) ? call(REPLY.name, { text }) : says(text);
  }

  /** The call that a grammar wants first, as the skill's examples have it, with this case's values. */
  #stepBefore(tool: string): { tool: string; args: object } | undefined {
    const { examples = [] } = this.skills.find(({ name }) => name === this.#route) ?? {};
    const [step] = examples.flatMap(({ calls }) => calls.filter((_, at) => calls[at + 1]?.tool === tool));
    if (!step) return undefined;
    const own = Object.assign({}, ...this.test.calls.map(({ args }) => args));
    const args = Object.entries(step.args).map(([key, value]) => [key, own[key] ?? value]);
    return { tool: step.tool, args: Object.fromEntries(args) };
  }

  /** The last of the names stands for no skill. */
  #sort(names: string[]): string {
    if (!names.includes(this.#route)) return names.at(-1)!;
    if (this.#picked !== this.#route) this.#enter();
    return this.#route;
  }

  /** A workflow that starts by itself makes its own calls. */
  #enter(): void {
    this.#picked = this.#route;
    const workflow = this.skills.find(({ name }) => name === this.#route)?.workflow;
    const steps = workflow?.whenRouted ? JSON.stringify(workflow.steps) : "";
    this.#due = this.#due.filter(({ tool }) => !steps.includes(`"tool":"${tool}"`));
  }
}
