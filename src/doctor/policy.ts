import { buildAuthority } from "../app/authority.ts";
import { clientIdsOf } from "../app/client-ids.ts";
import type { Channel } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import { channelOf, type People } from "../gate/people.ts";
import { REQUESTER, type Rule } from "../gate/policy/config.ts";
import { isGroup } from "../gate/policy/rules.ts";
import { policyWarnings } from "../gate/policy/warnings.ts";
import { counted, error, type Finding, failure, ok, warning } from "../runtime/findings.ts";
import type { Terms } from "../store/records/wait.ts";
import { unknownArguments } from "./arguments.ts";
import { quiet } from "./log.ts";
import type { DryStart } from "./tools.ts";

export async function checkPolicy(
  config: Config,
  { tools, sources, channels }: DryStart,
): Promise<Finding[]> {
  const { people } = buildAuthority(config, channels, quiet);
  const known = { tools, sources, platforms: channels.length };
  const named = [
    ...Object.values(config.roles).flat(),
    ...config.policy.flatMap(({ approvers = [] }) => approvers),
    ...Object.values(config.access.skills).flatMap(({ roles = [] }) => roles),
  ];
  const lookedUp = await Promise.all([
    ...[...new Set(named.filter(isGroup))].map((group) => checkGroup(group, people)),
    ...config.policy.map((rule, index) => checkQuorum(rule, `Rule ${index + 1}`, people, config, channels)),
  ]);
  const findings = [
    ...policyWarnings(config, known).map(({ severity, ...said }) => ({ status: severity, ...said })),
    ...unknownArguments(config, tools),
    ...lookedUp.flat(),
  ];
  if (findings.length > 0) return findings;
  const rules = config.policy.length;
  return [
    ok(
      rules > 0
        ? `${counted(rules, "rule")}, with no problem.`
        : "No rules: each write waits for whoever asked.",
    ),
  ];
}

async function checkGroup(group: string, people: People): Promise<Finding[]> {
  const directory = people.directoryOf(group);
  if (!directory) {
    return [
      warning(
        `${group} cannot be looked up, since ${channelOf(group)} is not set up.`,
        "Set its keys in .env, or remove the group.",
      ),
    ];
  }
  try {
    const members = await directory.membersOf(group);
    if (!members) {
      return [
        warning(
          `The members of ${group} cannot be listed.`,
          "Let the app read the organisation's roles and their members.",
        ),
      ];
    }
    return members.length > 0 ? [] : [warning(`${group} has no members.`, "Add some, or correct its name.")];
  } catch (thrown) {
    return [failure(thrown, `${group} cannot be looked up`)];
  }
}

async function checkQuorum(
  { approvers, quorum = 1 }: Rule,
  label: string,
  people: People,
  config: Config,
  channels: readonly Channel[],
): Promise<Finding[]> {
  if (!approvers) return [];
  // A group that cannot be listed has a finding of its own.
  const listed = await people.approversUnder({ approvers, quorum } as Terms, []).catch(() => null);
  if (!listed?.complete) return [];
  const clientIds = clientIdsOf(config);
  const canAnswer = (id: string): boolean =>
    channelOf(id) === "client"
      ? clientIds.includes(id)
      : channelOf(id) === "terminal" || channels.some(({ name }) => name === channelOf(id));
  const others = listed.ids.filter((id) => people.identitiesOf(id).some(canAnswer)).length;
  const ownYes = approvers.includes(REQUESTER) ? 1 : 0;
  const needs = `${label} needs ${counted(quorum, "approval")} from ${approvers.join(", ")}`;
  const remedy = `Add approvers who are on a configured platform or under clients${quorum > 1 ? ", or lower quorum" : ""}.`;
  if (others + ownYes < quorum) return [error(`${needs}, and ${others + ownYes} could be given.`, remedy)];
  return others + ownYes > quorum || others === 0 || (ownYes > 0 && quorum === 1)
    ? []
    : [warning(`${needs}, so too few are left when an approver is the one who asks.`, remedy)];
}
