import type { User } from "../channel-api/user.ts";
import { type Authority, failingClosed, type Refusal } from "../gate/judge.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";

/** `user` has their directory name. */
export type Admitted = { kind: "admitted"; user: User; admin: boolean };

/** Whether this user may have connections, as of now. A `shared` account is for admins to manage. */
export function admit(needs: Authority, claimed: User, shared = false): Promise<Admitted | Refusal> {
  const { people, words } = needs;
  const say = CONNECTION_WORDING[words.language].refused;
  return failingClosed(needs, async (): Promise<Admitted | Refusal> => {
    if (claimed.anonymous) return { kind: "refuse", why: say.anonymous };
    if (claimed.delegated) return { kind: "refuse", why: say.delegated };
    const { user, barred } = await people.admit(claimed, true);
    if (barred) return { kind: "refuse", why: words.policy.barred[barred] };
    const admin = await people.isAdmin(user.id);
    return shared && !admin ? { kind: "refuse", why: say.notAdmin } : { kind: "admitted", user, admin };
  });
}
