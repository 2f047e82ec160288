import type { User } from "../channel-api/user.ts";
import type { Store } from "../store/queue.ts";
import { consentsOf } from "../store/triggers/consents.ts";
import type { People } from "./people.ts";

/** Whose token budget an asker spends. A trigger has one of its own. */
export function spenderOf({ id, trigger }: User): string {
  return trigger ? `trigger:${trigger}` : id;
}

/** Whose own accounts are used for an asker. A trigger has none, until its person lends it theirs. */
export async function accountHolderOf(
  { store, people }: { store: Store; people: People },
  user: User,
): Promise<string> {
  const { id, trigger } = user;
  const isLent = trigger && (await consentsOf(store.db, people.identitiesOf(id))).includes(trigger);
  return isLent ? id : spenderOf(user);
}
