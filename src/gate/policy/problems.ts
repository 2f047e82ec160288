import { type Policy, REQUESTER } from "./config.ts";
import { isGroup } from "./rules.ts";

export type PolicyProblem = { path: (string | number)[]; message: string };

/** Every name must mean something: a misspelt one would let the wrong people approve, or nobody. */
export function policyProblems(
  policy: Policy,
  channels: readonly string[],
  withAnyId: readonly string[] = [],
  /** Where a person may also have an account. */
  services: readonly string[] = [],
): PolicyProblem[] {
  const problems: PolicyProblem[] = [];
  const report = (message: string, ...path: PolicyProblem["path"]): number =>
    problems.push({ path, message });
  const isIdentity = (name: string): boolean =>
    withAnyId.includes(/^([^:]+):\S+$/.exec(name)?.[1] ?? "") ||
    channels.some((channel) => new RegExp(`^${channel}:(?:(?:group|role|guest):.+|[^\\s@:]+)$`).test(name));
  const identity = `an identity that starts with ${channels.map((channel) => `${channel}:`).join(", ")}`;
  const people = Object.keys(policy.people);
  const roles = Object.keys(policy.roles);
  const requireKnown = (
    names: string[],
    known: string[],
    kind: string,
    ...path: PolicyProblem["path"]
  ): void => {
    for (const [index, name] of names.entries()) {
      if (known.includes(name) || isIdentity(name)) continue;
      report(
        `"${name}" is not ${kind} (${known.join(", ") || "there are none"}), nor ${identity}`,
        ...path,
        index,
      );
    }
  };

  const orAccount = [...new Set(services)].map((service) => `, ${service}:`).join("");
  const owners = new Map<string, string>();
  for (const [person, identities] of Object.entries(policy.people)) {
    if (roles.includes(person)) report("a role has this name too; rename one of them", "people", person);
    for (const [index, id] of identities.entries()) {
      const owner = owners.get(id);
      const isAccount = services.includes(/^([^:]+):\S/.exec(id)?.[1] ?? "");
      if (!isAccount && (!isIdentity(id) || isGroup(id)))
        report(`give one person's ${identity.slice(3)}${orAccount}`, "people", person, index);
      else if (owner && owner !== person)
        report(`${id} already belongs to ${owner}`, "people", person, index);
      owners.set(id, person);
    }
  }
  for (const key of ["people", "roles"] as const) {
    for (const name of Object.keys(policy[key]).filter((name) => name === REQUESTER || name.includes(":"))) {
      report(`choose a name that is not "${REQUESTER}" and has no colon`, key, name);
    }
  }
  for (const [role, members] of Object.entries(policy.roles))
    requireKnown(members, people, "a person", "roles", role);

  for (const [index, { action, approvers, quorum, expiresIn, when }] of policy.policy.entries()) {
    for (const [, , role = ""] of when?.source.matchAll(/(["'])([^"']*)\1\s+in\s+user\.roles/g) ?? []) {
      if (!roles.includes(role))
        report(`"${role}" is not a role (${roles.join(", ") || "there are none"})`, "policy", index, "when");
    }
    for (const [, , effect = ""] of when?.source.matchAll(/(?<![.\w])effect\s*[!=]=\s*(["'])([^"']*)\1/g) ??
      []) {
      if (effect !== "read" && effect !== "write")
        report(`"${effect}" is not an effect (read, write)`, "policy", index, "when");
    }
    requireKnown(
      approvers ?? [],
      [...roles, ...people, REQUESTER],
      "a role or a person",
      "policy",
      index,
      "approvers",
    );
    if (action !== "ask" && (approvers ?? quorum ?? expiresIn)) {
      report(
        `with action: ${action} nobody is asked, so remove approvers, quorum and expiresIn`,
        "policy",
        index,
      );
    } else if ((quorum ?? 1) > 1 && (approvers ?? []).every((name) => name === REQUESTER)) {
      report("a quorum needs approvers besides the requester", "policy", index, "quorum");
    }
  }
  for (const [skill, limits] of Object.entries(policy.access.skills)) {
    const at = ["access", "skills", skill];
    requireKnown(limits.roles ?? [], [...roles, ...people], "a role or a person", ...at, "roles");
    requireKnown(limits.conversations ?? [], ["direct"], "a kind of conversation", ...at, "conversations");
  }
  return problems;
}
