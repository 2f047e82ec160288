// What finishes a sign-in when it is sent to the bot: the address that a browser ended on, or the code that a page
// showed. Each has a mark of its own, so that it is known wherever it turns up and nothing else is taken for it.

export const CALLBACK_PATH = "/oauth/callback";
export const STATE_PREFIX = "dh";
export const STATE_BYTES = 24;
export const CODE_PREFIX = "SIGN-";

export type Proof = { query: URLSearchParams } | { code: string };

const STATE = new RegExp(`state=${STATE_PREFIX}[\\da-f]{${2 * STATE_BYTES}}`);
const QUERY = new RegExp(`(?<=${CALLBACK_PATH}\\?)[\\w%&=+.~:/;,@!$*?()-]+`, "g");
/** After the command, a code is known without its prefix too. */
const CODE = new RegExp(`(?:\\b${CODE_PREFIX}|(?<=\\bconnections ))([A-Z]\\d[A-Z]{2}\\d[A-Z])\\b`, "gi");

export function proofIn(text: string): Proof | null {
  const query = text.match(QUERY)?.find((each) => STATE.test(each));
  // The sentence around it may end right after it.
  if (query)
    return { query: new URLSearchParams(query.replaceAll("&amp;", "&").replace(/[.,;:!?)]{1,3}$/, "")) };
  const [[, code] = []] = text.normalize("NFKC").matchAll(CODE);
  return code ? { code: CODE_PREFIX + code.toUpperCase() } : null;
}

/** Also spoils the links that begin a sign-in, so never use it on a message that delivers one. */
export function withoutLinksOrProofs(text: string): string {
  return withoutProofs(text).replace(new RegExp(STATE, "g"), "state=[secret]");
}

export function withoutProofs(text: string): string {
  // A platform may show a shortened copy of an address beside the whole.
  return (STATE.test(text) ? text.replace(QUERY, "[secret]") : text).replace(CODE, "[secret]");
}
