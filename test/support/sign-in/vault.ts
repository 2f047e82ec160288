import type { Grant, Vault } from "../../../src/plugins/vault.ts";
import { createLanes } from "../../../src/runtime/concurrency.ts";

/** A vault in memory, for what is tested below the bot. */
export function memoryVault() {
  const grants = new Map<string | null, Grant>();
  const secrets = new Map<string, any>();
  const inTurn = createLanes();
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const vault: Vault = {
    grant: async (_, userId) => grants.get(userId) ?? null,
    renew: (stale, renew) =>
      inTurn(stale.id, async () => {
        const [userId, grant] = [...grants].find(([, { id }]) => id === stale.id) ?? [];
        if (grant?.revision !== stale.revision) return grant ?? null;
        const secret = stored(await renew(new AbortController().signal));
        const renewed = { ...grant, secret: secret ?? {}, lapsed: !secret, revision: grant.revision + 1 };
        grants.set(userId!, renewed);
        return renewed;
      }),
    secret: (_, key, make) =>
      inTurn(key, async () => secrets.get(key) ?? secrets.set(key, stored(await make())).get(key)),
    deleteSecret: async (_, key) => void secrets.delete(key),
  };
  const put = (userId: string | null, { secret, account }: Pick<Grant, "secret" | "account">) =>
    grants.set(userId, {
      id: crypto.randomUUID(),
      revision: 0,
      secret: stored(secret),
      account,
      lapsed: false,
    });
  return { ...vault, grants, put };
}
