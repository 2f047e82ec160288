import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import { EVERYONE } from "../store/connections/grants.ts";
import type { Account } from "../tools/sign-in.ts";
import { makeLink } from "./attempts.ts";
import { grantOf } from "./grants.ts";
import type { ConnectionNeeds } from "./needs.ts";

/** `wanted` is for `SignIn.begin`. `runId` is the run that asks, unless the console's page does. */
export type LinkOrder = { user: User; service: string; wanted?: JsonObject; runId?: string };

/** Works once. Send it to its owner alone, as a message with a `recipient`. */
export type ConnectionLink = {
  service: string;
  url: string;
  expiresAt: Date;
  /** It signs in the account that everyone uses. */
  shared: boolean;
  /** The browser may end on a page that does not load. */
  mayNotLoad: boolean;
};

/** `why` is plain text for the person, in the bot's language. */
export type LinkAnswer = { kind: "link"; link: ConnectionLink } | { kind: "refuse"; why: string };

/** A grant without its secret. */
export type ServingGrant = {
  /** New with each sign-in. */
  grantId: string;
  shared: boolean;
  account: Account;
  /** The service has refused it, or no key opens it. */
  lapsed: boolean;
};

/**
 * People's accounts in the services that they sign in to. The transaction that stores a grant also ends the
 * `signIn` waits that it serves, and a sign-in that fails ends those of its link's owner.
 */
export interface Connections {
  /**
   * Makes a link, over the network, so never call it in a transaction. Earlier links go on working. It is refused
   * for someone who cannot sign in, which for a shared account is all but admins, and when the service gives none.
   *
   * @throws only `lookup_failed`, or the database's fault.
   */
  link(order: LinkOrder): Promise<LinkAnswer>;
  /** The account with which a call of this user's would be made now. Null if there is none. */
  serving(service: string, userId: string): Promise<ServingGrant | null>;
}

export function createConnections(needs: ConnectionNeeds): Connections {
  return {
    link: (order) => makeLink({ ...needs, patient: true }, order),
    async serving(service, userId) {
      const shared = needs.signInSetup.signIns.get(service)?.mode === "shared";
      const grant = await grantOf(needs, { service, owner: shared ? EVERYONE : userId });
      return grant && { grantId: grant.id, shared, account: grant.account, lapsed: grant.lapsed };
    },
  };
}
