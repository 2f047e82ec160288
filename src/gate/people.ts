import { LRUCache } from "lru-cache";
import type { Directory, Profile } from "../channel-api/directory.ts";
import type { User } from "../channel-api/user.ts";
import { AppError, mayWorkLater, messageOf } from "../runtime/errors.ts";
import type { Terms } from "../store/records/wait.ts";
import { ADMIN, type Policy, REQUESTER } from "./policy/config.ts";
import { isGroup } from "./policy/rules.ts";

export type Admission = Pick<Profile, "unconfirmed"> & {
  user: User;
  barred: "guest" | "outsider" | "deactivated" | null;
};

/**
 * Who is who, from the config and the platforms. A method that cannot find out throws
 * `lookup_failed`, which is `retryable` during an outage. Its caller waits or refuses.
 */
export class People {
  readonly #persons: Map<string, string>;
  #memberships = new LRUCache<string, boolean>({ max: 5_000, ttl: 30_000 });
  #answers: Map<string, Promise<unknown>> | undefined;

  constructor(
    private readonly policy: Pick<Policy, "people" | "roles" | "access">,
    private readonly directories: ReadonlyMap<string, Directory>,
  ) {
    this.#persons = new Map(
      Object.entries(policy.people).flatMap(([person, ids]) => ids.map((id) => [id, person])),
    );
  }

  /** For one decision about many changes: it makes each look-up once, even a fresh one. So do not keep it. */
  remembering(): People {
    const once = new People(this.policy, this.directories);
    once.#memberships = this.#memberships;
    once.#answers = new Map();
    return once;
  }

  /** The same for all of one person's identities. */
  personOf(userId: string): string {
    return this.#persons.get(userId) ?? userId;
  }

  identitiesOf(userId: string): string[] {
    return this.policy.people[this.personOf(userId)] ?? [userId];
  }

  isAmong(userId: string, others: readonly string[]): boolean {
    return others.some((other) => this.personOf(other) === this.personOf(userId));
  }

  directoryOf(identity: string): Directory | undefined {
    return this.directoryOn(channelOf(identity));
  }

  directoryOn(channel: string): Directory | undefined {
    return this.directories.get(channel);
  }

  /** Whether the operator lets this user in, and the user under their directory name. */
  async admit(user: User, fresh = false): Promise<Admission> {
    const { guests, outsiders } = this.policy.access;
    const profile = await this.#lookUp(`profile ${fresh}`, user.id, async () =>
      this.directoryOf(user.id)?.profileOf(user.id, fresh),
    );
    const standing = profile?.standing ?? "member";
    const welcome =
      standing === "member" || (standing === "guest" && guests) || (standing === "outsider" && outsiders);
    return {
      user: { ...user, name: profile?.name ?? user.name },
      barred: welcome ? null : standing,
      ...(profile?.unconfirmed && { unconfirmed: true }),
    };
  }

  /** The name and the verified e-mail address that this identity's platform has, if any. */
  async contactOf(userId: string): Promise<{ name?: string; email?: string }> {
    const directory = this.directoryOf(userId);
    const known = await lookingUp(userId, async () => directory?.profileOf(userId, false));
    // A platform that keeps no profiles gives none unless it is asked afresh.
    return (
      (known?.name ? known : await lookingUp(userId, async () => directory?.profileOf(userId, true))) ?? {}
    );
  }

  /** Whether any identity of this person is one of the named roles, people, groups or identities. */
  async holds(userId: string, names: readonly string[], fresh = false): Promise<boolean> {
    const members = this.#flatten(names);
    const identities = this.identitiesOf(userId);
    if (identities.some((id) => members.includes(id))) return true;
    const asked = members
      .filter(isGroup)
      .flatMap((group) =>
        identities
          .filter((id) => channelOf(id) === channelOf(group))
          .map((id) => this.#isMember(group, id, fresh)),
      );
    const answers = await Promise.allSettled(asked);
    if (answers.some((answer) => answer.status === "fulfilled" && answer.value)) return true;
    await Promise.all(asked);
    return false;
  }

  /** As of now. Whoever has the terminal can already change the database itself. */
  async isAdmin(userId: string): Promise<boolean> {
    return userId.startsWith("terminal:") || this.holds(userId, [ADMIN], true);
  }

  async rolesOf(userId: string, fresh: boolean): Promise<string[]> {
    const roles = Object.keys(this.policy.roles);
    const held = await Promise.all(roles.map((role) => this.holds(userId, [role], fresh)));
    return roles.filter((_, index) => held[index]);
  }

  /**
   * Four eyes: whoever asked, the first of `requesters`, may approve only where the terms say `requester`.
   * Others who edited never may, since the write runs in the asker's name.
   */
  async mayApprove(
    user: User,
    { approvers }: Terms,
    requesters: readonly string[],
    fresh = true,
  ): Promise<boolean> {
    if (user.anonymous) return false;
    if (this.isAmong(user.id, requesters.slice(0, 1))) return approvers.includes(REQUESTER);
    return !this.isAmong(user.id, requesters) && this.holds(user.id, approvers, fresh);
  }

  /** One identity for each person who may approve. `complete` is false when a group cannot be listed. */
  async approversUnder(
    terms: Terms,
    requesters: readonly string[],
  ): Promise<{ ids: string[]; complete: boolean }> {
    // Nobody can answer on a platform that is not configured.
    const listed = await Promise.all(
      this.#flatten(terms.approvers).map((member) =>
        isGroup(member)
          ? this.#lookUp("members", member, async () =>
              this.directoryOf(member) ? this.#requireDirectory(member).membersOf(member) : [],
            )
          : [member],
      ),
    );
    const others = listed.flatMap((ids) => ids ?? []).filter((id) => !this.isAmong(id, requesters));
    const all = terms.approvers.includes(REQUESTER) ? [...requesters.slice(0, 1), ...others] : others;
    const ids = [...new Map(all.toReversed().map((id) => [this.personOf(id), id])).values()];
    return { ids, complete: !listed.includes(null) };
  }

  /** Identities and groups. */
  #flatten(names: readonly string[]): string[] {
    const { roles, people } = this.policy;
    const members = names.filter((name) => name !== REQUESTER).flatMap((name) => roles[name] ?? name);
    return [...new Set(members.flatMap((member) => people[member] ?? member))];
  }

  async #isMember(group: string, userId: string, fresh: boolean): Promise<boolean> {
    const key = `${group} ${userId}`;
    const known = this.#memberships.get(key);
    if (!fresh && known !== undefined) return known;
    const member = await this.#lookUp(`member ${userId}`, group, () =>
      this.#requireDirectory(group).isMember(group, userId),
    );
    this.#memberships.set(key, member);
    return member;
  }

  #lookUp<T>(question: string, subject: string, lookUp: () => Promise<T>): Promise<T> {
    const key = `${question} ${subject}`;
    const answer = (this.#answers?.get(key) as Promise<T> | undefined) ?? lookingUp(subject, lookUp);
    this.#answers?.set(key, answer);
    return answer;
  }

  #requireDirectory(group: string): Directory {
    const directory = this.directoryOf(group);
    if (!directory) throw new Error(`The platform ${channelOf(group)} is not configured.`);
    return directory;
  }
}

export function channelOf(identity: string): string {
  return identity.slice(0, identity.indexOf(":"));
}

export function isLookUpOutage(error: unknown): error is AppError {
  return error instanceof AppError && error.code === "lookup_failed" && error.retryable;
}

async function lookingUp<T>(subject: string, lookUp: () => Promise<T>): Promise<T> {
  try {
    // A kept-alive connection may have been closed meanwhile, which is no reason to turn someone away.
    return await lookUp().catch((error: unknown) => {
      if (error instanceof AppError && error.code.endsWith("_unreachable")) return lookUp();
      throw error;
    });
  } catch (cause) {
    // A missing permission is better said at once, and can be, since messages still get through.
    const again = mayWorkLater(cause) && { retryable: true, retryAfterMs: cause.retryAfterMs };
    throw new AppError("lookup_failed", `${subject}: ${messageOf(cause)}`, { cause, ...again });
  }
}
