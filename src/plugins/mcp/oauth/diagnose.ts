import { type Finding, failure, ok, warning } from "../../../runtime/findings.ts";
import type { SignInServerConfig } from "../config.ts";
import { oauthFault } from "./fetch.ts";
import { signInError, survey } from "./sign-in.ts";

/** Whether people could sign in. It registers nothing, and uses nobody's account. */
export async function checkSignIn(
  name: string,
  config: SignInServerConfig,
  signal: AbortSignal,
): Promise<Finding> {
  try {
    const { found, clientId } = await survey(config, signal);
    const who = config.signIn === "each" ? "each person signs" : "an admin signs";
    const client = clientId
      ? `The client ${clientId} must allow Deskhand's redirect address, which ends in /oauth/callback.`
      : "Deskhand registers itself there at the first sign-in.";
    return found.metadata
      ? ok(`${name} is up, and ${who} in at ${new URL(found.url).host}. ${client}`)
      : warning(
          `${name} asks for a token, but does not say how to sign in.`,
          "Deskhand will try /authorize on its host. If it takes a fixed token, put that in its headers and remove signIn.",
        );
  } catch (error) {
    return failure(signInError(name, config, oauthFault(error)));
  }
}
