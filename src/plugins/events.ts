import type { IncomingMessage } from "../channel-api/channel.ts";
import type { JsonObject } from "../json/json.ts";
import type { Part } from "../parts/part.ts";

/** Something that happened in a service. All of it is data: a trigger's config alone says what is done about it. */
export interface ServiceEvent {
  /** As a trigger's `on` names it, such as `tracker:ops` or `slack:C123`. */
  source: string;
  /** The same each time that this event is emitted, and unique within its source. */
  id: string;
  /** What a trigger's expressions read as `body`. */
  body: JsonObject;
  /** Events with one key count as repeats, unless the trigger has a `key`. By default those with equal bodies do. */
  key?: string;
  /** The field of `body` whose changes a repeat shows, where the others only describe the event. */
  subject?: string;
  /** What the model reads in place of the body. */
  parts?: Part[];
  /** Set where only these roles and people may see it. */
  readers?: readonly string[];
  /** Where it is a post in a chat: its thread, in which a trigger with no `to` answers. */
  post?: Pick<IncomingMessage, "channel" | "thread" | "address" | "origin">;
}

export interface Events {
  /** Whether any trigger is `on` this source. False in a process that does not serve. */
  isWatched(source: string): boolean;
  /** Resolves after the commit. After a throw, emit the event again. Never emit what the bot did itself. */
  emit(event: ServiceEvent): Promise<void>;
}
