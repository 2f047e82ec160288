import type { ModelPicture } from "../../model/model.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import { type Attachment, contextOf } from "../../parts/part.ts";
import type { Attached } from "../../store/records/content.ts";
import type { Call, Run } from "../../store/records/run.ts";
import { isSameAsker } from "../../store/records/run.ts";
import type { Shelf } from "./shelf.ts";

/** A picture is shown again for this many later messages, which may ask about it. */
const FOLLOW_UPS = 3;
/** Older pictures are sent only while the request holds fewer than this. */
const MOST_WITH_OLDER = 4;
/** Of the pictures in a run's results, the newest are sent. */
const MOST_FROM_RESULTS = 10;

export function picturesIn(run: Run): Attachment[] {
  return attachmentsIn(contextOf(run)).filter(({ kind, stored }) => kind === "image" && stored);
}

export function picturesFrom({ outcome }: Call): Attached["seen"] {
  return (outcome?.kind === "success" && outcome.attached?.seen) || [];
}

/** Whether the model may have seen a picture in this conversation. */
export function mayShowPictures(run: Run, history: readonly Run[]): boolean {
  return [run, ...history.slice(-FOLLOW_UPS)].some(
    (each) => picturesIn(each).length + each.calls.flatMap(picturesFrom).length > 0,
  );
}

/** The pictures that a request shows, by the id of the run or the call that they came with. */
export async function picturesFor(
  run: Run,
  history: readonly Run[],
  shelf: Shelf,
): Promise<Map<string, ModelPicture[]>> {
  const shown = new Map<string, ModelPicture[]>();
  let count = 0;
  for (const each of [run, ...history.slice(-FOLLOW_UPS).reverse()]) {
    const fromResults = (isSameAsker(each, run) ? each.calls : [])
      .flatMap((call) => picturesFrom(call).map((picture) => ({ ...picture, owner: call.id })))
      .slice(-MOST_FROM_RESULTS);
    const wanted = [...picturesIn(each).map((picture) => ({ ...picture, owner: each.id })), ...fromResults];
    count += wanted.length;
    if (each !== run && count > MOST_WITH_OLDER) break;
    for (const { owner, stored = "", mediaType = "" } of wanted) {
      const base64 = (await shelf.load(stored))?.bytes.toString("base64");
      if (base64) shown.set(owner, [...(shown.get(owner) ?? []), { mediaType, base64 }]);
    }
  }
  return shown;
}
