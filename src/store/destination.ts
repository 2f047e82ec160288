import { createHash } from "node:crypto";
import type { Place } from "../channel-api/channel.ts";
import type { Directory } from "../channel-api/directory.ts";
import { WEB } from "./ownership.ts";

export type Destination = Place & { channel: string };

/**
 * A new conversation, one for each topic, where a config's `to` says: in a room, with a person, or in the console of
 * a `client:`. Null if nothing can be posted there.
 */
export function destinationOf(
  directory: Directory | undefined,
  to: string,
  topic: string,
): Destination | null {
  const channel = to.slice(0, to.indexOf(":"));
  if (channel === "client") {
    const name = createHash("sha256").update(topic).digest("hex").slice(0, 16);
    return { channel: WEB, thread: `${name} ${to}`, address: { user: to } };
  }
  const place = directory?.placeIn(to, topic);
  return place ? { ...place, channel } : null;
}
