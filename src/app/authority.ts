import type { Channel } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import type { Authority } from "../gate/judge.ts";
import { People } from "../gate/people.ts";
import type { Log } from "../runtime/log.ts";
import { wordingFor } from "../text/wording/wording.ts";

export function buildAuthority(config: Config, channels: readonly Channel[], log: Log): Authority {
  const { people, roles, policy, caps, facts, jobs, access, budgets } = config;
  const rules = { people, roles, policy, caps, facts, jobs, access, budgets };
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
