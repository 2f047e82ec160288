import { z } from "zod";
import { duration } from "../../core/duration.ts";

// YAML reads `8080` and `true` as a number and a boolean, where a process takes only text.
const text = z.union([z.string(), z.number(), z.boolean()], "write text").transform(String);
const toolNames = z.array(z.string().min(1), "write a list of tool names, such as [get_order]");

const url = z
  .url({ protocol: /^https?$/, error: "write the whole address, such as https://host/mcp", abort: true })
  .refine((value) => {
    const { username, password } = new URL(value);
    return !username && !password;
  }, "move the user name and password to an Authorization header");

// Checked here because fetch would quote a bad value, which is usually a secret, in its error.
const headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
  text.pipe(
    z
      .string()
      .trim()
      .regex(/^[\t -~]*$/, "a header holds one line of ASCII text"),
  ),
);

const entry = z.strictObject({
  type: z.enum(["stdio", "http", "streamable-http", "streamableHttp", "sse"]).optional(),
  command: z.string().trim().min(1, "name the program to run").optional(),
  args: z.array(text, "write a list, such as [server.js, --verbose]").optional(),
  env: z.record(z.string(), text).optional(),
  cwd: z.string().min(1).optional(),
  url: url.optional(),
  headers: headers.optional(),
  readOnly: toolNames.default([]),
  idempotent: toolNames.default([]),
  trustAnnotations: z.boolean().default(false),
  // Node's timers overflow after 24.8 days and then fire at once.
  timeout: duration.refine((ms) => ms <= 24 * 3_600_000, "write 24h or less").optional(),
});

/** One entry of `mcpServers`. */
export const mcpServerConfig = entry
  .superRefine((server, context) => {
    const refuse = (message: string, ...path: string[]): void =>
      context.addIssue({ code: "custom", message, path });
    const local = server.command !== undefined;
    if (local === (server.url !== undefined)) {
      refuse("give either command, for a program to start, or url, for a running server");
      return;
    }
    const [mine, other] = local ? ["command", "url"] : ["url", "command"];
    for (const key of local ? (["headers"] as const) : (["args", "env", "cwd"] as const)) {
      if (server[key] !== undefined) refuse(`goes with ${other}, not with ${mine}; remove it`, key);
    }
    if (server.type && local !== (server.type === "stdio")) {
      refuse(`${server.type} goes with ${other}, not with ${mine}; remove it`, "type");
    }
  })
  .transform(({ type, command = "", args = [], env = {}, cwd, url, headers = {}, ...rules }) =>
    url === undefined
      ? { type: "stdio" as const, command, args, env, cwd, ...rules }
      : { type: type === "sse" ? ("sse" as const) : ("http" as const), url, headers, ...rules },
  );

export type McpServerConfig = z.output<typeof mcpServerConfig>;
export type LocalServerConfig = Extract<McpServerConfig, { type: "stdio" }>;
export type RemoteServerConfig = Exclude<McpServerConfig, { type: "stdio" }>;
