import { seesPictures } from "../app/models.ts";
import type { Config } from "../config/load.ts";
import { readDocument } from "../documents/read.ts";
import { sizeText } from "../runtime/body.ts";
import { error, type Finding, ok } from "../runtime/findings.ts";

/** Long enough to be read in a process of its own, as PDFs and workbooks are. */
const SAMPLE = "A line of a sample log.\n".repeat(10_000);

export async function checkFiles(config: Config, signal: AbortSignal): Promise<Finding[]> {
  const { model, limits, retention } = config;
  if (!model) return [];
  const reading = await readDocument(
    { name: "a.log", bytes: Buffer.from(SAMPLE) },
    { language: "en", signal },
  );
  if (reading.kind !== "read")
    return [error("A sample file could not be read.", "Give Deskhand more memory, or install it again.")];
  const kept = retention
    ? "until retention removes it"
    : "for as long as the database, since retention is off";
  const pictures = seesPictures(config)
    ? "Pictures go to the model unmasked, unless model.vision is false."
    : "Pictures are not read.";
  return [
    ok(`Files of up to ${sizeText(limits.fileSize)} are read, and their text is kept ${kept}. ${pictures}`),
  ];
}
