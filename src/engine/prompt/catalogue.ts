import type { JsonObject } from "../../json/json.ts";
import type { Ranker, Ranking } from "../../skills/ranking.ts";
import type { Skill } from "../../skills/skill.ts";
import { failure, type Outcome } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { SEARCH_SKILLS, USE_SKILL } from "../../tools/own-names.ts";
import type { Offer } from "../offer.ts";
import { type Catalogue, skillLines } from "./system.ts";

/** So many are always listed, each with an equal share of the budget. */
const LEADERS = 20;
/** Enough of a description to tell what the skill is about. */
const GLIMPSE_CHARS = 60;
const SEARCH_RESULTS = 10;

export function outgrows(skills: readonly Skill[], budgetChars: number): boolean {
  return skillLines(skills).length > budgetChars;
}

/**
 * The leaders, then a glimpse of each other contender while the budget lasts. Descriptions are cut to fit.
 *
 * @public for `bench/shortlist.mjs`, which imports the built file.
 */
export function shortlistOf({ skills, contenders }: Ranking<Skill>, budgetChars: number): Skill[] {
  const listed = skills.slice(0, LEADERS).map((skill) => withinShare(skill, budgetChars));
  let used = skillLines(listed).length;
  for (const skill of skills.slice(LEADERS, contenders)) {
    const glimpse = { ...skill, description: clip(skill.description, GLIMPSE_CHARS) };
    used += lineChars(glimpse);
    if (used > budgetChars) break;
    listed.push(glimpse);
  }
  return listed;
}

function withinShare(skill: Skill, budgetChars: number): Skill {
  const room = Math.floor(budgetChars / LEADERS) - lineChars({ ...skill, description: "" });
  return { ...skill, description: clip(skill.description, Math.max(room, 1)) };
}

function lineChars(skill: Skill): number {
  return `${skillLines([skill])}\n`.length;
}

/** Tells one run's model of the skills, within a budget. */
export class SkillFinder {
  #ranking: Promise<Ranking<Skill>> | undefined;

  constructor(
    private readonly offer: Offer,
    private readonly ranker: Ranker,
    private readonly budgetChars: number,
    private readonly signal: AbortSignal,
  ) {}

  /** A skill is left out only where meaning, not keywords, ranked it. */
  async catalogueFor(message: string): Promise<Catalogue> {
    const skills = this.offer.routable;
    if (!outgrows(skills, this.budgetChars)) return { skills };
    this.#ranking ??= this.ranker.rank(skills, message, this.signal);
    const ranking = await this.#ranking;
    const current = new Map(skills.map((skill) => [skill.name, skill]));
    const offered = ranking.skills.flatMap(({ name }) => current.get(name) ?? []);
    const likely = shortlistOf({ ...ranking, skills: offered }, this.budgetChars);
    return { skills, shortlist: { likely, allNames: ranking.by === "keywords" } };
  }

  async search({ query }: JsonObject): Promise<Outcome> {
    if (typeof query !== "string" || query.trim() === "")
      return failure(
        "bad_arguments",
        "The query is missing.",
        "Call again with a few words on what is needed.",
      );
    const { skills } = await this.ranker.rank(this.offer.routable, query, this.signal);
    const found = skills.slice(0, SEARCH_RESULTS).map((skill) => withinShare(skill, this.budgetChars));
    const text =
      found.length > 0
        ? `${skillLines(found)}\n\nIf one fits, call ${USE_SKILL} with its name.`
        : `No description has these words. Try others, or pick a skill by its name.`;
    return { kind: "success", output: { text } };
  }

  /** How to find a skill after naming one that does not exist. */
  howToChoose(): string {
    const skills = this.offer.routable;
    return outgrows(skills, this.budgetChars)
      ? `Find its exact name with ${SEARCH_SKILLS}, or answer without one.`
      : `Use one of these, or answer without one: ${skills.map(({ name }) => name).join(", ")}.`;
  }
}
