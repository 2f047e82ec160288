import { randomBytes, randomInt } from "node:crypto";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { webAddress } from "../runtime/web-address.ts";
import { type AttemptRow, removeAttempts, saveAttempt } from "../store/connections/attempts.ts";
import { digestOf } from "../store/console/sessions.ts";
import { newCode } from "../store/records/wait.ts";
import { CODE_PREFIX, STATE_BYTES, STATE_PREFIX } from "../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { LinkAnswer } from "./connections.ts";
import { type LinkRequest, type NewGrant, ownerOf, revokeSoon } from "./grants.ts";
import type { Binding } from "./keyring.ts";
import { askService, type ConnectionNeeds } from "./needs.ts";
import { admit } from "./rights.ts";

/** Of a link, and again of its code. */
export const LIFE_MINUTES = 10;
const TRIES = 5;

export type Pending = NewGrant & { code: string };

export async function makeLink(
  needs: ConnectionNeeds,
  claimed: User,
  service: string,
  wanted: JsonObject = {},
): Promise<LinkAnswer> {
  const { signIns, keyring, redirectUrl, loopback } = needs.signInSetup;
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
  const expiresAt = await save(needs, digestOf(state), { service, user, shared }, begun.attempt, null);
  return { kind: "link", link: { service, url: new URL(begun.url).href, expiresAt, shared, loopback } };
}

/** Holds a grant back until its link's owner sends the code that this returns. */
export async function holdForCode(needs: ConnectionNeeds, row: AttemptRow, given: NewGrant): Promise<string> {
  const code = CODE_PREFIX + newCode(randomInt);
  await save(needs, row.id, row, { ...given, code } satisfies Pending, TRIES);
  return code;
}

/** Null if no key opens it. */
export function openAttempt({ signInSetup }: ConnectionNeeds, row: AttemptRow): JsonObject | null {
  return signInSetup.keyring.open(row.sealed, attemptBinding(row));
}

export function openPending(needs: ConnectionNeeds, row: AttemptRow): Pending | null {
  return row.triesLeft === null ? null : (openAttempt(needs, row) as Pending | null);
}

/** Removes the attempts that have expired and any with these ids, and revokes the grants that they held back. */
export async function dropAttempts(needs: ConnectionNeeds, ids: readonly string[] = []): Promise<void> {
  for (const row of await removeAttempts(needs.store.db, ids)) {
    const pending = openPending(needs, row);
    if (pending) revokeSoon(needs, { service: row.service, owner: ownerOf(row) }, pending);
  }
}

function save(
  { store, signInSetup }: ConnectionNeeds,
  id: string,
  { service, user, shared }: LinkRequest,
  value: JsonObject,
  triesLeft: number | null,
): Promise<Date> {
  const row = { id, service, user, userId: user.id, shared, triesLeft };
  const sealed = signInSetup.keyring.seal(value, attemptBinding(row));
  return saveAttempt(store.db, { ...row, sealed }, LIFE_MINUTES * 60_000);
}

function attemptBinding({ id, service, user, shared }: LinkRequest & { id: string }): Binding {
  return ["attempt", id, service, user.id, shared];
}
