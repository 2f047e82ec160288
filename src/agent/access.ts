import { failingClosed } from "../approvals/judge.ts";
import type { Run } from "../core/run.ts";
import type { Services } from "./services.ts";

/** The skills that this run's asker may not use in its conversation, each with the reason. */
export async function barredSkills(services: Services, run: Run): Promise<Map<string, string>> {
  const { policy, people, channel, words } = services;
  const room = channel.directory?.roomOf(run.address);
  const barred = new Map<string, string>();
  for (const [skill, { roles, conversations }] of Object.entries(policy.access.skills)) {
    if (
      conversations &&
      !conversations.some((name) => name === room?.id || (name === "direct" && (room?.direct ?? true)))
    ) {
      barred.set(skill, words.policy.skillElsewhere(skill));
    } else if (roles) {
      const held = await failingClosed(services, () => people.holds(run.user.id, roles));
      if (held !== true)
        barred.set(skill, held ? held.why : words.policy.skillFor(skill, words.card.anyOf(roles)));
    }
  }
  return barred;
}
