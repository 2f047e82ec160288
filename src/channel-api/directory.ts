import type { JsonObject } from "../json/json.ts";
import type { Composer } from "../text/composer.ts";
import type { Place } from "./channel.ts";

/** A `guest` belongs to the workspace with limited rights, and an `outsider` to another organisation. */
export type Standing = "member" | "guest" | "outsider" | "deactivated";

export type Profile = {
  name?: string;
  email?: string;
  standing: Standing;
  /** The standing is assumed during an outage. That does for someone who is writing, and their schedules wait. */
  unconfirmed?: boolean;
};

/** `direct` is a chat with one person. */
export type Room = {
  id: string;
  direct: boolean;
  /** Nothing shows that the asker and the bot are both in it, as with a command that can be sent from anywhere. */
  unproven?: boolean;
};

/**
 * What a platform knows about its people. Users and groups are named as in the config, with the
 * channel's prefix. A look-up that fails throws an `AppError` that names the cause and the remedy.
 */
export interface Directory {
  /** May come from a cache, unless `fresh`. Give `email` only if the platform or its admin vouches for it. */
  profileOf(userId: string, fresh: boolean): Promise<Profile>;
  /** Never comes from a cache. */
  isMember(group: string, userId: string): Promise<boolean>;
  /** Null when the platform will not list them, though `isMember` may still work. */
  membersOf(group: string): Promise<string[] | null>;
  /**
   * A new conversation with this person alone, one for each topic, or null if they cannot be written to.
   * Makes no call. Deliveries to it have an empty `origin`.
   */
  directTo(userId: string, topic: string): Place | null;
  /** As `directTo`, in a channel or group as the config names it, or with a person. Null for any other name. */
  placeIn(room: string, topic: string): Place | null;
  /** For `doctor`: throws unless the bot can post in this channel or group. Posts nothing. */
  probe?(room: string): Promise<unknown>;
  /** Whether this person could read the conversation at this address. Without this member, only its askers can. */
  mayRead?(userId: string, address: JsonObject): Promise<boolean>;
  /** An https address that opens this message for those who may read it. Never throws. */
  linkTo?(address: JsonObject, origin: JsonObject): Promise<string | undefined>;
  /** How commands are typed where the next message to this address will show. Makes no call. */
  composerAt(address: JsonObject): Composer;
  /** The channel or group that a conversation is in, as the config names it. Makes no call. */
  roomOf(address: JsonObject): Room;
  /** A message's text as it is worth keeping: with names in place of ids, and its links' addresses. Never throws. */
  inFull?(text: string, origin: JsonObject): Promise<string>;
}
