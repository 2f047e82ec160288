import { signInSetupOf } from "../app/vault.ts";
import type { Config } from "../config/load.ts";
import { isForAnotherServer } from "../connections/grants.ts";
import { noKeyFor, SET_A_KEY } from "../connections/keyring.ts";
import type { SignInSetup } from "../connections/needs.ts";
import { MISSING_KEY_REMEDY } from "../connections/upkeep.ts";
import { ADMIN } from "../gate/policy/config.ts";
import { counted, error, type Finding, ok, warning } from "../runtime/findings.ts";
import { LOOPBACK } from "../runtime/loopback.ts";
import { type Census, countLocked } from "../store/connections/census.ts";
import { connectionCommand } from "../text/connections-command.ts";
import type { ToolSource } from "../tools/source.ts";

/** `census` is null where the database could not be read. With no sign-in configured or stored, it says nothing. */
export function checkConnections(
  config: Config,
  sources: readonly ToolSource[],
  census: Census | null,
): Finding[] {
  const setup = signInSetupOf(config, sources);
  const { signIns, keyring, redirectUrl } = setup;
  const locked = census ? countLocked(census, keyring.ids) : 0;
  const stored = [
    ...(locked > 0
      ? [warning(`No key opens ${counted(locked, "stored sign-in")}.`, MISSING_KEY_REMEDY)]
      : []),
    ...(census && keyring.ids.length > 1 ? [checkRotation(keyring.ids, census)] : []),
  ];
  if (signIns.size === 0) return stored;
  const shared = [...signIns].flatMap(([service, { mode }]) => (mode === "shared" ? [service] : []));
  const hasKey = keyring.ids.length > 0;
  const key = hasKey
    ? ok("DESKHAND_SECRET_KEY encrypts the sign-ins.")
    : error(noKeyFor([...signIns.keys()]), SET_A_KEY);
  return [
    ...(locked > 0 && hasKey ? [] : [key]),
    ...stored,
    checkAddress(config, new URL(redirectUrl())),
    ...shared.flatMap((service) => checkShared(service, config, setup, census)),
  ];
}

function checkRotation(keyIds: readonly string[], { grants, kept }: Census): Finding {
  const behind = [...grants, ...kept].filter(({ keyId }) => keyId && keyIds.indexOf(keyId) > 0).length;
  return behind > 0
    ? warning(
        `A key other than the first still encrypts ${counted(behind, "stored secret")}.`,
        "Keep that key until every replica has run for a minute with the keys in this order.",
      )
    : ok("Only the first key encrypts what is stored.");
}

function checkAddress({ publicUrl }: Config, url: URL): Finding {
  if (!publicUrl) {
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
  const connect = connectionCommand("connect", service);
  const remedy = `As an admin, send ${connect} to the bot, or use the console's Connections page.`;
  const state = (): Finding => {
    if (!grant) return warning(`${subject} is not signed in.`, remedy);
    if (!grant.keyId || isForAnotherServer(grant.account, signIns.get(service)))
      return error(`${subject} has lapsed.`, remedy);
    return keyring.ids.includes(grant.keyId)
      ? ok(`${subject} is signed in.`)
      : error(`${subject} was encrypted with a key that is missing.`, MISSING_KEY_REMEDY);
  };
  const noAdmin = warning(
    `There is no admin to sign in to ${service}.`,
    `Name one under roles.admin, or send ${connect} in deskhand chat.`,
  );
  return [...(census ? [state()] : []), ...(roles[ADMIN]?.length ? [] : [noAdmin])];
}
