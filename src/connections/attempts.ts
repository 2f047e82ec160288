import { randomBytes, randomInt } from "node:crypto";
import type { JsonObject } from "../json/json.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { webAddress } from "../runtime/web-address.ts";
import { type AttemptRow, removeAttempts, saveAttempt, takeAttempt } from "../store/connections/attempts.ts";
import { digestOf } from "../store/console/sessions.ts";
import type { Db } from "../store/database.ts";
import { newCode } from "../store/records/wait.ts";
import { CODE_PREFIX, STATE_BYTES, STATE_PREFIX } from "../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { LinkAnswer, LinkOrder } from "./connections.ts";
import { type LinkRequest, type NewGrant, ownerOf, revokeSoon } from "./grants.ts";
import type { Binding } from "./keyring.ts";
import { askService, type ConnectionNeeds } from "./needs.ts";
import { admit } from "./rights.ts";

/** Of a link, and again of its code. */
export const LIFE_MINUTES = 10;
const TRIES = 5;

/** What is sealed while a link is open. `query` is that of an address which has been pasted. */
export type Begun = { attempt: JsonObject; runId?: string; query?: string };

/** What is sealed while a grant waits for its code. */
export type Pending = NewGrant & { code: string };

export async function makeLink(
  needs: ConnectionNeeds,
  { user: claimed, service, wanted = {}, runId }: LinkOrder,
): Promise<LinkAnswer> {
  const { signIns, keyring, redirectUrl, mayNotLoad } = needs.signInSetup;
  const say = CONNECTION_WORDING[needs.words.language].refused;
  const signIn = signIns.get(service);
  if (!signIn) return { kind: "refuse", why: say.noService([...signIns.keys()]) };
  const shared = signIn.mode === "shared";
  const admission = await admit(needs, claimed, shared);
  if (admission.kind === "refuse") return admission;
  const { user } = admission;

  const state = STATE_PREFIX + randomBytes(STATE_BYTES).toString("hex");
  const request = { userId: shared ? null : user.id, state, redirectUrl: redirectUrl(), wanted };
  let begun: { url: string; attempt: JsonObject };
  try {
    keyring.first();
    begun = await askService(service, (signal) => signIn.begin(request, signal));
    if (!webAddress.safeParse(begun.url).success)
      throw new AppError("sign_in_invalid", "Its sign-in page has no http or https address.");
  } catch (err) {
    needs.log.error({ err, service }, "could not make a sign-in link");
    return { kind: "refuse", why: say.noLink(service, needs.redact(messageOf(err))) };
  }
  const kept = { attempt: begun.attempt, runId };
  const expiresAt = await storeAttempt(
    needs,
    needs.store.db,
    digestOf(state),
    { service, user, shared },
    kept,
  );
  return { kind: "link", link: { service, url: new URL(begun.url).href, expiresAt, shared, mayNotLoad } };
}

/** Holds a grant back until its link's owner sends the code that this returns. */
export async function holdForCode(needs: ConnectionNeeds, row: AttemptRow, given: NewGrant): Promise<string> {
  const code = CODE_PREFIX + newCode(randomInt);
  await storeAttempt(needs, needs.store.db, row.id, row, { ...given, code });
  return code;
}

export function takeLink(db: Db, query: URLSearchParams): Promise<AttemptRow | undefined> {
  return takeAttempt(db, digestOf(query.get("state") ?? ""));
}

/** Null if no key opens it. */
export function openAttempt({ signInSetup }: ConnectionNeeds, row: AttemptRow): Begun | null {
  return signInSetup.keyring.open(row.sealed, attemptBinding(row)) as Begun | null;
}

export function openPending(needs: ConnectionNeeds, row: AttemptRow): Pending | null {
  return row.triesLeft === null ? null : (openAttempt(needs, row) as Pending | null);
}

/** Removes the attempts that have expired and any with these ids, and revokes the grants that they held back. */
export async function dropAttempts(needs: ConnectionNeeds, ids: readonly string[] = []): Promise<void> {
  for (const row of await removeAttempts(needs.store.db, ids)) {
    const pending = openPending(needs, row);
    if (pending) void revokeSoon(needs, { service: row.service, owner: ownerOf(row) }, pending);
  }
}

/** Returns when it expires. */
export function storeAttempt(
  { signInSetup }: ConnectionNeeds,
  db: Db,
  id: string,
  { service, user, shared }: LinkRequest,
  value: Begun | Pending,
): Promise<Date> {
  const row = { id, service, user, userId: user.id, shared, triesLeft: "code" in value ? TRIES : null };
  const sealed = signInSetup.keyring.seal(value, attemptBinding(row));
  return saveAttempt(db, { ...row, sealed }, LIFE_MINUTES * 60_000);
}

function attemptBinding({ id, service, user, shared }: LinkRequest & { id: string }): Binding {
  return ["attempt", id, service, user.id, shared];
}
