import { isUtf8 } from "node:buffer";
import { formatOf } from "../../documents/format.ts";
import { asText } from "../../json/json.ts";
import { plainText } from "../../parts/for-model.ts";
import { keptPictures, MOST_PICTURES, type Picture } from "../../parts/picture.ts";
import type { Limits } from "../../runtime/limits.ts";
import type { TaskEnd } from "../../store/tasks.ts";
import { plain } from "../../text/markdown.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Concealing, conceal, concealUnder } from "../../tools/conceal.ts";
import { concealFile } from "../../tools/file-output.ts";
import type { ToolFile, ToolOutput } from "../../tools/tool.ts";
import { sortAttached } from "../content/attached.ts";
import type { Polled } from "./job.ts";
import { doneWith, MASKED_CHARS, maskAndCut, whyFailed } from "./results.ts";

const WEB_ADDRESS = /^https?:\/\/[^\s<>]+$/;

type Needs = { tool: string; words: Wording; limits: Limits; how: Concealing };

export type Ended = Exclude<Polled, { state: "running" }>;

/** What to store and post, masked. A job that is done stays done, whatever is wrong with its files. */
export async function jobEndOf(polled: Ended, needs: Needs): Promise<TaskEnd & { pictures: Picture[] }> {
  const { words, how } = needs;
  const say = JOB_WORDING[how.language];
  if (polled.state !== "done") {
    const why = maskAndCut(polled.why, how) || say.noReason;
    const said = polled.state === "failed" ? [why] : [why, say.mayStillFinish];
    return { ...saying({ state: polled.state, text: "", markdown: "" }, said), pictures: [] };
  }
  const { file: given, pictures, problems } = filesOf(polled.output, needs);
  let file: TaskEnd["file"];
  try {
    file = given && (await concealFile(given, how));
  } catch (error) {
    how.signal.throwIfAborted();
    problems.push(whyFailed(error, words, how));
  }
  const { output, fields } = polled;
  const done = await doneWith({ ...output, ...(fields && listOf(fields, how)), file: undefined }, how);
  return { ...saying(done, problems), file, pictures };
}

/** Each is masked first, since an escape would hide a secret from the masker. */
function listOf(fields: Record<string, string>, how: Concealing): ToolOutput {
  const masked = Object.entries(fields).map(([label, value]) => ({
    label: conceal(label, how),
    value: asText(concealUnder(label, value.slice(0, MASKED_CHARS), how)),
  }));
  // Escapes would spoil an address.
  const inline = (value: string): string => (WEB_ADDRESS.test(value) ? `<${value}>` : plain(value));
  return {
    text: masked.map(({ label, value }) => `${label}: ${value}`).join("\n"),
    markdown: masked.map(({ label, value }) => `- ${plain(label)}: ${inline(value)}`).join("\n"),
  };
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
  needs: Needs,
): { file?: ToolFile; pictures: Picture[]; problems: string[] } {
  const { tool, how } = needs;
  const say = JOB_WORDING[how.language];
  const { pictures, parts } = keptPictures(drawn, (text) => conceal(text, how));
  const problems = parts.filter(({ name }) => !name).map((part) => plainText(part.parts ?? []));
  const leftOut: string[] = [];
  for (const attachment of attachments.filter(({ audience }) => audience !== "model")) {
    const { shownName, picture } = sortAttached(attachment, tool, needs);
    const { kind } = formatOf(attachment);
    const bytes = Buffer.from(attachment.bytes);
    if (picture && pictures.length < MOST_PICTURES)
      pictures.push({ ...picture, base64: bytes.toString("base64") });
    else if (!file && (kind === "csv" || kind === "text") && isUtf8(bytes))
      file = {
        name: attachment.name || `${say.result}.${kind === "csv" ? "csv" : "txt"}`,
        content: bytes.toString(),
      };
    else leftOut.push(shownName);
  }
  if (leftOut.length > 0) problems.push(maskAndCut(say.notPosted(leftOut), how));
  return { file, pictures, problems };
}
