import { isUtf8 } from "node:buffer";
import { formatOf } from "../../documents/format.ts";
import { plainText } from "../../parts/for-model.ts";
import { isPostable, keptPictures, MOST_PICTURES, type Picture } from "../../parts/picture.ts";
import type { TaskEnd } from "../../store/tasks.ts";
import { clip } from "../../text/clip.ts";
import { plain } from "../../text/markdown.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Concealing, conceal } from "../../tools/conceal.ts";
import { concealFile } from "../../tools/file-output.ts";
import type { Polled } from "../../tools/job.ts";
import type { ToolFile, ToolOutput } from "../../tools/tool.ts";
import { PICTURE_BYTES } from "../content/read-files.ts";
import { doneWith, fitted, whyFailed } from "./results.ts";

const NAME_CHARS = 120;

export type Ended = Exclude<Polled, { state: "running" }>;

/** What to store and post, masked. A job that is done stays done, whatever is wrong with its files. */
export async function jobEndOf(
  polled: Ended,
  words: Wording,
  how: Concealing,
): Promise<TaskEnd & { pictures: Picture[] }> {
  const say = JOB_WORDING[how.language];
  if (polled.state !== "done") {
    const why = fitted(polled.why, how) || say.noReason;
    const said = polled.state === "failed" ? [why] : [why, say.mayStillFinish];
    return { ...saying({ state: polled.state, text: "", markdown: "" }, said), pictures: [] };
  }
  const { file: given, pictures, problems } = filesOf(polled.output, how);
  let file: TaskEnd["file"];
  try {
    file = given && (await concealFile(given, how));
  } catch (error) {
    how.signal.throwIfAborted();
    problems.push(whyFailed(error, words, how));
  }
  const done = await doneWith({ ...polled.output, file: undefined }, how);
  return { ...saying(done, problems), file, pictures };
}

function saying(end: TaskEnd, lines: readonly string[]): TaskEnd {
  return {
    ...end,
    text: [end.text, ...lines].filter(Boolean).join("\n"),
    markdown: [end.markdown, ...lines.map(plain)].filter(Boolean).join("\n\n"),
  };
}

/** A result's pictures and its one text file, and a sentence on what is left out. */
function filesOf(
  { file, pictures: drawn = [], attachments = [] }: ToolOutput,
  how: Concealing,
): { file?: ToolFile; pictures: Picture[]; problems: string[] } {
  const say = JOB_WORDING[how.language];
  const { pictures, parts } = keptPictures(drawn, (text) => conceal(text, how));
  const problems = parts.filter(({ name }) => !name).map((part) => plainText(part.parts ?? []));
  const leftOut: string[] = [];
  for (const attachment of attachments.filter(({ audience }) => audience !== "model")) {
    const format = formatOf(attachment);
    const bytes = Buffer.from(attachment.bytes);
    const name = clip(conceal(attachment.name || say.result, how), NAME_CHARS);
    const fits = bytes.length <= PICTURE_BYTES && pictures.length < MOST_PICTURES;
    if (format.kind === "picture" && isPostable(format.mediaType) && fits)
      pictures.push({
        mediaType: format.mediaType,
        base64: bytes.toString("base64"),
        caption: name,
        alt: name,
      });
    else if (!file && (format.kind === "csv" || format.kind === "text") && isUtf8(bytes))
      file = {
        name: attachment.name || `${name}.${format.kind === "csv" ? "csv" : "txt"}`,
        content: bytes.toString(),
      };
    else leftOut.push(name);
  }
  if (leftOut.length > 0) problems.push(fitted(say.notPosted(leftOut), how));
  return { file, pictures, problems };
}
