import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Inbox } from "deskhand";
import { type Event, eventSchema, hasToken } from "./protocol.ts";

const LARGEST_EVENT_BYTES = 1_000_000;

/** The status and the body to answer with. It resolves after the commit, so a 200 means "stored". */
export async function answer(
  request: IncomingMessage,
  token: string,
  inbox: Inbox,
): Promise<[number, object]> {
  if (!hasToken(request, token)) return [401, { error: "Send the shared token as a bearer token." }];
  const fits = Number(request.headers["content-length"]) <= LARGEST_EVENT_BYTES;
  if (!fits) return [413, { error: "Send at most 1 MB, with a Content-Length." }];
  const { data } = eventSchema.safeParse(await json(request).catch(() => null));
  return data ? [200, await commit(data, inbox)] : [400, { error: "Send a message or a click, as JSON." }];
}

async function commit(event: Event, inbox: Inbox): Promise<object> {
  const user = { id: `relay:${event.user.id}`, name: event.user.name };
  if (event.type === "click") {
    const { card, action, values } = event;
    const { counted, partly, notice, form } = await inbox.decide({ approvalId: card, action, user, values });
    if (form && !values) return { form };
    return counted && !partly ? {} : { notice };
  }
  const { id, room, text, files } = event;
  await inbox.message({
    channel: "relay",
    key: id,
    // Relay has no threads, so each person has one conversation in each room.
    thread: `${room ?? ""}/${event.user.id}`,
    address: room ? { room } : { user: event.user.id },
    origin: {},
    user,
    text,
    // Deskhand gives the handle back to `download`, once the message has been acknowledged.
    parts: files.map(({ id, name, size }) => ({ kind: "file", name, size, handle: { id } })),
  });
  return {};
}
