import { createHash } from "node:crypto";
import type { Post } from "../../core/channel.ts";
import type { User } from "../../core/user.ts";

export const CHANNEL_NAME = "dingtalk";

export type Address = {
  conversationId: string;
  group: boolean;
  /** The robot's own organisation. */
  corpId: string;
  /** Missing for a guest, whose DM only a session webhook can reach. */
  staffId?: string;
};

export type Origin = {
  /** The URL is a secret: whoever holds it can post as the robot. */
  webhook?: { url: string; expiresAt: number };
  quote?: Post;
  /** DingTalk took the content out, because the Stream quota is spent. */
  blanked?: boolean;
  /** A voice message with no transcript. */
  unheard?: boolean;
};

export function member(staffId: string, name?: string): User {
  return { id: `${CHANNEL_NAME}:${staffId}`, name: name || staffId };
}

export function guest(id: string, name?: string): User {
  return { id: `${CHANNEL_NAME}:guest:${id}`, name: name || id, anonymous: true };
}

/**
 * Names an approval's card, alike on every attempt. A click hands the name back, so any replica
 * can tell the approval and check the organisation, even one that has seen no message yet.
 */
export function approvalTrackId(approvalId: string, corpId: string, deliveryId: string): string {
  return `ap_${approvalId}_${digest(corpId)}_${digest(deliveryId)}`;
}

export function readTrackId(
  outTrackId: string,
  corpId: string,
): { approvalId: string; sameCorp: boolean } | null {
  const [, approvalId, corp] = /^ap_(.+)_([0-9a-f]{16})_[0-9a-f]{16}$/.exec(outTrackId) ?? [];
  return approvalId ? { approvalId, sameCorp: corpId !== "" && corp === digest(corpId) } : null;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
