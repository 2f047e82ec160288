import { messageOf } from "../runtime/errors.ts";
import { partsOf } from "../runtime/findings.ts";
import type { Health } from "../runtime/health.ts";
import type { SourceStatus } from "../runtime/source-status.ts";
import type { ToolSource } from "./source.ts";

const KEYS = { mcp: "mcpServers", api: "apis" };

/** As of its last attempt to connect. One that has made none yet counts as down. */
export function statusOf(source: ToolSource): SourceStatus {
  const { name, kind = "plugin" } = source;
  const { ready, detail = `The server "${name}" does not answer.` } = healthOf(source);
  const listed = source.tools() !== null;
  const lacksAccount = source.viewFor ? ready : source.signInNeeded?.();
  const state = lacksAccount ? "sign_in" : ready ? "ready" : "down";
  return {
    ...({ name, kind, state, signIn: source.signIn?.mode ?? null, listed } as const),
    ...(state === "down" ? faultIn(detail, source) : { cause: null, remedy: null, output: null }),
    unusable: [...(source.unusable?.() ?? [])],
  };
}

function healthOf(source: ToolSource): Health {
  try {
    return source.health();
  } catch (error) {
    return { ready: false, detail: messageOf(error) };
  }
}

function faultIn(
  detail: string,
  { name, kind }: ToolSource,
): Pick<SourceStatus, "cause" | "remedy" | "output"> {
  const entry = kind ? `${KEYS[kind]}.${name}` : "its plugin's options";
  const [fault = "", ...lastWords] = detail.split(" Its last output: ");
  const [cause, remedy] = partsOf(
    fault.replace(" If this lasts, see its own log.", ""),
    `Correct ${entry} in deskhand.yaml, or the server itself.`,
  );
  return { cause, remedy, output: lastWords.join(" ") || null };
}
