import { createHash } from "node:crypto";
import type { DingTalkApi } from "./api.ts";
import { type Params, updateCard } from "./card-calls.ts";
import { isPassing } from "./errors.ts";

const FLOW = { processing: "1", typing: "2", finished: "3" };

/** A preview is one card at most. A delivery reads this to finish it. */
export type PreviewState = {
  /** Saved before the card is created, and missing if DingTalk refused it. */
  outTrackId?: string;
  /** The last step that DingTalk confirmed. With none, the card may exist and yet be unseen. */
  reached?: "delivered" | "typing";
  /** What a quote of the card names. */
  carrierId?: string;
};

export function streamParams(flow: keyof typeof FLOW, text: string): Params {
  return {
    flowStatus: FLOW[flow],
    msgContent: text,
    staticMsgContent: "",
    sys_full_json_obj: JSON.stringify({ order: ["msgContent"] }),
  };
}

async function streamLast(api: DingTalkApi, outTrackId: string, content: string): Promise<void> {
  // The same update has the same guid, so repeating it changes nothing.
  const hash = createHash("sha256").update(JSON.stringify([outTrackId, content]));
  const guid = hash.digest("hex").slice(0, 32);
  await api.call("streamCard", {
    outTrackId,
    guid,
    key: "msgContent",
    content,
    isFull: true,
    isFinalize: true,
    isError: false,
  });
}

/** Leaves `text` on the card and stops its spinner. Safe to repeat. */
export async function finishCard(
  api: DingTalkApi,
  outTrackId: string,
  reached: PreviewState["reached"],
  text: string,
): Promise<void> {
  if (reached !== "typing") await updateCard(api, outTrackId, streamParams("typing", text));
  await streamLast(api, outTrackId, text).catch((error) => {
    // The update below carries the text too, and needs no permission to stream.
    if (isPassing(error)) throw error;
  });
  await updateCard(api, outTrackId, streamParams("finished", text));
}
