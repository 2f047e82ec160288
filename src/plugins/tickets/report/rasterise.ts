import { ownProcess, type Program } from "../../../runtime/own-process.ts";

const TIMEOUT_MS = 60_000;

/** An SVG as a PNG. A process of its own draws it, since the rasteriser never gives its memory back. */
export const rasterise: Program = ownProcess(
  "plugins/tickets/report/rasterise-main.js",
  // Optimising WebAssembly costs more than one picture gains from it.
  ["--liftoff-only"],
  TIMEOUT_MS,
);
