import type { FetchLike, OAuthTokens } from "@modelcontextprotocol/client";
import { z } from "zod";
import { parseOutside } from "../../../json/outside.ts";
import type { Account } from "../../../tools/sign-in.ts";
import type { Parties } from "./tokens.ts";

const text = z.string().min(1).max(320).optional().catch(undefined);
const claims = z.looseObject({
  sub: z.string().min(1).max(255),
  name: text,
  preferred_username: text,
  email: text,
});
type Claims = z.output<typeof claims>;

/** Who signed in, if the authorisation server speaks OpenID Connect. Never throws. */
export async function accountOf(tokens: OAuthTokens, parties: Parties, fetchFn: FetchLike): Promise<Account> {
  const identified = inIdToken(tokens.id_token ?? "", parties);
  if (!identified) return {};
  const more = identified.email ? undefined : await userInfo(tokens, parties, fetchFn).catch(() => undefined);
  const { sub, name, preferred_username, email, email_verified } =
    more?.sub === identified.sub ? { ...identified, email_verified: undefined, ...more } : identified;
  const verified = email_verified === true || email_verified === "true";
  return { id: sub, name: preferred_username ?? name ?? email ?? sub, ...(verified && email && { email }) };
}

/** It came straight from the token endpoint, which OpenID Connect lets stand in for a check of its signature. */
function inIdToken(idToken: string, { authority, client }: Parties): Claims | undefined {
  const payload = Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString();
  const { data } = claims.safeParse(parseOutside(payload));
  const isForUs = data?.iss === authority.issuer && [data.aud].flat().includes(client.client_id);
  return isForUs && Number(data.exp) * 1000 > Date.now() ? data : undefined;
}

async function userInfo(
  { access_token: token }: OAuthTokens,
  { authority: { userinfo_endpoint: endpoint } }: Parties,
  fetchFn: FetchLike,
): Promise<Claims | undefined> {
  if (!endpoint) return undefined;
  const response = await fetchFn(endpoint, { headers: { authorization: `Bearer ${token}` } });
  return claims.parse(await response.json());
}
