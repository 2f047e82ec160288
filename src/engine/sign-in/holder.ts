import type { User } from "../../channel-api/user.ts";
import type { People } from "../../gate/people.ts";
import type { Store } from "../../store/queue.ts";
import { consentsOf } from "../../store/triggers/consents.ts";
import { triggerIdOf } from "../unasked.ts";

/** Whose own accounts are used for this asker. A trigger has none, until its person lends it theirs. */
export async function accountHolderOf(
  { store, people }: { store: Store; people: People },
  { id, trigger }: User,
): Promise<string> {
  if (!trigger || (await consentsOf(store.db, people.identitiesOf(id))).includes(trigger)) return id;
  return triggerIdOf(trigger);
}
