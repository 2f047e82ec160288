import { hiding, secretsOfAddress } from "../../tools/remote/secrets.ts";
import type { McpServerConfig } from "./config.ts";
import type { Fault } from "./fault.ts";

const MAX_FAULT_CHARACTERS = 500;
const SECRET_FLAG = /^-.*(key|token|secret|pass|auth|header)/i;

/** Takes whatever may be a secret of this entry out of a server's words, since servers echo their settings. */
export function hideSecrets(text: string, config: McpServerConfig, tokens: readonly string[] = []): string {
  return hiding([...candidates(config), ...tokens])(text);
}

export function describeFault(
  server: string,
  fault: Fault,
  config: McpServerConfig,
  tokens?: readonly string[],
): string {
  const cause = hideSecrets(fault.message, config, tokens).slice(0, MAX_FAULT_CHARACTERS).replace(/\.$/, "");
  return `The MCP server "${server}" ${cause}.`;
}

function candidates(config: McpServerConfig): string[] {
  if (config.type === "stdio") {
    const flagged = config.args.flatMap((arg, index) => {
      if (!SECRET_FLAG.test(arg)) return [];
      return arg.includes("=") ? arg.slice(arg.indexOf("=") + 1) : (config.args[index + 1] ?? []);
    });
    return [...Object.values(config.env), ...flagged];
  }
  return [
    ...Object.values(config.headers),
    ...secretsOfAddress(config.url),
    config.oauth?.clientSecret ?? "",
  ];
}
