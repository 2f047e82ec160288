import { type ToolContext, ToolError } from "../../../tools/tool.ts";
import type { SlackApi } from "../api.ts";
import { CHANNEL_NAME, slackIdOf } from "../place.ts";
import { aboutRoom, joinedRoom, openDm, type Room } from "../rooms.ts";
import type { SlackWording } from "../wording.ts";

const PREFIX = `${CHANNEL_NAME}:`;
/** In a mention, in a link, or bare. A channel's name has no capitals. */
const ID = /(?:^#?|^<#|^slack:|\/archives\/)([CG][A-Z\d]+)(?![\w-])/;

/**
 * The channel that is named, or else the one that is asked in, if the asker is in it and it may be repeated here.
 *
 * @throws `ToolError` if not. It is the same for a private channel as for one that does not exist.
 */
export async function readableRoom(
  api: SlackApi,
  named: string | undefined,
  { user, room }: Pick<ToolContext, "user" | "room">,
  { history: words }: SlackWording,
): Promise<Room> {
  const asker = slackIdOf(user);
  if (!asker || (room && !room.id.startsWith(PREFIX))) throw new ToolError(words.notOnSlack);
  const here = room?.id.slice(PREFIX.length);
  if (!named && (!room || room.direct)) throw new ToolError(words.which);
  const id = named ? ID.exec(named)?.[1] : here;
  const name = named?.replace(/^[#＃]/, "").toLowerCase();
  const source =
    (id && (await joinedRoom(api, asker, (each) => each.id === id))) ||
    (name && (await joinedRoom(api, asker, (each) => each.name === name)));
  const refusal = new ToolError(words.notYours, words.rule);
  if (!source) throw refusal;
  if (source.id === here) return source;
  // A schedule may post into someone else's DM.
  if (room?.direct && (here === asker || here === (await openDm(api, asker)))) return source;
  if (source.isPrivate) throw refusal;
  // With no room, the answer goes to the asker alone, as in the console.
  if (!room || !here) return source;
  if (!room.direct && (await aboutRoom(api, here))?.isShared === false) return source;
  throw new ToolError(words.outsiders, words.askByDm);
}
