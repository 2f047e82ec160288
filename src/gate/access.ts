import type { User } from "../channel-api/user.ts";
import type { Skill } from "../skills/skill.ts";
import { resolveToolNames, unmetNeeds } from "../skills/tool-names.ts";
import { READ_SKILL_FILE } from "../tools/own-names.ts";
import type { Registry } from "../tools/registry.ts";
import type { Tool } from "../tools/tool.ts";
import { type Authority, failingClosed } from "./judge.ts";

export type Access = Authority & { skills(): Skill[] };

/** The skills that this user may not use in a room, each with the reason. No room counts as a direct one. */
export async function barredSkills(
  services: Access,
  user: User,
  room: { id?: string; direct: boolean } = { direct: true },
): Promise<Map<string, string>> {
  const { policy, people, words } = services;
  const barred = new Map<string, string>();
  for (const [skill, { roles, conversations }] of Object.entries(policy.access.skills)) {
    if (
      conversations &&
      !conversations.some((name) => name === room.id || (name === "direct" && room.direct))
    ) {
      barred.set(skill, words.policy.skillElsewhere(skill));
    } else if (roles) {
      const held = await failingClosed(services, () => people.holds(user.id, roles));
      if (held !== true)
        barred.set(skill, held ? held.why : words.policy.skillFor(skill, words.card.anyOf(roles)));
    }
  }
  for (const { name, declaredName = name } of barred.size > 0 ? services.skills() : []) {
    const why = barred.get(declaredName);
    if (why) barred.set(name, why);
  }
  return barred;
}

/** What a program may call for this user: the local tools, less those that only skills barred to them list. */
export async function toolsOpenTo(services: Access & { registry: Registry }, user: User): Promise<Tool[]> {
  const { local } = services.registry;
  const barred = await barredSkills(services, user);
  const names = local.map(({ name }) => name);
  const listedBy = (skills: Skill[]): Set<string> =>
    new Set(skills.flatMap((skill) => resolveToolNames(skill, names).names));
  const closed = listedBy(services.skills().filter(({ name }) => barred.has(name)));
  const available = services.registry.names();
  const open = listedBy(
    services.skills().filter((skill) => !barred.has(skill.name) && unmetNeeds(skill, available).length === 0),
  );
  return local.filter(
    ({ name, postsFile, handOver, personal }) =>
      name !== READ_SKILL_FILE &&
      !postsFile &&
      !handOver &&
      !personal &&
      (open.has(name) || !closed.has(name)),
  );
}
