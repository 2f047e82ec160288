import { OWNABLE } from "../store/ownership.ts";
import type { ToolContext } from "../tools/tool.ts";
import { channelOf, type People } from "./people.ts";

/** Having no room means the console or the terminal, except on a channel that has no directory, where anyone may read. */
export function hasUnknownReaders(
  people: People,
  { user, room }: Pick<ToolContext, "user" | "room">,
): boolean {
  return !room && !people.directoryOf(user.id) && !OWNABLE.includes(channelOf(user.id));
}
