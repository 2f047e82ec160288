import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { withInventory } from "../app/inventory.ts";
import type { Plugins } from "../app/plugins.ts";
import { withPlugins } from "../app/toolbox.ts";
import { type Config, SHIPPED_SKILLS } from "../config/load.ts";
import { REWRITE } from "../evals/draft/cases.ts";
import { type Draft, draftSkill } from "../evals/draft/skill.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { counted } from "../runtime/findings.ts";
import { loadSkills } from "../skills/load.ts";
import { commandName, RESERVED_NAMES } from "../skills/skill-file.ts";
import { belongsTo, resolveToolNames } from "../skills/tool-names.ts";
import { visible } from "../text/visible.ts";
import type { Inventory, InventoryTool } from "../tools/inventory.ts";
import { noticeForOperator } from "../tools/source-notices.ts";
import { type AsPersonFlags, personIn } from "./as-person.ts";
import { loadContext } from "./context.ts";

type Flags = AsPersonFlags & { from?: string; tools?: string };

/** Every tool's schema goes with every turn, and a model chooses worse among many. */
const USUAL_TOOLS = 20;
const MOST_TOOLS = 100;

export async function newSkill(name: string, flags: Flags): Promise<void> {
  const { from: server } = flags;
  if (flags.tools !== undefined && server === undefined)
    throw new AppError("usage", "--tools chooses among a server's tools. Name the server with --from.");
  const { config, log } = await loadContext({ demo: flags.demo, quiet: true });
  const parent = skillsFolderOf(config);
  const folder = join(parent, name);
  const offered = await (server === undefined
    ? withPlugins(config, log, (_, plugins) => requireFree(name, folder, plugins).then(() => []))
    : withInventory(config, log, personIn(flags, config), async (inventory, plugins) => {
        await requireFree(name, folder, plugins);
        return toolsOf(server, inventory, flags.as);
      }));
  const tools =
    flags.tools === undefined ? usualAmong(offered) : chosenAmong(offered, flags.tools, `${server}`);
  const draft = draftSkill({ name, server, tools });
  write(parent, folder, draft);

  const again = `${flags.demo ? " --demo" : ""}${flags.as ? ` --as ${flags.as}` : ""}`;
  const isSearched = [...config.skills, ...config.laterSkills].includes(parent);
  const steps = [
    !isSearched && "Add ./skills under skills in deskhand.yaml.",
    flags.tools === undefined &&
      tools.length < offered.length &&
      `It has ${tools.length} of ${offered.length} tools. \`deskhand tools list\` shows them all: edit its list, or draft another skill with --tools, such as --tools "get_*,list_*".`,
    tools.length > 0 &&
      tools.every(({ effect }) => effect === "write") &&
      `Every tool counts as a write, and waits for approval. If some only read, list them under readOnly for ${server} in deskhand.yaml.`,
    `Rewrite what the comments mark with ${REWRITE}.`,
    `See that it loads: deskhand skills list${again}`,
    `Try it on your model: deskhand eval ${name}${again}`,
  ].filter(Boolean);
  const written = Object.keys(draft).map((file) => `Wrote ${relative(".", join(folder, file))}`);
  console.log([...written, "\nNext:", ...steps.map((step, at) => `  ${at + 1}. ${step}`)].join("\n"));
}

/** The first of the operator's own that is not itself a skill. */
function skillsFolderOf({ skills, baseDir }: Config): string {
  const own = skills.find((dir) => !dir.startsWith(SHIPPED_SKILLS) && !existsSync(join(dir, "SKILL.md")));
  return own ?? join(baseDir, "skills");
}

async function requireFree(name: string, folder: string, { skillFolders }: Plugins): Promise<void> {
  const refuse = (why: string): never => {
    throw new AppError("usage", visible(why));
  };
  const nearest = commandName(name);
  if (!nearest || nearest !== name)
    refuse(`"${name}" cannot be a command. Name the skill as in ${nearest || "order-status"}.`);
  if (RESERVED_NAMES.includes(name))
    refuse(`/${name} is one of Deskhand's own commands. Choose another name.`);
  if (existsSync(folder)) refuse(`${folder} exists, and is left as it is. Choose another name.`);
  const taken = (await loadSkills(skillFolders)).skills.find((skill) => skill.name === name);
  if (taken) refuse(`There is a skill /${name} already, in ${taken.file}. Choose another name.`);
}

function toolsOf(server: string, { tools, sources }: Inventory, person: string | undefined): InventoryTool[] {
  const source = sources.find(({ name }) => name === server);
  if (!source) {
    const known = sources.map(({ name }) => name).join(", ");
    const remedy = `${known ? `Name one of ${known}, or add` : "Add"} it under mcpServers or apis in deskhand.yaml.`;
    throw new AppError("usage", visible(`There is no server "${server}". ${remedy}`));
  }
  if (source.state !== "ready")
    throw new AppError("server_down", visible(noticeForOperator(source, "en", person)));
  const own = tools.filter((tool) => tool.source.name === server && tool.source.kind === source.kind);
  if (own.length > 0) return own;
  throw new AppError("usage", `${server} offers no tools. \`deskhand tools list\` says why it left any out.`);
}

/** Reads first, since they do no harm, with room left for some writes. */
function usualAmong(tools: readonly InventoryTool[]): InventoryTool[] {
  const writes = tools.filter(({ effect }) => effect === "write");
  const reads = tools.filter(({ effect }) => effect === "read");
  const room = USUAL_TOOLS - Math.min(writes.length, USUAL_TOOLS / 4);
  return [...reads.slice(0, room), ...writes].slice(0, USUAL_TOOLS);
}

function chosenAmong(tools: readonly InventoryTool[], typed: string, server: string): InventoryTool[] {
  const wanted = typed
    .split(/[\s,，]+/)
    .filter(Boolean)
    .map((name) => (belongsTo(name, server) ? name : `${server}__${name}`));
  const { names, missing } = resolveToolNames(
    { tools: wanted, disallowedTools: [] },
    tools.map(({ name }) => name),
  );
  if (missing.length > 0 || names.length === 0) {
    const what = visible(missing.join(", ") || "by that name");
    throw new AppError(
      "usage",
      `There is no tool ${what}. \`deskhand tools list\` shows those of ${server}.`,
    );
  }
  if (names.length > MOST_TOOLS) {
    const why = `That is ${counted(names.length, "tool")}, and a draft takes ${MOST_TOOLS} at most.`;
    throw new AppError("usage", `${why} Choose fewer, and draft a skill for each job.`);
  }
  return tools.filter(({ name }) => names.includes(name));
}

function write(parent: string, folder: string, draft: Draft): void {
  try {
    mkdirSync(parent, { recursive: true });
    // Fails if it has come to exist meanwhile.
    mkdirSync(folder);
    for (const [file, text] of Object.entries(draft)) writeFileSync(join(folder, file), text);
  } catch (cause) {
    throw new AppError("usage", `Cannot write ${folder}: ${messageOf(cause)}. Check its permissions.`, {
      cause,
    });
  }
}
