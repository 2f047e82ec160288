import { parse } from "node:path";
import { promisify } from "node:util";
import { type AsyncZippable, zip } from "fflate";
import type { Delivery, Sent, TextFile } from "../../channel-api/channel.ts";
import { bytesOf } from "../../channel-api/file.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Context } from "./context.ts";
import { postAsRobot } from "./messages.ts";
import type { Address } from "./place.ts";

type Progress = { mediaId?: string; posted?: boolean };

const MAX_BYTES = 20 * 1024 * 1024;
const FILE_TYPES = ["xlsx", "pdf", "zip", "rar", "doc", "docx"];

/** A robot may send only a few types of file. No text file is among them, so it goes zipped. */
export async function sendFile(context: Context, delivery: Delivery, file: TextFile): Promise<Sent> {
  const { api, words } = context;
  const address = delivery.address as Address;
  const progress: Progress = delivery.progress ?? {};
  if (progress.posted) return { ref: {} };
  if (!address.group && !address.staffId) throw cannotSend(words.fileForGuest);
  const { name, ext } = parse((file.binary ?? file).name);
  const asItIs = file.binary && FILE_TYPES.includes(ext.slice(1));
  const fileType = asItIs ? ext.slice(1) : "zip";
  const fileName = `${name}.${fileType}`;
  const upload = async (): Promise<string> => {
    const own = bytesOf(file);
    const bytes = asItIs ? own : await promisify<AsyncZippable, Uint8Array>(zip)({ [name + ext]: own });
    if (bytes.length > MAX_BYTES) throw cannotSend(words.fileTooLarge);
    return api.upload("file", fileName, bytes);
  };
  const mediaId = progress.mediaId ?? (await upload());
  await delivery.saveProgress({ mediaId });
  await postAsRobot(api, address, { kind: "file", mediaId, fileName, fileType });
  await delivery.saveProgress({ posted: true });
  return { ref: {} };
}

function cannotSend(why: string): AppError {
  return new AppError("dingtalk_refused", why, { obstacle: "forbidden" });
}
