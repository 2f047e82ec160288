import { isJsonObject, type Json } from "../core/json.ts";
import type { ToolSpec } from "../core/model.ts";
import { type Finding, warning } from "./findings.ts";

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

/** Rules of thumb, and so only warnings. Each list holds the tools that one skill offers the model together. */
export function descriptionFindings(offered: readonly (readonly ToolSpec[])[]): Finding[] {
  const pairs = offered.flatMap((tools) =>
    tools.flatMap((tool, index) =>
      tools
        .slice(index + 1)
        .filter((other) => areAlike(tool, other))
        .map((other) => `${tool.name} and ${other.name}`),
    ),
  );
  return [
    ...[...new Set(offered.flat())].flatMap(findingsOn),
    ...[...new Set(pairs)].map((pair) =>
      warning(
        `${pair} are described so alike that a model may confuse them.`,
        "Say in each when to use it and not the other, or list only one in the skill.",
      ),
    ),
  ];
}

function findingsOn({ name, description, parameters }: ToolSpec): Finding[] {
  const own = wordsOf(spaced(name));
  const isVague = [...wordsOf(description)].filter((word) => !own.has(word)).length < FEWEST_WORDS;
  const bare = unformatted(parameters, []);
  return [
    ...(isVague
      ? [
          warning(
            `The description of ${name} is vague: it adds little to the name.`,
            "Say what it does, when to use it and what it returns, in the tool or else in the skill.",
          ),
        ]
      : []),
    ...(bare.length > 0
      ? [
          warning(
            `${name} gives no format for ${bare.join(", ")}.`,
            "Give each an enum, a pattern or a description with an example, in the tool or else in the skill.",
          ),
        ]
      : []),
  ];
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

function areAlike(one: ToolSpec, other: ToolSpec): boolean {
  const [a, b] = [wordsOf(one.description), wordsOf(other.description)];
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
