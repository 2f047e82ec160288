import type { Skill } from "../../skills/skill.ts";
import { isTakenBySkill } from "../../skills/skill-file.ts";
import type { Composer } from "../../text/composer.ts";
import { plain } from "../../text/markdown.ts";
import { SOURCE_WORDING } from "../../text/wording/sources.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Offer } from "../offer.ts";

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });

/** Lists the commands that work as things are configured, and as they are typed where the list is shown. */
export function helpText(
  skills: readonly Skill[],
  composer: Composer,
  setup: { words: Wording; hasModel: boolean; hasDirectory: boolean; hasSignIns: boolean },
): string {
  const { words, hasModel, hasDirectory, hasSignIns } = setup;
  const { help, language, join, instruction } = words;
  const { spell, needsMention, inThread } = composer;
  const ofSkills = skills
    .filter(({ userInvocable, workflow }) => userInvocable && (hasModel || workflow))
    .map(
      (skill) =>
        `- \`${spell(usageOf(skill))}\` ${plain(skill.help?.[language] ?? firstSentence(skill.description))}`,
    );
  // The console's link needs a direct message, and only a thread has anything to forget.
  const useless = [!hasDirectory && "console", inThread && "new", !hasSignIns && "connections"];
  const own = Object.entries(help.own)
    .filter(([name]) => !useless.includes(name) && !isTakenBySkill(name, skills))
    .map(([name, line]) => `- \`${spell(`/${name}`)}\` ${line}`);
  return [
    help.commands,
    needsMention && help.needsMention,
    [...ofSkills, ...own].join("\n"),
    inThread && help.inThread(instruction("/new", inThread)),
    hasModel ? help.plainWords : join(help.noModel, help.addModel),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Accounts for the commands that the list lacks because a server is down. Empty if there are none. */
export function helpOnHeld(offer: Offer, { spell }: Composer, words: Wording): string {
  const held = offer.installed.filter((skill) => skill.userInvocable && offer.downFor(skill).length > 0);
  if (held.length === 0) return "";
  const say = SOURCE_WORDING[words.language];
  const servers = held.flatMap((skill) => offer.downFor(skill));
  return words.join(
    ...new Set(servers.map(({ name, state }) => (state === "refused" ? say.refused : say.down)(plain(name)))),
    say.helpHeld(held.map(({ name }) => `\`${spell(`/${name}`)}\``)),
  );
}

export function usageOf({ name, argumentHint }: Skill): string {
  return `/${name} ${argumentHint.replace(/[`\s]+/g, " ")}`.trim();
}

function firstSentence(text: string): string {
  return sentences.segment(text.replace(/\s+/g, " ")).containing(0)?.segment ?? "";
}
