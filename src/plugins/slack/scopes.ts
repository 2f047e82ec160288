import { error, type Finding, warning } from "../../runtime/findings.ts";

export const REINSTALL = "Update the app from `deskhand slack manifest`, then reinstall it.";

const NEEDED = [
  "app_mentions:read",
  "channels:history",
  "chat:write",
  "commands",
  "files:write",
  "groups:history",
  "im:history",
  "im:write",
  "mpim:history",
  "usergroups:read",
  "users:read",
  "users:read.email",
];

export const ROOM_SCOPES = ["channels:read", "groups:read", "mpim:read"];

/** An app that was installed without these works, but for what each names. */
const OPTIONAL: [scopes: string[], without: string][] = [
  [["files:read"], "files and pictures are not read"],
  [ROOM_SCOPES, "channels cannot be summed up, and approvers' copies do not quote the request"],
];

export const SCOPES = [...NEEDED, ...OPTIONAL.flatMap(([scopes]) => scopes)].sort();

/** What the bot token lacks, and what that costs. */
export function missingScopes(granted: readonly string[]): Finding[] {
  const lacking = (scopes: string[]): string => scopes.filter((scope) => !granted.includes(scope)).join(", ");
  return [
    ...(lacking(NEEDED) ? [error(`The bot token lacks ${lacking(NEEDED)}.`, REINSTALL)] : []),
    ...OPTIONAL.filter(([scopes]) => lacking(scopes)).map(([scopes, without]) =>
      warning(`The bot token lacks ${lacking(scopes)}, so ${without}.`, REINSTALL),
    ),
  ];
}
