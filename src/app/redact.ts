import { type Redact, redactor } from "../text/secrets.ts";
import { withoutSignInSecrets } from "../text/sign-in-proofs.ts";

/** Blanks the config's secrets, and any sign-in's link, address or code. */
export function redactFor(secrets: readonly string[]): Redact {
  const redact = redactor(secrets);
  return (text) => redact(withoutSignInSecrets(text));
}
