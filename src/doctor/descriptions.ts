import { isJsonObject, type Json } from "../json/json.ts";
import type { ToolSpec } from "../model/model.ts";
import { counted, type Finding, warning } from "../runtime/findings.ts";

const FILLER = new Set(
  `a an the of for to in on by with and or it its this that is from use used tool function helper handle do doe
  get run perform manage process various some data info information thing stuff operation action request`.split(
    /\s+/,
  ),
);
/** Beyond filler and the tool's own name. */
const FEWEST_WORDS = 2;
/** The share of their words that two descriptions have in common. */
const ALIKE = 0.75;

const MOMENT = /(^| )(date|time|timestamp|datetime|since|until|deadline)$| at$/;
const CODED = /(^| )(ids?|amount|price|currency|phone|code|status|priority|timezone|duration)$/;
const SHOWS_FORMAT = /\d|yyyy|hh:mm|iso|rfc|unix|epoch|such as|e\.g\.|example|格式|例如/i;

/** Deskhand adds these to every server that has resources, and words them alike on purpose. */
const RESOURCE_TOOL = /__(list_resources|read_resource)$/;

const KINDS = {
  vague: {
    heading: "Vague",
    remedy: "Say what it does, when to use it and what it returns, in the tool or else in the skill.",
  },
  format: {
    heading: "No format given",
    remedy:
      "Give each an enum, a pattern or a description with an example, in the tool or else in the skill.",
  },
  alike: {
    heading: "Easily confused with another",
    remedy: "Say in each when to use it and not the other, or list only one in the skill.",
  },
};

interface Flag {
  kind: keyof typeof KINDS;
  tools: string[];
  /** The parameters that are meant. */
  fields?: string;
  message: string;
}

/** Rules of thumb, and so only warnings. Each list holds the tools that one skill offers the model together. */
export function descriptionFindings(offered: readonly (readonly ToolSpec[])[]): Finding[] {
  const flags = [...[...new Set(offered.flat())].flatMap(flagsOn), ...offered.flatMap(lookAlikes)];
  const distinct = [...new Map(flags.map((flag) => [flag.message, flag])).values()];
  const serverOf = ({ tools: [tool = ""] }: Flag): string | undefined => /^(.+?)__/.exec(tool)?.[1];
  return [...new Set(distinct.map(serverOf))].flatMap((server) => {
    const own = distinct.filter((flag) => serverOf(flag) === server);
    return server && own.length > 1
      ? together(server, own)
      : own.map(({ kind, message }) => warning(message, KINDS[kind].remedy));
  });
}

/** A server's descriptions are seldom the operator's to mend, so all its flags make one warning. */
function together(server: string, flags: readonly Flag[]): Finding {
  const lines = Object.entries(KINDS).flatMap(([kind, { heading }]) => {
    const names = flags
      .filter((flag) => flag.kind === kind)
      .flatMap(({ tools, fields }) => tools.map((tool) => (fields ? `${tool} (${fields})` : tool)))
      .map((name) => name.replace(`${server}__`, ""));
    return names.length > 0 ? `${heading}: ${[...new Set(names)].join(", ")}.` : [];
  });
  const count = new Set(flags.flatMap(({ tools }) => tools)).size;
  return warning(
    [`The server "${server}" describes ${counted(count, "tool")} unclearly.`, ...lines].join("\n"),
    "List only the tools that a skill needs, and say in the skill when to use each and with what formats.",
  );
}

function flagsOn({ name, description, parameters }: ToolSpec): Flag[] {
  const own = wordsOf(spaced(name));
  const flags: Flag[] = [];
  if ([...wordsOf(description)].filter((word) => !own.has(word)).length < FEWEST_WORDS) {
    const message = `The description of ${name} is vague: it adds little to the name.`;
    flags.push({ kind: "vague", tools: [name], message });
  }
  const fields = unformatted(parameters, []).join(", ");
  if (fields)
    flags.push({ kind: "format", tools: [name], fields, message: `${name} gives no format for ${fields}.` });
  return flags;
}

function lookAlikes(offered: readonly ToolSpec[]): Flag[] {
  const tools = offered
    .filter(({ name }) => !RESOURCE_TOOL.test(name))
    .map(({ name, description }) => ({ name, words: wordsOf(description) }));
  return tools.flatMap(({ name, words }, index) =>
    tools
      .slice(index + 1)
      .filter((other) => areAlike(words, other.words))
      .map(
        (other): Flag => ({
          kind: "alike",
          tools: [name, other.name],
          message: `${name} and ${other.name} are described so alike that a model may confuse them.`,
        }),
      ),
  );
}

/** Text parameters whose names promise a format, and whose schemas leave it to be guessed. */
function unformatted(schema: Json | undefined, path: readonly string[]): string[] {
  if (!isJsonObject(schema)) return [];
  const { properties, items, anyOf, type, description } = schema;
  if (isJsonObject(properties))
    return Object.entries(properties).flatMap(([key, part]) => unformatted(part, [...path, key]));
  if (["enum", "const", "format", "pattern", "examples", "default"].some((key) => schema[key] != null))
    return [];
  const parts = [items, ...(Array.isArray(anyOf) ? anyOf : [])].filter(isJsonObject);
  if (parts.length > 0)
    return [
      ...new Set(parts.flatMap((part) => unformatted({ description: description ?? "", ...part }, path))),
    ];
  if (![type].flat().includes("string")) return [];
  const name = spaced(path.at(-1) ?? "");
  const said = String(description ?? "");
  return (MOMENT.test(name) ? !SHOWS_FORMAT.test(said) : CODED.test(name) && !said.trim())
    ? [path.join(".")]
    : [];
}

function areAlike(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared > 0 && shared / (a.size + b.size - shared) >= ALIKE;
}

function spaced(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();
}

function wordsOf(text: string): Set<string> {
  const segments = [...new Intl.Segmenter("zh", { granularity: "word" }).segment(text.toLowerCase())];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  const stems = words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/s$/, ""));
  return new Set(stems.filter((stem) => !FILLER.has(stem)));
}
