import type { Content, Delivery, Envelope, Sent } from "../../channel-api/channel.ts";
import type { JsonObject } from "../../json/json.ts";
import type { Picture } from "../../parts/picture.ts";
import type { SlackApi } from "./api.ts";
import { cardMessages } from "./card.ts";
import { isRefusal } from "./errors.ts";
import { finishPreview } from "./finish-preview.ts";
import { notification, replyParts } from "./markup.ts";
import { bare, isMarked, overwrite, ownMessages, type Part, post, remove, threadGone } from "./messages.ts";
import { type Address, type Origin, placeOf, slackIdOf, type Unopened } from "./place.ts";
import { openDm } from "./rooms.ts";
import { findPosted, isDeleted, mayBeDeleted } from "./thread.ts";
import { pictureUpload, type SlackFile, shareFile, textUpload, type Upload } from "./upload.ts";

/** Where a delivery's parts go, and the `ts` of those that are there. It is both progress and ref. */
type Posted = Address & { parts: string[] };

/** Progress on the way round a conversation that the bot is not in. */
type Detour = { responseUrl: "tried" | "answered" };

const CANNOT_POST_THERE = ["not_in_channel", "channel_not_found", "restricted_action"];

export async function send(api: SlackApi, delivery: Delivery): Promise<Sent> {
  return deliver(api, await opened(api, delivery));
}

export async function sendPicture(api: SlackApi, picture: Picture, envelope: Envelope): Promise<Sent> {
  return deliverFile(api, await opened(api, envelope), pictureUpload(picture));
}

async function opened<T extends Envelope>(api: SlackApi, delivery: T): Promise<T> {
  const address = delivery.address as Address | Unopened;
  return "user" in address
    ? { ...delivery, address: { channel: await openDm(api, address.user) } }
    : delivery;
}

export async function retract(
  api: SlackApi,
  late: JsonObject | null,
  first: JsonObject,
  delivery: Delivery,
): Promise<void> {
  const { parts: kept = [], ...address } = first as Partial<Posted>;
  if (kept.length === 0 && !late) return;
  const { channel = "", parts = [] }: Partial<Posted> =
    late ?? (await allCopies(api, delivery, address as Address, kept));
  for (const ts of parts) if (!kept.includes(ts)) await remove(api, { channel, ts });
}

async function allCopies(
  api: SlackApi,
  delivery: Delivery,
  address: Address,
  kept: string[],
): Promise<Posted> {
  const messages = (await ownMessages(api, address, (delivery.origin as Origin).ts)) ?? [];
  const copies = messages.filter((each) => kept.some((_, index) => isMarked(each, partId(delivery, index))));
  return { ...address, parts: copies.flatMap(({ ts }) => ts ?? []) };
}

async function deliver(api: SlackApi, delivery: Delivery): Promise<Sent> {
  if (delivery.content.kind === "file") return deliverFile(api, delivery, textUpload(delivery.content.file));
  const address = delivery.address as Address;
  const isPlain = delivery.way === "plain";
  const parts = partsOf(delivery.content).map((part) => (isPlain ? bare(part) : part));
  const progress = delivery.progress as Posted | Detour | null;
  if (delivery.content.kind === "redraw") return redraw(api, delivery, parts, delivery.content.ref as Posted);
  if (progress && "responseUrl" in progress) return detour(api, delivery, parts, progress);
  if (progress && progress.channel !== address.channel) {
    return sent(address, await postParts(api, delivery, parts, progress));
  }
  const isPrivate = delivery.way === "private";
  // It may be the preview that Slack keeps refusing, so the other ways go on whether or not it ends.
  if (!progress && (isPlain || isPrivate)) await finishPreview(api, delivery).catch(() => {});
  if (isPrivate) return detour(api, delivery, parts);
  try {
    const posted =
      progress ?? (isPlain ? { ...address, parts: [] } : await takeOverPreview(api, delivery, parts));
    return sent(address, await postParts(api, delivery, parts, posted));
  } catch (error) {
    if (!mayDetour(delivery, error)) throw error;
    return detour(api, delivery, parts);
  }
}

async function deliverFile(api: SlackApi, delivery: Envelope, file: SlackFile): Promise<Sent> {
  const earlier = delivery.progress as Upload | null;
  const toAsker = async (): Promise<Sent> => {
    const channel = await openDm(api, slackIdOf(delivery.user) ?? "");
    const from = earlier?.channel === channel && !earlier.threadTs ? earlier : { channel };
    return { ref: await shareFile(api, delivery, file, from) };
  };
  if (delivery.way === "private") return toAsker();
  try {
    return { ref: await shareFile(api, delivery, file, earlier ?? (delivery.address as Address)) };
  } catch (error) {
    if (!mayDetour(delivery, error)) throw error;
    return toAsker();
  }
}

function mayDetour(delivery: Envelope, error: unknown): boolean {
  // What answers no message, such as an approver's copy, must not go to the asker instead.
  const answersAsker = Object.keys(delivery.origin).length > 0 && Boolean(slackIdOf(delivery.user));
  return answersAsker && isRefusal(error, ...CANNOT_POST_THERE);
}

function partsOf(content: Exclude<Content, { kind: "file" }>): Part[] {
  if (content.kind !== "reply") return cardMessages(content.card);
  return replyParts(content.markdown).map((markdown) => ({ markdown_text: markdown }));
}

function partId(delivery: Delivery, index: number): string {
  return `${delivery.id}/${index}`;
}

/** A conversation with no thread goes on under its first post. One with a thread is others' too, and stays, as a DM does. */
function sent(address: Address, posted: Posted): Sent {
  const [root] = posted.parts;
  return address.threadTs || !root || (address.chat && posted.channel === address.channel)
    ? { ref: posted }
    : { ref: posted, movedTo: placeOf(posted.channel, root) };
}

async function takeOverPreview(api: SlackApi, delivery: Delivery, [part]: Part[]): Promise<Posted> {
  const ts = await finishPreview(api, delivery, { part, id: partId(delivery, 0) });
  return { ...(delivery.address as Address), parts: ts ? [ts] : [] };
}

/** Posts the parts that are not there yet. Those after a root go into its thread, except in a DM. */
async function postParts(api: SlackApi, delivery: Delivery, parts: Part[], from: Posted): Promise<Posted> {
  let posted = from;
  let mayExist = delivery.retry;
  for (const [index, part] of parts.entries()) {
    if (index < posted.parts.length) continue;
    if (index > 0) await delivery.saveProgress(posted);
    const address = {
      channel: posted.channel,
      threadTs: posted.threadTs ?? (posted.chat ? undefined : posted.parts[0]),
    };
    const id = partId(delivery, index);
    const found: string | undefined = mayExist
      ? await findPosted(api, delivery, address, (message) => isMarked(message, id))
      : undefined;
    if (index === 0 && !mayExist && mayBeDeleted(delivery) && (await isDeleted(api, address)))
      throw threadGone();
    mayExist = found !== undefined;
    posted = { ...posted, parts: [...posted.parts, found ?? (await post(api, address, part, id))] };
  }
  return posted;
}

/**
 * A short reply goes by the command's response URL, which lasts half an hour and five uses.
 * Nothing can look up or redraw what it showed, so cards, long replies and doubtful cases go by DM.
 */
async function detour(api: SlackApi, delivery: Delivery, parts: Part[], earlier?: Detour): Promise<Sent> {
  const { responseUrl } = delivery.origin as Origin;
  const [only] = parts;
  if (earlier?.responseUrl === "answered") return { ref: {} };
  if (!earlier && responseUrl && parts.length === 1 && only && "markdown_text" in only) {
    const markdown = only.markdown_text;
    const message = { text: notification(markdown), blocks: [{ type: "markdown", text: markdown }] };
    await delivery.saveProgress({ responseUrl: "tried" } satisfies Detour);
    if (await api.respond(responseUrl, message).catch(() => false)) {
      await delivery.saveProgress({ responseUrl: "answered" } satisfies Detour);
      return { ref: {} };
    }
  }
  const dm: Posted = { channel: await openDm(api, slackIdOf(delivery.user) ?? ""), parts: [] };
  await delivery.saveProgress(dm);
  return sent(delivery.address as Address, await postParts(api, delivery, parts, dm));
}

/** Edits each of a card's messages. From the first that cannot be edited, the card is posted anew. */
async function redraw(api: SlackApi, delivery: Delivery, parts: Part[], card: Posted): Promise<Sent> {
  let posted = delivery.progress as Posted | null;
  if (!posted) {
    await finishPreview(api, delivery);
    const kept: string[] = [];
    for (const [index, ts] of card.parts.entries()) {
      const message = { channel: card.channel, ts };
      const part = kept.length === index ? parts[index] : undefined;
      if (!part) await remove(api, message);
      else if (await overwrite(api, message, part, partId(delivery, index))) kept.push(ts);
    }
    posted = { ...card, parts: kept };
  }
  return { ref: await postParts(api, delivery, parts, posted) };
}
