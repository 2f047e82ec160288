import { EVERYONE, findGrants, type GrantRow } from "../store/connections/grants.ts";
import { nameOf, openGrant } from "./grants.ts";
import type { ConnectionNeeds } from "./needs.ts";

/** What may be shown of a grant. */
export type GrantSummary = Pick<GrantRow, "id" | "service" | "owner" | "user" | "scope" | "createdAt"> & {
  account: string;
  lapsed: boolean;
};

/** A service as one person sees it. It is not `offered` if only a grant is left of it. */
export type ServiceEntry = {
  service: string;
  shared: boolean;
  offered: boolean;
  down: boolean;
  grant: GrantSummary | null;
};

/** Without `owners`, everyone's. */
export async function listGrants(
  needs: ConnectionNeeds,
  owners?: readonly string[],
): Promise<GrantSummary[]> {
  return (await findGrants(needs.store.db, { owners })).map((row) => {
    const { id, service, owner, user, scope, createdAt } = row;
    const { account, lapsed } = openGrant(needs, row);
    return { id, service, owner, user, scope, createdAt, account: nameOf(account), lapsed };
  });
}

/** Each service that signs people in, and then whatever else is still kept for this person or for everyone. */
export async function servicesOf(needs: ConnectionNeeds, userId: string): Promise<ServiceEntry[]> {
  const all = await listGrants(needs, [...needs.people.identitiesOf(userId), EVERYONE]);
  const offered = [...needs.signInSetup.signIns].map(([service, { mode }]): ServiceEntry => {
    const shared = mode === "shared";
    const found = all.filter((grant) => grant.service === service && (grant.owner === EVERYONE) === shared);
    return {
      service,
      shared,
      offered: true,
      down: needs.signInSetup.isDown(service),
      grant: found.find(({ lapsed }) => !lapsed) ?? found[0] ?? null,
    };
  });
  const left = all
    .map((grant) => ({
      service: grant.service,
      shared: grant.owner === EVERYONE,
      offered: false,
      down: false,
      grant,
    }))
    .filter(
      ({ service, shared }) => !offered.some((each) => each.service === service && each.shared === shared),
    );
  return [...offered, ...left];
}
