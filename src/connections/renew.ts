import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../json/json.ts";
import { backoff } from "../runtime/backoff.ts";
import { AppError } from "../runtime/errors.ts";
import { appendAudit } from "../store/audit/append.ts";
import {
  claimRenewal,
  findSuccessor,
  type GrantRow,
  releaseRenewal,
  saveRenewal,
} from "../store/connections/grants.ts";
import type { Grant } from "../tools/sign-in.ts";
import { grantBinding, grantEvent, openGrant, revokeSoon } from "./grants.ts";
import { askService, SERVICE_MS, type VaultNeeds } from "./needs.ts";

type Renew = (signal: AbortSignal) => Promise<JsonObject | null>;

/** A holder that is alive has let go by then. */
const HELD_MS = SERVICE_MS + 5_000;
const PATIENCE_MS = 2 * HELD_MS;
const POLL_MS = 100;
/** They take about 25 s in all. */
const SAVE_TRIES = 9;

/** A refresh token may work only once, so one caller renews while the others wait for what it stores. */
export async function renewGrant(needs: VaultNeeds, stale: Grant, renew: Renew): Promise<Grant | null> {
  const { db } = needs.store;
  const renewer = randomUUID();
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    const row = await findSuccessor(db, stale.id);
    if (!row) return null;
    const stored = openGrant(needs, row);
    if (stored.id !== stale.id || stored.revision !== stale.revision || stored.lapsed) return stored;
    if (Date.now() > deadline) {
      const message = `The sign-in to ${row.service} is still being renewed. Try again in a minute.`;
      throw new AppError("renewal_busy", message, { retryable: true });
    }
    if (await claimRenewal(db, row, renewer, HELD_MS)) await renewHeld(needs, row, renewer, renew);
    else await sleep(POLL_MS);
  }
}

async function renewHeld(needs: VaultNeeds, row: GrantRow, renewer: string, renew: Renew): Promise<void> {
  const { db } = needs.store;
  const secret = await askService(row.service, renew).catch(async (error: unknown) => {
    await releaseRenewal(db, row, renewer);
    throw error;
  });
  const sealed = secret && needs.signInSetup.keyring.seal(secret, grantBinding(row));
  const isSaved = await retrying(() =>
    db.transaction(async (tx) => {
      const saved = await saveRenewal(tx, row, renewer, sealed);
      if (saved && !sealed) await appendAudit(tx, [grantEvent("lapse", null, row)]);
      return saved;
    }),
  );
  // Whoever disconnected it meanwhile revoked only the old tokens.
  if (secret && !isSaved) void revokeSoon(needs, row, { secret, account: row.account });
}

/** The old refresh token may be spent, so the grant is lost unless the new one is stored. */
async function retrying<T>(save: () => Promise<T>): Promise<T> {
  for (let failures = 0; failures < SAVE_TRIES - 1; failures++) {
    try {
      return await save();
    } catch {
      await sleep(backoff(failures, { firstMs: POLL_MS }));
    }
  }
  return save();
}
