import { z } from "zod";
import { isJsonObject } from "../../json/json.ts";
import { plainText } from "../../parts/for-model.ts";
import type { Log } from "../../runtime/log.ts";
import type { Prompt } from "../../skills/skill.ts";
import { digest, fullName } from "../../tools/remote/names.ts";
import { ToolError } from "../../tools/tool.ts";
import { type Connection, readFrom } from "./call.ts";
import { within } from "./deadline.ts";
import { faultOf } from "./fault.ts";
import { everyPage } from "./pages.ts";
import { partOf } from "./result.ts";
import type { Session } from "./session.ts";

const listedPrompt = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  arguments: z.array(z.object({ name: z.string().min(1), required: z.boolean().nullish() })).nullish(),
});
type ListedPrompt = z.output<typeof listedPrompt>;

interface PromptListOptions {
  server: string;
  connection: Connection;
  log: Log;
  listMs: number;
  renderMs: number;
  closed: AbortSignal;
  onChange(): void;
}

/** A server's prompts. Trouble with them keeps the last list, and never costs the server its tools. */
export class PromptList {
  current: readonly Prompt[] = [];
  problems: string[] = [];
  private readonly options: PromptListOptions;
  private listDigest = digest([]);
  private lastProblem = "";
  private asked = 0;
  private adopted = 0;

  constructor(options: PromptListOptions) {
    this.options = options;
  }

  /** Never throws. */
  async refresh(session: Session): Promise<void> {
    const { connection, log, listMs, closed } = this.options;
    const turn = ++this.asked;
    try {
      const listed = session.offers("prompts")
        ? await within(listMs, closed, (signal) =>
            everyPage(session.asker(signal), "prompts/list", "prompts"),
          )
        : [];
      if (turn < this.adopted) return;
      this.adopted = turn;
      this.lastProblem = "";
      this.adopt(listed);
    } catch (error) {
      const problem = `Could not list prompts. ${connection.describe(faultOf(error))}`;
      if (!closed.aborted && problem !== this.lastProblem) log.warn({}, problem);
      this.lastProblem = problem;
    }
  }

  clear(): void {
    this.adopted = ++this.asked;
    this.adopt([]);
  }

  private adopt(listed: readonly unknown[]): void {
    const { server, log, onChange } = this.options;
    const listDigest = digest(listed);
    if (listDigest === this.listDigest) return;
    this.listDigest = listDigest;

    this.problems = [];
    const usable = new Map<string, ListedPrompt>();
    for (const [index, raw] of listed.entries()) {
      const { data } = listedPrompt.safeParse(raw);
      if (data && !usable.has(data.name)) usable.set(data.name, data);
      else this.problems.push(`Skipped prompt ${index + 1}, which is malformed or a repeat.`);
    }
    for (const problem of this.problems) log.warn({}, `MCP server "${server}": ${problem}`);
    const names = [...usable.keys()];
    this.current = [...usable.values()]
      .map((prompt) => this.toPrompt(fullName(server, prompt.name, names, { lowerCase: true }), prompt))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    onChange();
  }

  private toPrompt(name: string, listed: ListedPrompt): Prompt {
    const { connection, renderMs } = this.options;
    const inputs = (listed.arguments ?? [])
      .map(({ name, required }) => ({ name, required: required === true }))
      .sort((a, b) => Number(b.required) - Number(a.required));
    return {
      name,
      description: listed.description || listed.title || listed.name,
      inputs,
      async render(input, { user, signal }) {
        const given = new Map(Object.entries(input).filter(([, value]) => value));
        const missing = inputs.find((each) => each.required && !given.has(each.name));
        if (missing) throw new ToolError(`/${name} needs ${missing.name}.`, "Write it after the command.");
        const params = { name: listed.name, arguments: Object.fromEntries(given) };
        const { messages } = await within(renderMs, signal, (signal) =>
          readFrom(connection, { user, signal }, (ask) => ask("prompts/get", params)),
        ).catch((error) => {
          throw error instanceof ToolError ? error : new ToolError(connection.describe(faultOf(error)));
        });
        const text = textOf(messages);
        if (!text) throw new ToolError(`/${name} gave no text.`, "Tell whoever runs its MCP server.");
        return text;
      },
    };
  }
}

/** Roles are named only in a dialogue, which would make no sense without them. */
function textOf(messages: unknown): string {
  const spoken = (Array.isArray(messages) ? messages : [])
    .filter(isJsonObject)
    .map(({ role, content }) => ({ role, text: plainText([content].flat().map(partOf)) }))
    .filter(({ text }) => text.trim());
  const dialogue = spoken.some(({ role }) => role === "assistant");
  return spoken.map(({ role, text }) => (dialogue ? `${role}: ${text}` : text)).join("\n\n");
}
