import type { Config } from "../config/load.ts";
import { grantOf } from "../connections/grants.ts";
import { forget, keep } from "../connections/kept.ts";
import { Keyring } from "../connections/keyring.ts";
import type { SignInSetup, VaultNeeds } from "../connections/needs.ts";
import { renewGrant } from "../connections/renew.ts";
import { People } from "../gate/people.ts";
import type { Vault } from "../plugins/vault.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { EVERYONE } from "../store/connections/grants.ts";
import type { Db } from "../store/database.ts";
import { CALLBACK_PATH } from "../text/sign-in-proofs.ts";
import type { ToolSource } from "../tools/source.ts";
import { statusOf } from "../tools/source.ts";

function noDatabase(): never {
  throw new AppError("no_vault", "This command has no database, so it knows of no sign-in.");
}

export const NO_VAULT: Vault = createVault(noDatabase);

/** `needs` is asked for late, because the plugins that are lent the vault bring part of it. */
export function createVault(needs: () => VaultNeeds): Vault {
  const keyed = (): VaultNeeds => {
    needs().signInSetup.keyring.first();
    return needs();
  };
  return {
    grant: async (service, userId) => grantOf(keyed(), { service, owner: userId ?? EVERYONE }),
    renew: async (stale, renew) => renewGrant(keyed(), stale, renew),
    secret: async (service, name, make) => keep(keyed(), { service, name }, make),
    deleteSecret: async (service, name) => forget(keyed(), { service, name }),
  };
}

/** For a command that runs no bot, and may open the database later. It revokes nothing. */
export function vaultOn(config: Config, db: () => Db | undefined, log: Log): Vault {
  const needs = { people: new People(config, new Map()), log, signInSetup: signInSetupOf(config, []) };
  return createVault(() => ({ ...needs, store: { db: db() ?? noDatabase() } }));
}

/** `listening` gives the address of this process's server, if it has one, whose port may have been chosen at the start. */
export function signInSetupOf(
  { secretKeys, accounts, publicUrl, port }: Config,
  sources: readonly ToolSource[],
  listening?: () => string,
): SignInSetup {
  const loopback = (): string => `http://127.0.0.1:${URL.parse(listening?.() ?? "")?.port || port}`;
  return {
    keyring: new Keyring(secretKeys),
    signIns: new Map(sources.flatMap(({ name, signIn }) => (signIn ? [[name, signIn]] : []))),
    accounts,
    redirectUrl: () => new URL(CALLBACK_PATH, publicUrl ?? loopback()).href,
    mayNotLoad: !publicUrl || !listening,
    isDown: (service) =>
      sources.some((source) => source.name === service && statusOf(source).state === "down"),
    revoking: new Set(),
  };
}
