import type { Preview } from "../../channel-api/channel.ts";
import type { Call } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import type { Redact } from "../../text/secrets.ts";
import type { Progress, Tool } from "../../tools/tool.ts";

const MESSAGE_CHARS = 100;
/** More than is shown, so that the cut leaves no half of a secret readable. */
const MASKED_CHARS = 2_000;

/** Shows a call as running, with what it reports of its progress, until `end`. */
export function showActivity(
  preview: Preview | undefined,
  { id }: Call,
  { name: title }: Tool,
  conceal: Redact,
): { progress(progress: Progress): void; end(succeeded: boolean): void } {
  let running = true;
  preview?.activity({ id, title, state: "running" });
  return {
    progress(progress) {
      if (running) preview?.activity({ id, title, state: "running", progress: lineOf(progress, conceal) });
    },
    end(succeeded) {
      running = false;
      preview?.activity({ id, title, state: succeeded ? "done" : "failed" });
    },
  };
}

/** Never throws, since a write in plain JavaScript may give anything. */
function lineOf(progress: Progress | undefined, conceal: Redact): string {
  const { message, done, total } = progress ?? {};
  const words = typeof message === "string" ? conceal(message.slice(0, MASKED_CHARS)) : "";
  const said = clip(words.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim(), MESSAGE_CHARS);
  if (typeof done !== "number" || !Number.isFinite(done) || done < 0) return said;
  if (typeof total !== "number" || !(total > 0)) return said || conceal(`${Math.floor(done)}`);
  return `${said} ${Math.min(100, Math.floor((100 * done) / total))}%`.trim();
}
