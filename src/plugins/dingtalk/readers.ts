import { LRUCache } from "lru-cache";
import type { Directory } from "../../channel-api/directory.ts";
import type { Context } from "./context.ts";
import { type Address, staffIdOf } from "./place.ts";

/** Each check is billed, and a card is drawn again after every vote. */
const ANSWERS = { max: 5000, ttl: 300_000 };

/** `Directory.mayRead`, by a call that is in DingTalk's SDK but not in its manual. Doubt means no. */
export function createReaders({ api, log }: Context): NonNullable<Directory["mayRead"]> {
  const answers = new LRUCache<string, Promise<boolean>>(ANSWERS);
  return async (identity, address) => {
    const { group, conversationId, staffId } = address as Address;
    const userId = staffIdOf(identity);
    if (!userId || !group) return userId !== undefined && userId === staffId;
    const key = `${conversationId} ${userId}`;
    const answer =
      answers.get(key) ??
      api.call("checkMember", { openConversationId: conversationId, userId }).then(
        ({ result }) => result === true,
        (err) => {
          log.warn({ err }, "Could not check who is in a DingTalk group, so a copy quotes nothing");
          return false;
        },
      );
    if (!answers.has(key)) answers.set(key, answer);
    return answer;
  };
}
