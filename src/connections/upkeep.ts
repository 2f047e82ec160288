import { repeat } from "../runtime/repeat.ts";
import { countLocked, takeCensus } from "../store/connections/census.ts";
import { resealRows } from "../store/connections/reseal.ts";
import { grants, keptSecrets } from "../store/connections/schema.ts";
import { dropAttempts } from "./attempts.ts";
import { grantBinding } from "./grants.ts";
import { keptBinding } from "./kept.ts";
import type { Binding } from "./keyring.ts";
import type { ConnectionNeeds } from "./needs.ts";

const EVERY_MS = 60_000;

export const MISSING_KEY_REMEDY =
  "Put the earlier key back in DESKHAND_SECRET_KEY, alone or after a comma. If it is lost, people are asked to sign in again.";

/** Removes expired attempts, and finishes a change of keys. Returns a function that stops this. */
export function startUpkeep(needs: ConnectionNeeds): () => Promise<void> {
  const { store, log, signInSetup } = needs;
  let hasLooked = false;
  const chore = async (): Promise<void> => {
    await dropAttempts(needs);
    await reseal(needs);
    if (hasLooked) return;
    const locked = countLocked(await takeCensus(store.db), signInSetup.keyring.ids);
    if (locked > 0) log.warn({ grants: locked }, `No key opens some stored sign-ins. ${MISSING_KEY_REMEDY}`);
    hasLooked = true;
  };
  return repeat(EVERY_MS, chore, log, "could not tidy the stored sign-ins");
}

/** Encrypts with the first key whatever a later one opens. */
export async function reseal({ store, log, signInSetup: { keyring } }: ConnectionNeeds): Promise<void> {
  const later = keyring.ids.slice(1);
  if (later.length === 0) return;
  const again = (sealed: string | null, binding: Binding): string | null => {
    const value = keyring.open(sealed, binding);
    return value && keyring.seal(value, binding);
  };
  const count =
    (await resealRows(store.db, grants, later, (row) => again(row.sealed, grantBinding(row)))) +
    (await resealRows(store.db, keptSecrets, later, (row) => again(row.sealed, keptBinding(row))));
  if (count > 0) log.info({ count }, "encrypted stored sign-ins with the first key");
}
