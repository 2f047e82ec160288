import { isDeepStrictEqual } from "node:util";
import { EVERYONE, findGrants } from "../store/connections/grants.ts";
import type { Account } from "../tools/sign-in.ts";
import { type LinkRequest, ownerOf } from "./grants.ts";
import type { ConnectionNeeds } from "./needs.ts";

/** An account is the link's owner's, by this `proof`, or is someone else's, or nothing shows whose it is. */
export type Whose =
  { kind: "owners"; proof: "people" | "email" | "earlier" } | { kind: "anothers" } | { kind: "unknown" };

/** Anyone may have opened the link, so only what the service and the platform vouch for counts. */
export async function whoseAccount(
  needs: ConnectionNeeds,
  asked: LinkRequest,
  { id, email, realm }: Account,
): Promise<Whose> {
  const { people, store, signInSetup } = needs;
  const { service, user } = asked;
  const isThis = (name: string): boolean =>
    (!!id && name === `${service}:${id}`) || (!!email && folded(name) === folded(`email:${email}`));
  const named = Object.entries(signInSetup.accounts).flatMap(([person, names]) =>
    names.some(isThis) ? [person] : [],
  );
  if (named.includes(people.personOf(user.id))) return { kind: "owners", proof: "people" };
  if (named.length > 0) return { kind: "anothers" };

  // While a directory is down, the code does instead.
  const contacts = await Promise.all(
    (email ? people.identitiesOf(user.id) : []).map((each) => people.contactOf(each).catch(() => null)),
  );
  if (contacts.some((contact) => contact?.email && isThis(`email:${contact.email}`)))
    return { kind: "owners", proof: "email" };

  const holders = (await findGrants(store.db, { service }))
    .filter(({ account }) => !!id && account.id === id && isDeepStrictEqual(account.realm, realm))
    .map(({ owner }) => owner);
  if (people.isAmong(ownerOf(asked), holders)) return { kind: "owners", proof: "earlier" };
  return { kind: holders.some((owner) => owner !== EVERYONE) ? "anothers" : "unknown" };
}

/** Only ASCII, since `toLowerCase` would make a Kelvin sign in one address equal a k in another. */
function folded(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
