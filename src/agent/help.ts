import { plain } from "../core/markdown.ts";
import type { Skill } from "../core/skill.ts";
import type { Wording } from "../core/wording/wording.ts";

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });

/** Lists the commands that work as things are configured. */
export function helpText(
  skills: readonly Skill[],
  hasModel: boolean,
  { help, language, join }: Wording,
): string {
  const commands = skills
    .filter(({ workflow }) => hasModel || workflow)
    .map(
      (skill) =>
        `- \`${usageOf(skill)}\` ${plain(skill.help?.[language] ?? firstSentence(skill.description))}`,
    );
  return [
    help.commands,
    [...commands, ...Object.entries(help.own).map(([name, line]) => `- \`/${name}\` ${line}`)].join("\n"),
    hasModel ? help.plainWords : join(help.noModel, help.addModel),
  ].join("\n\n");
}

export function usageOf({ name, argumentHint }: Skill): string {
  return `/${name} ${argumentHint.replace(/[`\s]+/g, " ")}`.trim();
}

function firstSentence(text: string): string {
  return sentences.segment(text.replace(/\s+/g, " ")).containing(0)?.segment ?? "";
}
