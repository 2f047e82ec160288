import type { ModelPicture } from "../../model/model.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import { type Attachment, contextOf } from "../../parts/part.ts";
import type { Run } from "../../store/records/run.ts";
import type { Shelf } from "./shelf.ts";

/** A picture is shown again for this many later messages, which may ask about it. */
const FOLLOW_UPS = 3;
/** Older pictures are sent only while the request holds fewer than this. */
const MOST_WITH_OLDER = 4;

export function picturesIn(run: Run): Attachment[] {
  return attachmentsIn(contextOf(run)).filter(({ kind, stored }) => kind === "image" && stored);
}

/** The pictures that a request shows, by the id of the run that they came with. */
export async function picturesFor(
  run: Run,
  history: readonly Run[],
  shelf: Shelf,
): Promise<Map<string, ModelPicture[]>> {
  const shown = new Map<string, ModelPicture[]>();
  let count = 0;
  for (const each of [run, ...history.slice(-FOLLOW_UPS).reverse()]) {
    const wanted = picturesIn(each);
    count += wanted.length;
    if (each !== run && count > MOST_WITH_OLDER) break;
    const pictures: ModelPicture[] = [];
    for (const { stored = "", mediaType = "" } of wanted) {
      const found = await shelf.load(stored);
      if (found) pictures.push({ mediaType, base64: found.bytes.toString("base64") });
    }
    if (pictures.length > 0) shown.set(each.id, pictures);
  }
  return shown;
}
