import type { Authority } from "../approvals/judge.ts";
import { People } from "../approvals/people.ts";
import type { Config } from "../config.ts";
import type { Channel } from "../core/channel.ts";
import type { Log } from "../core/log.ts";
import { wordingFor } from "../core/wording/wording.ts";

export function buildAuthority(config: Config, channels: readonly Channel[], log: Log): Authority {
  const { people, roles, policy, caps, facts, access, budgets } = config;
  const rules = { people, roles, policy, caps, facts, access, budgets };
  const directories = new Map(
    channels.flatMap(({ name, directory }) => (directory ? [[name, directory] as const] : [])),
  );
  return {
    policy: rules,
    people: new People(rules, directories),
    words: wordingFor(config.language, config.timezone),
    log,
  };
}
