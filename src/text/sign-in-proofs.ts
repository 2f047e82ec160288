// What finishes a sign-in when it is sent to the bot: the address that a browser ended on, or the code that a page
// showed. Each has a mark of its own, so that it is known wherever it turns up and nothing else is taken for it.

export const CALLBACK_PATH = "/oauth/callback";
export const STATE_PREFIX = "dh";
export const STATE_BYTES = 24;
export const CODE_PREFIX = "DHSIGN-";

export type Proof = { query: URLSearchParams } | { code: string };

const SECRET = "[secret]";
/** Encoded too, since a service may carry its link inside the address of its login page. */
const STATE = new RegExp(`state(?:=|%3D)${STATE_PREFIX}[\\da-f]{${2 * STATE_BYTES}}`);
const QUERY = new RegExp(`(?<=${CALLBACK_PATH}\\?)[\\w%&=+.~:/;,@!$*?()-]+`, "g");
const CODE_MARKS = ["[A-Z]", "\\d", "[A-Z]", "[A-Z]", "\\d", "[A-Z]"];
/** After the command, a code is known without its prefix too. */
const CODE = new RegExp(
  `(?:\\b${CODE_PREFIX}|(?<=/(?:deskhand )?connections ))(${CODE_MARKS.join("")})\\b`,
  "gi",
);
/** One character is missing, wrong or doubled. */
const NEAR_CODES = CODE_MARKS.map((_, slip) =>
  CODE_MARKS.map((mark, index) => (index === slip ? "[A-Z\\d]{0,2}" : mark)).join(""),
);
const NEAR_CODE = new RegExp(`\\b${CODE_PREFIX}(?:${NEAR_CODES.join("|")})\\b`, "gi");
/** It has a code as long as a real one, and no state that is another program's. */
const CUT_QUERY = new RegExp(`^(?!.*\\bstate=(?!${STATE_PREFIX})\\w).*\\bcode=[^&]{16}`);

export function proofIn(text: string): Proof | null {
  const query = text.match(QUERY)?.find((each) => STATE.test(each));
  // The sentence around it may end right after it.
  if (query)
    return { query: new URLSearchParams(query.replaceAll("&amp;", "&").replace(/[.,;:!?)]{1,3}$/, "")) };
  const [[, code] = []] = text.normalize("NFKC").matchAll(CODE);
  return code ? { code: CODE_PREFIX + code.toUpperCase() } : null;
}

export function hasMiscopiedProof(text: string, redirectUrl: string): boolean {
  const isOurs = text.includes(`${new URL(redirectUrl).host}${CALLBACK_PATH}?`);
  return !proofIn(text) && (isOurs || text.match(NEAR_CODE) !== null);
}

/** Blanks proofs, and spoils the links that begin a sign-in, so never use it on a message that delivers one. */
export function withoutSignInSecrets(text: string): string {
  // A platform may show a shortened copy of an address beside the whole.
  const rest = STATE.test(text)
    ? text.replace(QUERY, SECRET).replace(new RegExp(STATE, "g"), `state=${SECRET}`)
    : text;
  return rest.replace(CODE, SECRET);
}

/** The same for what people write, who may have copied a proof badly. */
export function withoutPastedSecrets(text: string): string {
  return withoutMiscopies(withoutSignInSecrets(text));
}

function withoutMiscopies(text: string): string {
  return text.replace(QUERY, (query) => (CUT_QUERY.test(query) ? SECRET : query)).replace(NEAR_CODE, SECRET);
}
