import wrapAnsi from "wrap-ansi";
import { withInventory } from "../app/inventory.ts";
import { listTools } from "../engine/tool-listing.ts";
import { loadSkills } from "../skills/load.ts";
import type { Language } from "../text/language.ts";
import { mapStrings, redactor } from "../text/secrets.ts";
import { visible } from "../text/visible.ts";
import { LISTING_WORDING } from "../text/wording/listing.ts";
import { wordingFor } from "../text/wording/wording.ts";
import type { ListedTool, Origin, ToolListing } from "../tools/listing-shape.ts";
import { noticeForOperator } from "../tools/source-notices.ts";
import { type AsPersonFlags, personIn } from "./as-person.ts";
import { loadContext } from "./context.ts";

const WIDEST = 120;
const NARROWEST = 60;
/** Of the width. A longer name has a line to itself. */
const NAME_SHARE = 0.36;
const EFFECT_COLUMNS = 7;

export async function printTools(flags: AsPersonFlags & { json?: boolean }): Promise<void> {
  const { config, log } = await loadContext({ demo: flags.demo, quiet: true });
  const words = wordingFor(config.language, config.timezone);
  const listing = await withInventory(
    config,
    log,
    personIn(flags, config),
    async (inventory, { skillFolders }) =>
      listTools(inventory, (await loadSkills(skillFolders)).skills, { policy: config, words }),
  );
  const width = Math.max(NARROWEST, Math.min(WIDEST, process.stdout.columns || 100));
  // A rule's condition may quote a variable.
  const said = mapStrings(listing, redactor(config.secrets));
  console.log(
    flags.json ? JSON.stringify(said, null, 2) : describeListing(said, config.language, width, flags.as),
  );
}

export function describeListing(
  { tools, sources }: ToolListing,
  language: Language,
  width: number,
  person?: string,
): string {
  const say = LISTING_WORDING[language];
  const longest = Math.max(...tools.map(({ name }) => name.length));
  const nameColumns = Math.min(longest, Math.floor(width * NAME_SHARE)) + 4;
  const wrapped = (text: string, indent: number): string[] =>
    wrapAnsi(visible(text), width - indent, { hard: true })
      .split("\n")
      .map((line) => " ".repeat(indent) + line);

  const linesOf = ({ name, source, effect, conditions, rule, caps, skills }: ListedTool): string[] => {
    const users = skills.length > 0 ? [say.skills(skills)] : source.kind === "builtin" ? [] : [say.noSkill];
    const facts = [...conditions, rule].map(({ text }) => text).concat(caps.map(say.capped), users);
    const [first = "", ...rest] = wrapped(facts.join("\n"), nameColumns + EFFECT_COLUMNS);
    const label = `  ${visible(name)}  `;
    const lead =
      label.length > nameColumns
        ? `${label.trimEnd()}\n${" ".repeat(nameColumns)}`
        : label.padEnd(nameColumns);
    return [`${lead}${say.effects[effect]}  ${first.trimStart()}`, ...rest];
  };
  const headingOf = ({ name, kind }: Origin): string => say.heading(visible(name), say.kinds[kind]);
  const local = new Set(tools.map(({ source }) => headingOf(source)));
  const servers = new Map(sources.map((source) => [headingOf(source), source]));
  return [...new Set([...local, ...servers.keys()])]
    .map((heading) => {
      const own = tools.filter(({ source }) => headingOf(source) === heading);
      const server = servers.get(heading);
      const isReady = !server || server.state === "ready";
      const notice = isReady ? own.length === 0 && say.noTools : noticeForOperator(server, language, person);
      return [
        heading,
        ...(notice ? wrapped(notice, 2) : []),
        ...own.flatMap(linesOf),
        ...(server?.unusable ?? []).flatMap(({ name, reason }) => wrapped(say.unusable(name, reason), 2)),
      ].join("\n");
    })
    .join("\n\n");
}
