import type { Delivery } from "../../core/channel.ts";
import type { SlackApi } from "./api.ts";
import { isRefusal } from "./errors.ts";
import { CANNOT_RENDER, isMarked, type MessageId, markOf, ownMessages, type Part } from "./messages.ts";
import type { Address, Origin } from "./place.ts";
import type { PreviewState } from "./preview.ts";

const NOT_STREAMING = [
  "message_not_in_streaming_state",
  "stopped_by_user",
  "message_not_found",
  "message_not_owned_by_app",
];

/** A preview's message, no longer streaming. Unless it is `complete`, it has to be overwritten. */
type Stopped = MessageId & { complete: boolean };

/** Stops the delivery's preview, if one shows. Where the stream is the start of `first`, it adds the rest. */
export async function stopPreview(
  api: SlackApi,
  delivery: Delivery,
  first: { part: Part; id: string } | undefined,
): Promise<Stopped | undefined> {
  const state = delivery.preview as PreviewState | null;
  if (!state || state.kind === "nothing") return undefined;
  const ts = state.ts ?? (await findStray(api, delivery, state));
  if (!ts) return undefined;
  const message = { channel: (delivery.address as Address).channel, ts };
  if (state.kind === "line") return { ...message, complete: false };

  const markdown = first && "markdown_text" in first.part ? first.part.markdown_text : undefined;
  if (first && state.holds !== undefined && markdown?.startsWith(state.holds)) {
    const text = markdown.slice(state.holds.length);
    const chunks = text ? [{ type: "markdown_text" as const, text }] : undefined;
    try {
      // Safe to repeat: a stream that has stopped takes no more text.
      await api.client.chat.stopStream({ ...message, chunks, metadata: markOf(first.id) });
      return { ...message, complete: true };
    } catch (error) {
      if (isRefusal(error, ...NOT_STREAMING)) return { ...message, complete: false };
      if (!isRefusal(error, "invalid_chunks", ...CANNOT_RENDER)) throw error;
    }
  }
  await api.client.chat.stopStream(message).catch((error) => {
    if (!isRefusal(error, ...NOT_STREAMING)) throw error;
  });
  return { ...message, complete: false };
}

/** A stream cannot be marked when it starts, and every other message of the bot's is. */
async function findStray(
  api: SlackApi,
  delivery: Delivery,
  state: PreviewState,
): Promise<string | undefined> {
  const messages = await ownMessages(api, delivery.address as Address, (delivery.origin as Origin).ts);
  if (state.kind === "line") return messages.find((message) => isMarked(message, state.id))?.ts;
  return messages.findLast((message) => !isMarked(message))?.ts;
}
