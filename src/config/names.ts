import { channelOf } from "../gate/people.ts";
import { REQUESTER } from "../gate/policy/config.ts";
import { policyProblems } from "../gate/policy/problems.ts";
import type { Plugin } from "../plugins/plugin.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { type Path, type Report, withSpelling } from "./issues.ts";
import type { ConfigFile } from "./keys.ts";

/** What may stand before the colon of an identity or a conversation. */
export type Prefix = Pick<Plugin, "name" | "rooms">;

const OWN_CHANNELS = ["client", "terminal"];

/** What the plugins add to the names in the config. */
interface Brought {
  platforms: readonly Prefix[];
  /** Where people may have accounts. */
  services: readonly string[];
  /** The roles and people that their options name. */
  roles: readonly { path: Path; name: string }[];
}

/** What the keys say of each other, and of the platforms. */
export function reportNames(file: ConfigFile, { platforms, services, roles }: Brought, report: Report): void {
  const channels = [...new Set([...platforms.map(({ name }) => name), ...OWN_CHANNELS])];
  // Another platform's ids may hold a colon or an @, which in ours would be a slip.
  const ours = [...OWN_CHANNELS, ...SHIPPED.flatMap(({ plugin }) => (plugin.rooms ? plugin.name : []))];
  const withAnyId = channels.filter((name) => !ours.includes(name));
  const unasked = [
    ...file.schedules.map(({ as }, index) => ({ as, path: ["schedules", index, "as"] })),
    ...Object.entries(file.triggers).map(([name, { as }]) => ({ as, path: ["triggers", name, "as"] })),
  ];
  const strangers = unasked.flatMap(({ as, path }) => {
    const isPerson = Object.hasOwn(file.people, as);
    const identities = isPerson ? (file.people[as] ?? []) : [as];
    if (
      identities.some((id) =>
        isPerson ? !services.includes(channelOf(id)) : id.includes(":") && channels.includes(channelOf(id)),
      )
    )
      return [];
    const message = isPerson
      ? `give ${as} an identity such as slack:U123 under people`
      : `"${as}" is neither a name under people nor an identity such as slack:U123`;
    return { path, message };
  });
  const known = [...Object.keys(file.roles), ...Object.keys(file.people)];
  const unknown = roles
    .filter(({ name }) => !known.includes(name))
    .map(({ path, name }) => ({
      path,
      message: `"${name}" is not a role or a person (${known.join(", ") || "there are none"})`,
    }));
  const triggers = Object.keys(file.triggers);
  const misnamed = file.policy.flatMap(({ trigger = [] }, index) =>
    trigger
      .filter((name) => !triggers.includes(name))
      .map((name) => ({
        path: ["policy", index, "trigger"],
        message: `"${name}" is not a trigger (${triggers.join(", ") || "there are none"})`,
      })),
  );
  for (const { path, message } of [
    ...policyProblems(file, channels, withAnyId, services),
    ...strangers,
    ...unknown,
    ...misnamed,
  ]) {
    const name = /^"(.+?)" is /.exec(message)?.[1];
    report(path, name ? withSpelling(message, name, namesAt(path, file)) : message);
  }
  const { approvalsIn } = file.mcp;
  if (approvalsIn !== undefined) reportRoom(["mcp", "approvalsIn"], approvalsIn, platforms, report);
}

export function reportRoom(path: Path, room: string, platforms: readonly Prefix[], report: Report): void {
  const platform = platforms.find(({ name }) => room.startsWith(`${name}:`));
  if (platform && (platform.rooms?.pattern ?? /^[^:]+:\S+$/).test(room)) return;
  const examples = new Set(platforms.map(({ name, rooms }) => rooms?.example ?? `${name}:ID`));
  report(path, `name a conversation by its id, such as ${[...examples].join(" or ")}`);
}

/** The names of people and roles that may stand at this path. */
function namesAt(path: Path, { people, roles, triggers }: ConfigFile): string[] {
  if (["roles", "schedules", "triggers"].includes(String(path[0]))) return Object.keys(people);
  if (path.at(-1) === "trigger") return Object.keys(triggers);
  if (path.at(-1) === "when") return Object.keys(roles);
  if (path.at(-2) === "conversations") return ["direct"];
  return [...Object.keys(roles), ...Object.keys(people), ...(path[0] === "policy" ? [REQUESTER] : [])];
}
