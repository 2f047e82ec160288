import { promisify } from "node:util";
import { crc32, deflateRaw } from "node:zlib";
import { DateTime } from "luxon";
import type { TextFile } from "../../core/channel.ts";

const VERSION = 20;
const UTF8_NAME = 0x800;
const DEFLATED = 8;

/** A ZIP archive of one file: its header and data, the directory, and the directory's end. */
export async function zip(file: TextFile): Promise<Buffer> {
  const [name, bytes] = [Buffer.from(file.name), Buffer.from(file.content)];
  const data = await promisify(deflateRaw)(bytes);
  const { year, month, day, hour, minute } = DateTime.now();
  const facts = Buffer.concat([
    shorts(
      VERSION,
      UTF8_NAME,
      DEFLATED,
      (hour << 11) | (minute << 5),
      ((year - 1980) << 9) | (month << 5) | day,
    ),
    longs(crc32(bytes), data.length, bytes.length),
    shorts(name.length, 0),
  ]);
  const entry = Buffer.concat([longs(0x04034b50), facts, name, data]);
  const directory = Buffer.concat([
    longs(0x02014b50),
    shorts(VERSION),
    facts,
    shorts(0, 0, 0),
    longs(0, 0),
    name,
  ]);
  const end = [longs(0x06054b50), shorts(0, 0, 1, 1), longs(directory.length, entry.length), shorts(0)];
  return Buffer.concat([entry, directory, ...end]);
}

function shorts(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value & 0xff, value >>> 8]));
}

function longs(...values: number[]): Buffer {
  return shorts(...values.flatMap((value) => [value & 0xffff, value >>> 16]));
}
