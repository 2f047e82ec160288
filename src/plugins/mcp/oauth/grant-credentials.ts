import { computeScopeUnion, isStrictScopeSuperset } from "@modelcontextprotocol/client";
import { messageOf } from "../../../runtime/errors.ts";
import { SignInNeeded } from "../../../tools/sign-in.ts";
import type { Grant } from "../../vault.ts";
import { Fault } from "../fault.ts";
import type { Challenge } from "./challenge.ts";
import { forgetIfUnknown, type Service, withSecret } from "./client.ts";
import { Credentials } from "./credentials.ts";
import { strictFetch } from "./fetch.ts";
import { type GrantSecret, serverOf, type Wanted } from "./sign-in.ts";
import { Denied, requestTokens } from "./tokens.ts";

/** If a second sign-in is refused within this time, a third would be too. */
const JUST_SIGNED_IN_MS = 60_000;

/** What one sign-in gave, for as long as it lasts. Another sign-in, even by the same person, gets another of these. */
export class GrantCredentials extends Credentials {
  readonly grantId: string | undefined;
  private readonly service: Service;
  private grant: Grant | null = null;
  /** The last that worked, whose scope is asked for again. */
  private secret: GrantSecret | undefined;

  constructor(service: Service, grant: Grant | null, formerSecrets: readonly string[]) {
    super();
    this.hold(undefined, ...formerSecrets);
    this.service = service;
    this.grantId = grant?.id;
    this.adopt(grant);
  }

  /** Takes what any replica has stored since. */
  update(grant: Grant | null): void {
    if (grant && (grant.revision > (this.grant?.revision ?? -1) || grant.lapsed)) this.adopt(grant);
  }

  /** Set when nothing can be sent until someone signs in. */
  get lack(): Fault | undefined {
    if (this.token) return undefined;
    if (!this.grant) return this.needing("none", {});
    return this.needing("lapsed", this.secret ? { scope: this.secret.scope, again: true } : {});
  }

  override explain(fault: Fault, challenge: Challenge): Fault {
    const { secret } = this;
    if (!secret) return fault;
    if (!challenge.lacksScope) {
      return this.justSignedInAgain
        ? refusesNewToken()
        : this.needing("lapsed", { scope: secret.scope, again: true });
    }
    if (isStrictScopeSuperset(challenge.scope, secret.decided)) {
      return this.needing("scope", {
        scope: computeScopeUnion(secret.scope ?? secret.decided, challenge.scope),
      });
    }
    const remedy = "Ask its administrator for that permission, then sign in again with /connections.";
    const what = challenge.scope ? ` (${challenge.scope})` : "";
    return new Fault(`does not give this account the permission that it needs${what}`, {
      unseen: true,
      remedy,
      final: true,
    });
  }

  protected async renew(): Promise<void> {
    const { grant, lack } = this;
    if (lack || !grant) throw lack;
    if (!this.secret?.refreshToken) {
      if (this.servesUntil("expiresAt")) return;
      if (this.challenge && this.justSignedInAgain) throw refusesNewToken();
    }
    const renewed = await this.service.vault
      .renew(grant, (signal) => this.refreshed(grant.secret as GrantSecret, signal))
      .catch((error) => Promise.reject(vaultFault(error)));
    this.adopt(renewed?.id === grant.id ? renewed : null);
    if (this.lack) throw this.lack;
  }

  /** Null only on an answer that says the grant is over. Any other throws, and leaves the refresh token for later. */
  private async refreshed(secret: GrantSecret, signal: AbortSignal): Promise<GrantSecret | null> {
    if (!secret.refreshToken) return null;
    const { config } = this.service;
    const parties = { ...secret, client: withSecret(secret.client, config) };
    try {
      const grant = { grant_type: "refresh_token", refresh_token: secret.refreshToken };
      const { access, refresh_token = secret.refreshToken } = await requestTokens(
        parties,
        grant,
        strictFetch(signal),
      );
      return { ...secret, access, refreshToken: refresh_token };
    } catch (error) {
      if (!(error instanceof Denied)) throw error;
      // Signing in would not mend a client that the config names.
      const isConfigured = [config.oauth?.clientId, config.oauth?.clientMetadataUrl].includes(
        secret.client.client_id,
      );
      if (!error.deadGrant && (!error.unknownClient || isConfigured)) throw error;
      await forgetIfUnknown(this.service, secret.client, error);
      return null;
    }
  }

  private adopt(grant: Grant | null): void {
    this.grant = grant;
    const secret = grant?.secret as GrantSecret | undefined;
    if (grant?.lapsed || secret?.server !== serverOf(this.service.config)) {
      this.hold(undefined);
      return;
    }
    this.secret = secret;
    this.hold(secret.access, ...(secret.refreshToken ? [secret.refreshToken] : []));
  }

  private get justSignedInAgain(): boolean {
    return Date.now() - (this.secret?.signedInAgainAt ?? 0) < JUST_SIGNED_IN_MS;
  }

  private needing(reason: SignInNeeded["reason"], wanted: Wanted): Fault {
    const { name, config } = this.service;
    const who = config.signIn === "shared" ? "An admin sends" : "Send";
    return new Fault("is waiting for a sign-in", {
      unseen: true,
      remedy: `${who} /connections in a chat with the bot.`,
      signIn: new SignInNeeded(name, reason, wanted),
    });
  }
}

function refusesNewToken(): Fault {
  const remedy = "Tell whoever runs this bot, since signing in once more would not help.";
  return new Fault("refuses the token of a new sign-in", { unseen: true, remedy, final: true });
}

export function vaultFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  return new Fault(`needs a sign-in that could not be read (${messageOf(error).split("\n")[0]})`, {
    unseen: true,
  });
}
