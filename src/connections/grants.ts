import { randomUUID } from "node:crypto";
import type { User } from "../channel-api/user.ts";
import type { People } from "../gate/people.ts";
import type { JsonObject } from "../json/json.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { AuditEvent } from "../store/audit/event.ts";
import {
  deleteGrants,
  EVERYONE,
  findGrants,
  type GrantRow,
  replaceGrants,
} from "../store/connections/grants.ts";
import { afterCommit, type Db } from "../store/database.ts";
import { endSignInWaits } from "../store/sign-in-waits.ts";
import type { Account, Grant, SignIn } from "../tools/sign-in.ts";
import type { Binding } from "./keyring.ts";
import { askService, type ConnectionNeeds, type VaultNeeds } from "./needs.ts";

/** What a service gave for a sign-in. */
export type NewGrant = Awaited<ReturnType<SignIn["finish"]>>;

/** Who was sent a link, and what for. */
export type LinkRequest = { service: string; user: User; shared: boolean };

type Slot = Pick<GrantRow, "service" | "owner">;

export function grantBinding({ id, service, owner }: Slot & { id: string }): Binding {
  return ["grant", id, service, owner];
}

export function ownerOf({ user, shared }: LinkRequest): string {
  return shared ? EVERYONE : user.id;
}

/** The owners whose grants count as this one's. */
function ownersLike(people: People, owner: string): string[] {
  return owner === EVERYONE ? [EVERYONE] : people.identitiesOf(owner);
}

export function isForAnotherServer({ realm }: Account, signIn: SignIn | undefined): boolean {
  return !!realm && !!signIn && realm.server !== signIn.server;
}

export function nameOf({ name, email, id }: Account): string {
  return name || email || id || "";
}

/** One that no key opens, or that is for another server, counts as lapsed. It is kept in case either comes back. */
export function openGrant({ signInSetup }: VaultNeeds, row: GrantRow): Grant {
  const isMoved = isForAnotherServer(row.account, signInSetup.signIns.get(row.service));
  const secret = isMoved ? null : signInSetup.keyring.open(row.sealed, grantBinding(row));
  return { id: row.id, revision: row.revision, account: row.account, secret: secret ?? {}, lapsed: !secret };
}

/** A person has several only if `people` joined their identities later. The newest that works serves. */
export async function grantOf(needs: VaultNeeds, { service, owner }: Slot): Promise<Grant | null> {
  const rows = await findGrants(needs.store.db, { service, owners: ownersLike(needs.people, owner) });
  const opened = rows.map((row) => openGrant(needs, row));
  return opened.find(({ lapsed }) => !lapsed) ?? opened[0] ?? null;
}

/** Stores a grant, and lets whatever waited for it go on. `proof` is for the audit. */
export async function storeGrant(
  needs: ConnectionNeeds,
  tx: Db,
  asked: LinkRequest,
  { secret, account, scope }: NewGrant,
  proof: string,
): Promise<void> {
  const { service, user, shared } = asked;
  const row = { id: randomUUID(), service, owner: ownerOf(asked), user, account, scope };
  const owners = ownersLike(needs.people, row.owner);
  const sealed = needs.signInSetup.keyring.seal(secret, grantBinding(row));
  const replaced = await replaceGrants(tx, owners, { ...row, sealed });
  afterCommit(tx, () => void revokeAll(needs, replaced));
  const identities = shared ? null : owners;
  await endSignInWaits(tx, needs.store.queue, { service, identities }, { kind: "signedIn", grantId: row.id });
  await appendAudit(tx, [grantEvent("connect", user.id, row, { proof, scope: scope ?? null })]);
}

/** Deletes a grant, and waits for the service to revoke it. Null if there was nothing to disconnect. */
export async function disconnect(
  needs: ConnectionNeeds,
  { service, owner }: Slot,
  by: User,
): Promise<"revoked" | "notRevoked" | null> {
  const rows = await needs.store.db.transaction(async (tx) => {
    const deleted = await deleteGrants(tx, service, ownersLike(needs.people, owner));
    await appendAudit(
      tx,
      deleted.map((row) => grantEvent("disconnect", by.id, row)),
    );
    return deleted;
  });
  if (rows.length === 0) return null;
  return (await revokeAll(needs, rows)) ? "revoked" : "notRevoked";
}

export function grantEvent(
  event: AuditEvent["event"],
  actor: string | null,
  { service, owner, account }: Slot & { account: Account },
  more: JsonObject = {},
): AuditEvent {
  return { event, actor, details: { service, owner, account, ...more } };
}

/** Whether the service has ended them all. One that it refused for good, it had ended already. */
async function revokeAll(needs: VaultNeeds, rows: readonly GrantRow[]): Promise<boolean> {
  const ended = rows.map((row) => {
    const secret = needs.signInSetup.keyring.open(row.sealed, grantBinding(row));
    return secret ? revokeSoon(needs, row, { secret, account: row.account }) : row.sealed === null;
  });
  return (await Promise.all(ended)).every(Boolean);
}

/** Nobody need wait for it, since a stop does. */
export function revokeSoon(needs: VaultNeeds, slot: Slot, given: NewGrant): Promise<boolean> {
  const { revoking } = needs.signInSetup;
  const done: Promise<boolean> = revoke(needs, slot, given).finally(() => revoking.delete(done));
  revoking.add(done);
  return done;
}

/**
 * Tells the service that these tokens are no longer wanted, and never throws. Many services then end all that the
 * account has granted, so it is not told while a stored grant may be for the same account.
 */
async function revoke(needs: VaultNeeds, slot: Slot, { secret, account }: NewGrant): Promise<boolean> {
  const { service, owner } = slot;
  const mayBeSame = (other: GrantRow): boolean =>
    other.sealed !== null &&
    // It is the issuer that revokes, and it may do so for all of its servers.
    other.account.realm?.issuer === account.realm?.issuer &&
    (account.id ? other.account.id === account.id : needs.people.isAmong(owner, [other.owner]));
  const signIn = needs.signInSetup.signIns.get(service);
  try {
    if (!signIn?.revoke || (await findGrants(needs.store.db, { service })).some(mayBeSame)) return false;
    await askService(service, async (signal) => signIn.revoke?.(secret, signal));
    return true;
  } catch (err) {
    needs.log.warn({ err, service }, "a grant was deleted, but could not be revoked");
    return false;
  }
}
