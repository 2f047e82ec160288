import type { JsonObject } from "../json/json.ts";
import { deleteKept, findKept, type KeptRow, saveKept } from "../store/connections/kept.ts";
import { takeLock } from "../store/locks.ts";
import type { Binding } from "./keyring.ts";
import type { VaultNeeds } from "./needs.ts";

// The installation's own secrets. One that no key opens is passed over, and left in case its key comes back.

type Name = Pick<KeptRow, "service" | "name">;

export function keptBinding({ service, name }: Name): Binding {
  return ["kept", service, name];
}

export async function keep(
  needs: VaultNeeds,
  name: Name,
  make: () => Promise<JsonObject>,
): Promise<JsonObject> {
  const [kept] = await readable(needs, name);
  if (kept) return kept.value;
  const made = await make();
  const sealed = needs.signInSetup.keyring.seal(made, keptBinding(name));
  return needs.store.db.transaction(async (tx) => {
    await takeLock(tx, "kept secrets");
    const [first] = await readable(needs, name, tx);
    if (!first) await saveKept(tx, { ...name, sealed });
    return first?.value ?? made;
  });
}

export async function forget(needs: VaultNeeds, name: Name): Promise<void> {
  for (const { id } of await readable(needs, name)) await deleteKept(needs.store.db, id);
}

async function readable(
  { store, signInSetup }: VaultNeeds,
  name: Name,
  db = store.db,
): Promise<{ id: string; value: JsonObject }[]> {
  return (await findKept(db, name.service, name.name)).flatMap(({ id, sealed }) => {
    const value = signInSetup.keyring.open(sealed, keptBinding(name));
    return value ? [{ id, value }] : [];
  });
}
