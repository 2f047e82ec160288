import type { User } from "../channel-api/user.ts";
import type { SharedServices } from "../engine/services.ts";
import type { People } from "../gate/people.ts";
import { type Destination, destinationOf } from "../store/destination.ts";
import { WEB } from "../store/ownership.ts";
import type { RunRequest } from "../store/request.ts";
import type { Posting, ScheduleRow } from "../store/schedules/schema.ts";
import type { ToolContext } from "../tools/tool.ts";

type Asked = Pick<ToolContext, "user" | "room">;

/** A reply in an old thread or a busy group notifies nobody, so a reminder goes to the direct chat if there is one. */
export function postingKind(
  people: People,
  kind: ScheduleRow["kind"],
  { user, room }: Asked,
): Posting["kind"] {
  if (!room) return "console";
  return room.direct || (kind === "reminder" && destinationFor(people, user.id, "")) ? "direct" : "room";
}

/** Where one that was asked for in this conversation posts. No argument has a say in it. */
export async function postingFor(
  { people }: Pick<SharedServices, "people">,
  kind: ScheduleRow["kind"],
  asked: Asked,
  { channel, thread, address, origin }: Destination & Pick<RunRequest, "origin">,
): Promise<Posting> {
  const { room } = asked;
  if (!room) return { kind: "console", place: { thread, address } };
  if (postingKind(people, kind, asked) === "room") return { kind: "room", room: room.id };
  const link = room.direct ? undefined : await people.directoryOn(channel)?.linkTo?.(address, origin);
  return { kind: "direct", ...(link && { link }) };
}

/** Null if this server cannot post there. */
export function placeOf(people: People, posting: Posting, owner: User, topic: string): Destination | null {
  if (posting.kind === "console") return { ...posting.place, channel: WEB };
  return destinationFor(people, posting.kind === "room" ? posting.room : owner.id, topic);
}

/** A new conversation in a room, or with a person. */
export function destinationFor(people: People, to: string, topic: string): Destination | null {
  return destinationOf(people.directoryOf(to), to, topic);
}

/** True too where the platform cannot say. */
export async function mayReadRoom(
  people: People,
  user: User,
  { channel, address }: Destination,
): Promise<boolean> {
  return (await people.directoryOn(channel)?.mayRead?.(user.id, address)) ?? true;
}
