import { eq } from "drizzle-orm";
import type { JsonObject } from "../json/json.ts";
import type { Db } from "./database.ts";
import { conversations, runs } from "./schema.ts";

/** What began a run, and where. */
export type RunRequest = { key: string; text: string; origin: JsonObject; address: JsonObject };

export async function requestOf(db: Db, runId: string): Promise<RunRequest | undefined> {
  const [request] = await db
    .select({ key: runs.key, text: runs.text, origin: runs.origin, address: conversations.address })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(eq(runs.id, runId));
  return request;
}
