import type { User } from "../channel-api/user.ts";
import { type Authority, failingClosed, type Refusal } from "../gate/judge.ts";
import { NOTE_WORDING } from "../text/wording/notes.ts";

/** `user` has their directory name. */
export type Admitted = { kind: "admitted"; user: User };

/** Whether this user may see and change notes at all. */
export function admit(needs: Authority, claimed: User): Promise<Admitted | Refusal> {
  const { people, words } = needs;
  const say = NOTE_WORDING[words.language].refused;
  return failingClosed(needs, async (): Promise<Admitted | Refusal> => {
    if (claimed.anonymous) return { kind: "refuse", why: say.anonymous };
    if (claimed.delegated) return { kind: "refuse", why: say.delegated };
    const { user, barred } = await people.admit(claimed);
    return barred ? { kind: "refuse", why: words.policy.barred[barred] } : { kind: "admitted", user };
  });
}
