import { createHash } from "node:crypto";
import type { User } from "../../channel-api/user.ts";
import type { Post } from "../../parts/part.ts";

export const CHANNEL_NAME = "dingtalk";
/** DingTalk does not tell the robot its own name. */
export const ROBOT_NAME = "Deskhand";
/** In a card's name, it stands for whichever organisation the robot has. */
const OWN_CORP = "the robot's own organisation";

export type Address = {
  /** Missing, like `corpId`, from a DM that the bot began. */
  conversationId?: string;
  group: boolean;
  /** The robot's own organisation. Missing wherever the bot spoke first. */
  corpId?: string;
  /** Missing for a guest, whose DM only a session webhook can reach. */
  staffId?: string;
};

export type Origin = {
  /** The URL is a secret: whoever holds it can post as the robot. */
  webhook?: { url: string; expiresAt: number };
  /** Only in a message that was stored before messages had parts. */
  quote?: Post;
  /** DingTalk took the content out, because the Stream quota is spent. */
  blanked?: boolean;
  /** The `quotedAs` of the robot's own card or answer, if this message quotes one. */
  quoted?: string;
};

export function member(staffId: string, name?: string): User {
  return { id: `${CHANNEL_NAME}:${staffId}`, name: name || staffId };
}

export function guest(id: string, name?: string): User {
  return { id: `${CHANNEL_NAME}:guest:${id}`, name: name || id, anonymous: true };
}

/** Undefined for anyone and anything but a member of staff. */
export function staffIdOf(identity: string): string | undefined {
  return /^dingtalk:(?!(?:guest|role|group):)(.+)$/.exec(identity)?.[1];
}

export function roomOf({ conversationId, staffId, group }: Address): { id: string; direct: boolean } {
  return { id: `${CHANNEL_NAME}:${conversationId ?? staffId}`, direct: !group };
}

/** Opens the group, for its members. Nothing leads to one message, or into someone else's chat with the robot. */
export function linkTo({ group, corpId, conversationId }: Address): string | undefined {
  if (!group || !corpId || !conversationId) return undefined;
  const query = new URLSearchParams({ corpId, openConversationId: conversationId });
  return `https://applink.dingtalk.com/page/conversation?${query}`;
}

/**
 * Names an approval's card, alike on every attempt. A click hands the name back, so any replica
 * can tell the approval and check the organisation, even one that has seen no message yet.
 * A DM that the bot began names its recipient instead: nobody else sees it, and it cannot be forwarded.
 * A group's thread that the bot began names neither, and its clicks are checked against the stored `Organisation`.
 */
export function approvalTrackId(
  approvalId: string,
  { corpId, staffId }: Address,
  deliveryId: string,
): string {
  const audience = corpId ?? (staffId ? member(staffId).id : OWN_CORP);
  return `ap_${approvalId}_${digest(audience)}_${digest(deliveryId)}`;
}

/** `ownCorpId` is known once a message has come. `uncheckedCorpId` is the clicker's, where the card cannot tell. */
export function readTrackId(
  { outTrackId, corpId, userId }: { outTrackId: string; corpId: string; userId: string },
  ownCorpId: string | undefined,
): { approvalId: string; sameCorp: boolean; uncheckedCorpId?: string } | null {
  const [, approvalId, audience] = /^ap_(.+)_([0-9a-f]{16})_[0-9a-f]{16}$/.exec(outTrackId) ?? [];
  const recipient = audience === digest(member(userId).id) && corpId === (ownCorpId || corpId);
  if (!approvalId) return null;
  if (audience === digest(OWN_CORP)) return { approvalId, sameCorp: false, uncheckedCorpId: corpId };
  return { approvalId, sameCorp: corpId !== "" && (audience === digest(corpId) || recipient) };
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
