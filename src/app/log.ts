import type { Config } from "../config/load.ts";
import { createLog } from "../runtime/create-log.ts";
import type { Log } from "../runtime/log.ts";
import { createMasker } from "../text/masking.ts";
import { redactFor } from "./redact.ts";

/** Results go to standard output, and so logs go to standard error. */
export function logFor(
  { secrets, masking, logLevel }: Pick<Config, "secrets" | "masking" | "logLevel">,
  format: "json" | "text",
): Log {
  const [redact, masker] = [redactFor(secrets), createMasker(masking)];
  return createLog({
    level: logLevel ?? (format === "json" ? "info" : "warn"),
    format,
    redact: (line) => masker.text(redact(line)),
    write: (line) => process.stderr.write(line),
  });
}
