import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { MEBIBYTE } from "./body.ts";

// A process runs only built code, also when this file is run from its source.
const BUILT = new URL("../../dist/", import.meta.url);
const AT_ONCE = 2;
const MAX_OUTPUT_BYTES = 64 * MEBIBYTE;

export type Program = (input: string | Uint8Array, signal: AbortSignal) => Promise<Buffer>;

/**
 * One of Deskhand's own programs, which reads standard input and answers on standard output. Each call gets a
 * process with an empty environment, and waits for its turn. One that is killed rejects with `execFile`'s error.
 */
export function ownProcess(path: string, nodeFlags: string[], timeoutMs: number): Program {
  const inTurn = pLimit(AT_ONCE);
  const command = [...nodeFlags, fileURLToPath(new URL(path, BUILT))];
  return (input, signal) =>
    inTurn(async () => {
      signal.throwIfAborted();
      const running = promisify(execFile)(process.execPath, command, {
        encoding: "buffer",
        env: {},
        maxBuffer: MAX_OUTPUT_BYTES,
        timeout: timeoutMs,
        signal,
      });
      // A process that ends early says why by itself.
      running.child.stdin?.on("error", () => {}).end(input);
      return (await running).stdout;
    });
}
