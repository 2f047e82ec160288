import type { User } from "../channel-api/user.ts";
import { messageOf } from "../runtime/errors.ts";
import { appendAudit } from "../store/audit/append.ts";
import { type AttemptRow, findPending, spendTry, takeAttempt } from "../store/connections/attempts.ts";
import { endSignInWaits } from "../store/sign-in-waits.ts";
import { redactor } from "../text/secrets.ts";
import type { Proof } from "../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import { dropAttempts, holdForCode, openAttempt, openPending, takeLink } from "./attempts.ts";
import { type LinkRequest, type NewGrant, nameOf, ownerOf, revokeSoon, storeGrant } from "./grants.ts";
import { askService, type ConnectionNeeds } from "./needs.ts";
import { admit } from "./rights.ts";
import { whoseAccount } from "./whose.ts";

/**
 * `notice` is plain text. A `stale` link or code is one that nothing here waits for. `service` is set where a
 * sign-in to it has failed for good, so that it takes a new link.
 */
export type SignInOutcome = { kind: "connected" | "failed" | "stale"; notice: string; service?: string };

/** Nothing shows that the account is its link's owner's, so they must send this code. `runId` asked for the link. */
export type Unproved = {
  kind: "unproved";
  asked: LinkRequest;
  account: string;
  code: string;
  runId?: string;
};

/** Takes the query with which a service sent some browser back. */
export async function finishInBrowser(
  needs: ConnectionNeeds,
  query: URLSearchParams,
): Promise<SignInOutcome | Unproved> {
  const row = await takeLink(needs.store.db, query);
  if (!row) return stale(needs);
  const given = await exchange(needs, row, query);
  if ("notice" in given) return given;
  const whose = await whoseAccount(needs, row, given.account);
  if (whose.kind === "anothers") return refuseAnothers(needs, row, given);
  if (whose.kind === "owners") {
    await needs.store.db.transaction((tx) => storeGrant(needs, tx, row, given, whose.proof));
    return connected(needs, row, given);
  }
  const code = await holdForCode(needs, row, given);
  const { runId } = openAttempt(needs, row) ?? {};
  return { kind: "unproved", asked: row, account: nameOf(given.account), code, runId };
}

/** Takes the address or the code that someone has sent to the bot. From the link's owner, either is proof. */
export async function finishWithProof(
  needs: ConnectionNeeds,
  sender: User,
  proof: Proof,
): Promise<SignInOutcome> {
  if ("code" in proof) return takeCode(needs, sender, proof.code);
  const row = await takeLink(needs.store.db, proof.query);
  return row ? finishWithAddress(needs, sender, row, proof.query) : stale(needs);
}

/** The link must be used up first, even for the wrong sender, or its owner could copy the address and send it again. */
export async function finishWithAddress(
  needs: ConnectionNeeds,
  sender: User,
  row: AttemptRow,
  query: URLSearchParams,
): Promise<SignInOutcome> {
  if (!owns(needs, sender, row)) return fail(needs, row, wordingOf(needs).notYours, sender);
  const given = await exchange(needs, row, query);
  if ("notice" in given) return given;
  if ((await whoseAccount(needs, row, given.account)).kind === "anothers")
    return refuseAnothers(needs, row, given);
  await needs.store.db.transaction(async (tx) => {
    // A service may end a grant whose code it is sent again.
    await takeAttempt(tx, row.id);
    await storeGrant(needs, tx, row, given, "address");
  });
  return connected(needs, row, given);
}

async function takeCode(needs: ConnectionNeeds, sender: User, code: string): Promise<SignInOutcome> {
  const { db } = needs.store;
  const say = wordingOf(needs);
  const hasCode = (row: AttemptRow): boolean => openPending(needs, row)?.code === code;
  // As with an address, its owner may now have seen it.
  const foreign = (await findPending(db)).find((row) => !owns(needs, sender, row) && hasCode(row));
  if (foreign) {
    await dropAttempts(needs, [foreign.id]);
    return fail(needs, foreign, say.notYours, sender);
  }

  const own = await spendTry(db, needs.people.identitiesOf(sender.id));
  const row = own.find(hasCode);
  const pending = row && openPending(needs, row);
  if (!row || !pending) {
    const spent = own.filter(({ triesLeft }) => triesLeft === 0);
    await dropAttempts(
      needs,
      spent.map(({ id }) => id),
    );
    for (const each of spent) await fail(needs, each, say.tooManyTries, sender);
    if (own.length === 0) return stale(needs);
    if (spent.length < own.length) return { kind: "failed", notice: say.wrongCode };
    return { kind: "failed", notice: say.tooManyTries, service: spent[0]?.service };
  }

  const admission = await admit(needs, row.user, row.shared);
  if (admission.kind === "refuse") return { kind: "failed", notice: admission.why };
  const isStored = await db.transaction(async (tx) => {
    if (!(await takeAttempt(tx, row.id, { pending: true }))) return false;
    await storeGrant(needs, tx, row, pending, "code");
    return true;
  });
  return isStored ? connected(needs, row, pending) : stale(needs);
}

function owns({ people }: ConnectionNeeds, sender: User, { user }: LinkRequest): boolean {
  return !sender.anonymous && !sender.delegated && people.isAmong(sender.id, [user.id]);
}

async function exchange(
  needs: ConnectionNeeds,
  row: AttemptRow,
  query: URLSearchParams,
): Promise<NewGrant | SignInOutcome> {
  const { service } = row;
  const say = wordingOf(needs);
  if (query.get("error") === "access_denied") return fail(needs, row, say.declined(service));
  const admission = await admit(needs, row.user, row.shared);
  if (admission.kind === "refuse") return fail(needs, row, admission.why);
  const signIn = needs.signInSetup.signIns.get(service);
  const { attempt } = openAttempt(needs, row) ?? {};
  if (!signIn || !attempt || row.shared !== (signIn.mode === "shared")) return fail(needs, row, say.outdated);
  try {
    return await askService(service, (signal) => signIn.finish(attempt, query, signal));
  } catch (error) {
    // A service may quote the code that it refuses, and a cause may hold the whole request.
    const why = needs.redact(redactor(query.getAll("code"))(messageOf(error)));
    needs.log.warn({ service, why }, "a sign-in failed");
    return fail(needs, row, say.failed(service, why));
  }
}

async function refuseAnothers(
  needs: ConnectionNeeds,
  row: AttemptRow,
  given: NewGrant,
): Promise<SignInOutcome> {
  void revokeSoon(needs, { service: row.service, owner: ownerOf(row) }, given);
  return fail(needs, row, wordingOf(needs).anothers(row.service));
}

/** The link is gone, so whatever its owner had waiting is told why. */
async function fail(
  needs: ConnectionNeeds,
  asked: LinkRequest,
  why: string,
  by?: User,
): Promise<SignInOutcome> {
  const { store, people } = needs;
  const { service, user } = asked;
  const details = { action: "connect", service, owner: ownerOf(asked), why };
  await store.db.transaction(async (tx) => {
    const theirs = { service, identities: people.identitiesOf(user.id) };
    await endSignInWaits(tx, store.queue, theirs, { kind: "failed", reason: why });
    await appendAudit(tx, [{ event: "refusal", actor: by?.id ?? null, details }]);
  });
  return { kind: "failed", notice: why, service };
}

function connected(
  needs: ConnectionNeeds,
  { service, shared }: LinkRequest,
  { account }: NewGrant,
): SignInOutcome {
  return { kind: "connected", notice: wordingOf(needs).connected(service, nameOf(account), shared) };
}

export function stale(needs: ConnectionNeeds): SignInOutcome {
  return { kind: "stale", notice: wordingOf(needs).stale };
}

function wordingOf({ words }: ConnectionNeeds): (typeof CONNECTION_WORDING)["en"]["ending"] {
  return CONNECTION_WORDING[words.language].ending;
}
