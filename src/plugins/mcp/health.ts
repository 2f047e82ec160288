import type { SourceHealth } from "../../tools/source.ts";
import type { Fault } from "./fault.ts";

export function correctEntry(server: string): string {
  return `Correct mcpServers.${server} in deskhand.yaml, or the server itself.`;
}

/** `cause` and `output` must hold no secret. */
export function notReady(server: string, { facts }: Fault, cause: string, output?: string): SourceHealth {
  return {
    ready: false,
    detail: [cause, facts.remedy, output && `Its last output: ${output}`].filter(Boolean).join(" "),
    cause,
    remedy: facts.remedy ?? correctEntry(server),
    output: output || undefined,
    refused: facts.status === 401 || facts.status === 403,
  };
}
