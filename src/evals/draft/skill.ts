import { Document, isSeq, stringify } from "yaml";
import { clip } from "../../text/clip.ts";
import { oneLine } from "../../text/visible.ts";
import type { InventoryTool } from "../../tools/inventory.ts";
import { draftCases, inWords, REWRITE } from "./cases.ts";

export interface Subject {
  name: string;
  /** Without one, the draft is an outline with no tools. */
  server: string | undefined;
  tools: readonly InventoryTool[];
}

export type Draft = Record<"SKILL.md" | "evals.yaml", string>;

const DESCRIPTION_CHARS = 300;
const COMMENT_CHARS = 70;

/**
 * A skill and its cases, with no model. Of a server's words only its tools' names reach the description and the
 * instructions, since a model obeys those. Its descriptions are comments, for the author.
 */
export function draftSkill(subject: Subject): Draft {
  return {
    "SKILL.md": `---\n${frontmatterOf(subject)}---\n\n${instructionsOf(subject)}\n`,
    "evals.yaml": draftCases(subject),
  };
}

function frontmatterOf({ name, server, tools }: Subject): string {
  const jobs = clip(tools.map(inWords).join(", "), DESCRIPTION_CHARS);
  const description = server
    ? `Works with ${server}. Use when someone asks about ${server}, or for one of these: ${jobs}`
    : `Handles ${name.replaceAll("-", " ")}. Use when someone asks for that.`;
  const list = new Document({ tools: tools.map((tool) => tool.name) });
  const items = list.get("tools");
  for (const [at, tool] of tools.entries()) {
    const item = isSeq(items) && (items.items[at] as { comment?: string });
    if (item) item.comment = ` ${tool.effect}: ${oneLine(clip(tool.description, COMMENT_CHARS))}`;
  }
  const yaml = (value: object): string => stringify(value, { lineWidth: 0 });
  const setup = `Add ${server} under ${tools[0]?.source.kind === "api" ? "apis" : "mcpServers"} in deskhand.yaml.`;
  return [
    yaml({ name }),
    `# ${REWRITE}: the model picks the skill by this alone. Say what people ask for, in their words.\n`,
    yaml({ description }),
    server ? yaml({ metadata: { requires: `${server}__*`, setup } }) : "",
    `# ${REWRITE}: ${server ? "keep only the tools that this job needs" : "list the tools that it may use"}. \`deskhand tools list\` shows them all.\n`,
    list.toString({ lineWidth: 0 }),
    `# ${REWRITE}: add your team's own steps and limits to the instructions below.\n`,
  ].join("");
}

function instructionsOf({ server, tools }: Subject): string {
  if (!server) return "Do what the person asks, and answer briefly. Ask for anything that is missing.";
  const section = (effect: string, title: string, rule: string): string[] => {
    const names = tools.filter((tool) => tool.effect === effect).map(({ name }) => `- \`${name}\``);
    return names.length > 0 ? [`## ${title}`, rule, names.join("\n")] : [];
  };
  return [
    `Help the person with \`${server}\`. Answer from what the tools return, and never guess an id or a value.`,
    ...section(
      "read",
      "Reads",
      "These change nothing. Use them to answer questions, and to find what a change is about.",
    ),
    ...section(
      "write",
      "Writes",
      "These may change something. Call one only when the person asks for what it does, then say what came of it.",
    ),
  ].join("\n\n");
}
