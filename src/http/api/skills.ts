import { Router } from "express";
import { usageOf } from "../../engine/steps/help.ts";
import { barredSkills } from "../../gate/access.ts";
import { resolveToolNames, serversHolding, toolProblems, unmetNeeds } from "../../skills/tool-names.ts";
import { runsBySkill } from "../../store/statistics.ts";
import { noticeOf, whyUnavailable } from "../../tools/source-notices.ts";
import { type ApiNeeds, viewerOf } from "./needs.ts";
import type { SkillList } from "./shapes.ts";

const COUNTED_MS = 30 * 86_400_000;
/** Other screens wait for this list too. */
const WAIT_MS = 2_000;

export function skillsRoutes({ services, inventory, skillProblems }: ApiNeeds): Router {
  return Router().get("/skills", async (_request, response) => {
    const { user, admin, words } = viewerOf(response);
    const [supply, barred, counts] = await Promise.all([
      inventory(user.id, WAIT_MS),
      barredSkills({ ...services, words }, user),
      runsBySkill(services.store.db, COUNTED_MS, admin ? null : services.people.identitiesOf(user.id)),
    ]);

    const { tools, names: available } = supply;
    const skills = services.skills().map((skill): SkillList["skills"][number] => {
      const { name } = skill;
      const { names, missing } = resolveToolNames(skill, available);
      const { runs = 0, failed = 0, unhelpful = 0 } = counts.find((row) => row.skill === name) ?? {};
      const unmet = unmetNeeds(skill, available).length > 0;
      const holding = serversHolding(skill, supply);
      return {
        ...{ name, runs, failed, unhelpful },
        usage: usageOf(skill),
        description: skill.help?.[words.language] ?? skill.description,
        needsModel: skill.workflow === null,
        unavailable:
          barred.get(name) ?? (unmet ? services.redact(whyUnavailable(skill, holding, words)) : null),
        notices: unmet ? [] : holding.map((source) => services.redact(noticeOf(source, words))),
        tools: [...names, ...missing].map((tool) => ({
          name: tool,
          effect: tools.find((each) => each.name === tool)?.effect ?? null,
        })),
      };
    });
    const lacking = admin
      ? await Promise.all(services.skills().map((skill) => toolProblems(skill, available, supply)))
      : [];
    response.json({
      skills,
      problems: admin ? [...skillProblems(), ...lacking.flat()] : [],
    } satisfies SkillList);
  });
}
