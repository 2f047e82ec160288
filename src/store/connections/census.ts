import { eq, sql } from "drizzle-orm";
import type { Account } from "../../tools/sign-in.ts";
import type { Db } from "../database.ts";
import { EVERYONE } from "./grants.ts";
import { grants, keptSecrets } from "./schema.ts";

/** What is stored, with nothing that needs a key to read. A lapsed grant has no `keyId`. */
export interface Census {
  grants: { service: string; shared: boolean; account: Account; keyId: string | null }[];
  kept: { keyId: string }[];
}

/** How many grants none of these keys opens. */
export function countLocked({ grants }: Census, keyIds: readonly string[]): number {
  return grants.filter(({ keyId }) => keyId && !keyIds.includes(keyId)).length;
}

export async function takeCensus(db: Db): Promise<Census> {
  const keyId = sql<string>`split_part(sealed, '.', 1)`;
  const shared = sql<boolean>`${eq(grants.owner, EVERYONE)}`;
  return {
    grants: await db.select({ service: grants.service, shared, account: grants.account, keyId }).from(grants),
    kept: await db.select({ keyId }).from(keptSecrets),
  };
}
