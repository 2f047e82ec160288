import { formatOf } from "../../documents/format.ts";
import { attachedForModel } from "../../parts/for-model.ts";
import type { Attachment, Part } from "../../parts/part.ts";
import { isPostable, MOST_PICTURES, type Picture } from "../../parts/picture.ts";
import type { Limits } from "../../runtime/limits.ts";
import type { Log } from "../../runtime/log.ts";
import type { Attached } from "../../store/records/content.ts";
import { type Call, type Outcome, planOf } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { type Concealing, conceal } from "../../tools/conceal.ts";
import type { ToolAttachment } from "../../tools/tool.ts";
import type { RunDraft } from "../draft.ts";
import { Abridger } from "./abridge.ts";
import { owe } from "./owed.ts";
import { PICTURE_BYTES, readBytes } from "./read-files.ts";
import type { Body, Shelf } from "./shelf.ts";

// The files and pictures that come with a tool's result.

const NAME_CHARS = 120;

type Needs = { shelf: Pick<Shelf, "keep">; limits: Limits; seesPictures: boolean; how: Concealing; log: Log };

/** What people see of one: its name, masked, and how it is posted if it is a picture that may be. */
export function sortAttached(
  file: ToolAttachment,
  tool: string,
  { limits, how }: Pick<Needs, "limits" | "how">,
): { shownName: string; picture?: Omit<Picture, "base64"> } {
  const words = FILE_WORDING[how.language];
  const shownName = clip(conceal(file.name || words.resultOf(tool), how), NAME_CHARS);
  const format = formatOf(file);
  const fits = file.bytes.length <= Math.min(PICTURE_BYTES, limits.fileSize);
  if (file.audience === "model" || !fits || format.kind !== "picture" || !isPostable(format.mediaType))
    return { shownName };
  const caption = file.name ? shownName : words.pictureFrom(tool.replace(/__.*/, ""));
  return { shownName, picture: { mediaType: format.mediaType, caption, alt: caption } };
}

/** Reads them as a person's files are read, and stores them for the asker alone. */
export async function readAttached(
  needs: Needs,
  call: Call,
  given: readonly ToolAttachment[] = [],
): Promise<{ attached: Attached; parts: Part[]; shortened: Map<string, string[]> } | undefined> {
  if (given.length === 0) return undefined;
  const { limits, seesPictures, how } = needs;
  const words = FILE_WORDING[how.language];
  const { tool } = planOf(call);
  const unnamed = words.resultOf(tool);
  const shelf = {
    keep: (key: string, name: string, body: Body) =>
      needs.shelf.keep(`${key} of ${call.id}`, name, body, { personal: true }),
  };
  const attached: Attached = { forModel: "", seen: [], posted: [], read: [] };
  const files: Attachment[] = [];

  for (const [at, each] of given.slice(0, limits.filesPerMessage).entries()) {
    const { bytes, name, mediaType, audience } = each;
    const isSeen = seesPictures && audience !== "person";
    // Whether a picture is stored: one that is only posted needs no model.
    const reading = { ...needs, shelf, seesPictures: isSeen || audience !== "model" };
    const about = { kind: "file", name: name || unnamed, mediaType } as const;
    const read = await readBytes(reading, about, bytes, `picture ${at}`);
    const { shownName, picture } = sortAttached(each, tool, needs);
    const file: Attachment = { ...about, mediaType: undefined, ...read, name: shownName };
    files.push(file);
    // The rest of a problem asks the person to send something else, but they sent nothing.
    if (file.problem) file.problem = conceal(file.parts ? file.problem : firstSentenceOf(file.problem), how);
    if (file.parts || file.stored) attached.read.push({ name: shownName, size: bytes.length });

    const { stored, mediaType: type = "" } = file;
    if (!stored) continue;
    if (isSeen) attached.seen.push({ stored, mediaType: type });
    if (picture) attached.posted.push({ stored, ...picture });
    else if (audience !== "model") file.problem = words.notPosted;
  }
  if (given.length > files.length)
    files.push({ kind: "file", name: unnamed, problem: firstSentenceOf(words.tooMany(files.length)) });

  const abridger = new Abridger(shelf, how, limits.toolResultChars / 2);
  const parts = await abridger.fitted(await abridger.stored(files, unnamed), unnamed);
  attached.forModel = attachedForModel(parts, attached.posted.length);
  return { attached, parts, shortened: abridger.shortened };
}

/** Has a result's pictures follow the run's next message, and tells the audit what was read. */
export function passOnAttached(draft: RunDraft, call: Call, outcome: Outcome): void {
  const { run } = draft;
  const { posted = [], read = [] } = (outcome.kind === "success" && outcome.attached) || {};
  for (const picture of posted) owe(run, { picture });
  // The newest show where a run has got to.
  const older = run.owed.filter((owed) => "picture" in owed).slice(0, -MOST_PICTURES);
  run.owed = run.owed.filter((owed) => !older.some((each) => each === owed));
  if (read.length > 0) draft.record(call, "file", { read });
}

function firstSentenceOf(text: string): string {
  return /^.*?(\.(?= )|。)/.exec(text)?.[0] ?? text;
}
