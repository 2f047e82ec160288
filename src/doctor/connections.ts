import { signInSetupOf } from "../app/vault.ts";
import type { Config } from "../config/load.ts";
import { isForAnotherServer } from "../connections/grants.ts";
import { noKeyFor, SET_A_KEY } from "../connections/keyring.ts";
import type { SignInSetup } from "../connections/needs.ts";
import { MISSING_KEY_REMEDY } from "../connections/upkeep.ts";
import { ADMIN } from "../gate/policy/config.ts";
import { counted, error, type Finding, ok, warning } from "../runtime/findings.ts";
import { LOOPBACK } from "../runtime/loopback.ts";
import type { Census } from "../store/connections/census.ts";
import type { ToolSource } from "../tools/source.ts";

/** `census` is null where the database could not be read. With no sign-in configured or stored, it says nothing. */
export function checkConnections(
  config: Config,
  sources: readonly ToolSource[],
  census: Census | null,
): Finding[] {
  const setup = signInSetupOf(config, sources);
  const { signIns, keyring } = setup;
  const stored = census ? checkStored(keyring.ids, census) : [];
  if (signIns.size === 0) return stored;
  const shared = [...signIns].flatMap(([service, { mode }]) => (mode === "shared" ? [service] : []));
  return [
    keyring.ids.length > 0
      ? ok("DESKHAND_SECRET_KEY encrypts the sign-ins.")
      : error(noKeyFor([...signIns.keys()]), SET_A_KEY),
    ...stored,
    checkAddress(setup),
    ...shared.flatMap((service) => checkShared(service, config, setup, census)),
  ];
}

function checkStored(keyIds: readonly string[], { grants, kept }: Census): Finding[] {
  const locked = grants.filter(({ keyId }) => keyId && !keyIds.includes(keyId)).length;
  const findings =
    locked > 0 ? [warning(`No key opens ${counted(locked, "stored sign-in")}.`, MISSING_KEY_REMEDY)] : [];
  if (keyIds.length < 2) return findings;
  const behind = [...grants, ...kept].filter(({ keyId }) => keyId && keyIds.indexOf(keyId) > 0).length;
  return [
    ...findings,
    behind > 0
      ? warning(
          `A key other than the first still encrypts ${counted(behind, "stored secret")}.`,
          "Keep that key until every replica has run for a minute with the keys in this order.",
        )
      : ok("Only the first key encrypts what is stored."),
  ];
}

function checkAddress({ redirectUrl, loopback }: SignInSetup): Finding {
  const url = new URL(redirectUrl());
  if (loopback) {
    return warning(
      `There is no publicUrl, so a sign-in ends at ${url}, which loads only on this machine.`,
      "People can still finish by sending that page's address to the bot. To spare them this, set publicUrl to an address that their browsers reach.",
    );
  }
  return url.protocol === "https:" || LOOPBACK.test(url.hostname)
    ? ok(`Services send people back to ${url}.`)
    : warning(
        `Most services refuse to send people back to ${url}, which is not https.`,
        "Put the bot behind https, or remove publicUrl so that people finish by sending the bot an address.",
      );
}

function checkShared(
  service: string,
  { roles }: Config,
  { keyring, signIns }: SignInSetup,
  census: Census | null,
): Finding[] {
  const subject = `The shared account of ${service}`;
  const grant = census?.grants.find((each) => each.service === service && each.shared);
  const remedy = `As an admin, send /connections connect ${service} to the bot, or use the console's Connections page.`;
  const state = !grant
    ? warning(`${subject} is not signed in.`, remedy)
    : keyring.ids.includes(grant.keyId ?? "") && !isForAnotherServer(grant.account, signIns.get(service))
      ? ok(`${subject} is signed in.`)
      : error(`${subject} has lapsed.`, remedy);
  const noAdmin = warning(
    `There is no admin to sign in to ${service}.`,
    `Name one under roles.admin, or send /connections connect ${service} in deskhand chat.`,
  );
  return [...(census ? [state] : []), ...(roles[ADMIN]?.length ? [] : [noAdmin])];
}
