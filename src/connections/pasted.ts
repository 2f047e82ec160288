import type { IncomingMessage } from "../channel-api/channel.ts";
import { findLink } from "../store/connections/attempts.ts";
import { digestOf } from "../store/console/sessions.ts";
import type { Db } from "../store/database.ts";
import { dropAttempts, openAttempt, storeAttempt, takeLink } from "./attempts.ts";
import { finishWithAddress, type SignInOutcome, stale } from "./finish.ts";
import type { ConnectionNeeds } from "./needs.ts";

// A platform wants its acknowledgement sooner than a service may answer. So an address that is pasted into a chat is
// sealed into its attempt when the message is stored, and the message's run exchanges it.

type Sent = Pick<IncomingMessage, "channel" | "key" | "user">;

/** Uses the link up. */
export async function keepAddress(
  needs: ConnectionNeeds,
  tx: Db,
  message: Sent,
  query: URLSearchParams,
): Promise<void> {
  const row = await takeLink(tx, query);
  const begun = row && openAttempt(needs, row);
  if (begun) await storeAttempt(needs, tx, idFor(message), row, { ...begun, query: String(query) });
}

/** The attempt stays until this is over, so that a crash loses nothing. */
export async function finishKeptAddress(needs: ConnectionNeeds, message: Sent): Promise<SignInOutcome> {
  const row = await findLink(needs.store.db, idFor(message));
  if (!row) return stale(needs);
  const query = new URLSearchParams(openAttempt(needs, row)?.query);
  const outcome = await finishWithAddress(needs, message.user, row, query);
  await dropAttempts(needs, [row.id]);
  return outcome;
}

/** It is not the digest of any state, so no callback finds it. */
function idFor({ channel, key }: Sent): string {
  return `pasted ${digestOf(`${channel} ${key}`)}`;
}
