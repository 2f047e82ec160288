import type { SlackApi } from "./api.ts";
import { isRefusal } from "./errors.ts";

// Who is in which conversation. Nothing here comes from a cache.

const MAX_PAGES = 20;

export type Room = { id: string; name: string; isPrivate: boolean };

/** Safe to repeat: a person has one DM with the bot. */
export async function openDm(api: SlackApi, slackId: string): Promise<string> {
  const { channel } = await api.client.conversations.open({ users: slackId });
  return channel?.id ?? "";
}

/** A channel that this person is in. Slack lists a private one only if the bot is in it too. */
export async function joinedRoom(
  api: SlackApi,
  user: string,
  isIt: (room: Room) => boolean,
): Promise<Room | undefined> {
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const query = { user, types: "public_channel,private_channel,mpim", limit: 999, cursor };
    const { channels = [], response_metadata } = await api.client.users.conversations(query);
    const found = channels
      .map(({ id = "", name = id, is_private }) => ({ id, name, isPrivate: is_private !== false }))
      .find(isIt);
    cursor = response_metadata?.next_cursor;
    if (found || !cursor) return found;
  }
  return undefined;
}

/** Null for a private conversation that the bot is not in. `isShared` is with another workspace or organisation. */
export async function aboutRoom(
  api: SlackApi,
  id: string,
): Promise<{ isPublic: boolean; isShared: boolean; hasBot: boolean } | null> {
  try {
    const { channel } = await api.client.conversations.info({ channel: id });
    if (!channel) return null;
    const { is_private, is_shared, is_ext_shared, is_pending_ext_shared, is_member } = channel;
    const isShared = Boolean(is_shared || is_ext_shared || is_pending_ext_shared);
    return { isPublic: is_private === false, isShared, hasBot: is_member !== false };
  } catch (error) {
    if (isRefusal(error, "channel_not_found")) return null;
    throw error;
  }
}
