import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Card } from "../channel-api/card.ts";
import type { User } from "../channel-api/user.ts";
import type { Db } from "./database.ts";
import { outbox } from "./schema.ts";

const PREFIX = "menu-";

/** The `approvalId` of the menu in this row of the outbox. */
export function menuIdOf(outboxId: string): string {
  return PREFIX + outboxId;
}

export function isMenuId(id: string): boolean {
  return id.startsWith(PREFIX);
}

export async function findMenu(
  db: Db,
  menuId: string,
): Promise<{ menu: Card | null; recipient: User | null } | undefined> {
  const { data: id } = z.guid().safeParse(menuId.slice(PREFIX.length));
  if (!id) return undefined;
  return db.query.outbox.findFirst({ columns: { menu: true, recipient: true }, where: eq(outbox.id, id) });
}
