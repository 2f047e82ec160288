import bytes from "bytes";
import { z } from "zod";
import { MEBIBYTE } from "./body.ts";
import { duration } from "./duration.ts";

const count = z.int().positive();

const size = z
  .string("write a size with its unit, such as 200MB")
  .regex(/^\d+(\.\d+)? *[kmg]b$/i, "write a size with its unit, such as 200MB")
  .transform((text) => bytes.parse(text) ?? 0);

/** The `limits` key of the config. Durations come out in milliseconds, and sizes in bytes. */
export const limitsConfig = z.strictObject({
  rounds: count.default(5),
  callsPerTurn: count.default(60),
  skillRounds: count.default(20),
  skillSwitches: count.default(3),
  runTokens: count.default(300_000),
  runTime: duration.prefault("15m"),
  toolResultChars: count.default(8_000),
  historyChars: count.default(32_000),
  catalogueChars: count.default(8_000),
  memoryChars: count.default(4_000),
  noteChars: count.default(1_000),
  notes: count.default(10_000),
  schedules: count.default(25),
  messageChars: count.default(40_000),
  messagesPerMinute: count.default(30),
  waitingMessages: count.default(1_000),
  toolCall: duration.prefault("60s"),
  modelSilence: duration.prefault("60s"),
  modelReply: duration.prefault("5m"),
  approval: duration.prefault("72h"),
  lookupWait: duration.prefault("1h"),
  importSize: size.prefault("200MB"),
  fileSize: size
    .refine((most) => most <= 20 * MEBIBYTE, "write 20MB or less, since no larger file can be read")
    .prefault("20MB")
    .describe("The largest file that is read. It can be lowered, but not raised above 20MB."),
  filesPerMessage: count.default(10),
  databaseSilence: duration.prefault("10s"),
  shutdown: duration.prefault("25s"),
});

export type Limits = z.output<typeof limitsConfig>;
