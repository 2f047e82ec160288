import { z } from "zod";
import { callTimeout, headersConfig, serviceUrl, anyText as text } from "../../tools/remote/config.ts";
import type { SignInMode } from "../../tools/sign-in.ts";
import { translateEntry } from "./pasted.ts";

const toolNames = z.array(z.string().min(1), "write a list of tool names, such as [get_order]");

const url = serviceUrl("https://host/mcp");

const NEEDS_SECRET =
  "give the client's secret, or add signIn: each to the server if people sign in through a browser";
const oauth = z.strictObject({
  clientId: text.pipe(z.string().trim().min(1, "give the client's id")).optional(),
  clientSecret: z.string(NEEDS_SECRET).trim().min(1, NEEDS_SECRET).optional(),
  privateKey: z
    .string()
    .trim()
    .startsWith("-----BEGIN PRIVATE KEY-----", "give a PKCS #8 key in PEM")
    .optional(),
  algorithm: z
    .string()
    .regex(/^[REP]S(256|384|512)$/, "name the key's algorithm, such as RS256 or ES256")
    .optional(),
  clientMetadataUrl: url.regex(/^https:\/\/[^/]+\/./, "write an https address with a path").optional(),
  scope: z
    .union([z.string(), z.array(z.string()).transform((scopes) => scopes.join(" "))], "write text or a list")
    .optional(),
  tokenUrl: url.optional(),
});

const entry = z.strictObject({
  type: z
    .string()
    .transform((type) =>
      type
        .toLowerCase()
        .replace(/^streamable[-_]?/, "")
        .replace(/^local$/, "stdio"),
    )
    .pipe(z.enum(["stdio", "http", "sse"], "use stdio, http or sse"))
    .optional(),
  command: z.string().trim().min(1, "name the program to run").optional(),
  args: z.array(text, "write a list, such as [server.js, --verbose]").optional(),
  env: z
    .record(
      z.string(),
      text.nullable().transform((value) => value ?? ""),
    )
    .optional(),
  envFile: z.string().min(1).optional(),
  cwd: z.string().min(1).optional(),
  url: url.optional(),
  headers: headersConfig.optional(),
  oauth: oauth.optional(),
  signIn: z.enum(["each", "shared"], "use each, for each person's own account, or shared").optional(),
  resources: z
    .union(
      [z.array(z.string().min(1)), z.boolean().transform((all) => (all ? undefined : []))],
      'write false, or a list of URI patterns such as ["file:///docs/*"]',
    )
    .optional(),
  prompts: z.boolean("use true or false").default(true),
  elicitation: z.boolean("use true or false").default(true),
  disabledTools: toolNames.default([]),
  readOnly: toolNames.default([]),
  idempotent: toolNames.default([]),
  trustAnnotations: z.boolean().default(false),
  trustErrors: z.boolean("use true or false").default(true),
  timeout: callTimeout.optional(),
  concurrency: z.int("use a whole number, 1 or more").positive("use a whole number, 1 or more").default(50),
  /** Set by `translateEntry`, for the log. */
  warnings: z.array(z.string()),
});

/** One entry of `mcpServers`. */
export const mcpServerConfig = z
  .preprocess(translateEntry, entry)
  .superRefine((server, context) => {
    const refuse = (message: string, ...path: string[]): void =>
      context.addIssue({ code: "custom", message, path });
    const local = server.command !== undefined;
    if (local === (server.url !== undefined)) {
      refuse("give either command, for a program to start, or url, for a running server");
      return;
    }
    const [mine, other] = local ? ["command", "url"] : ["url", "command"];
    const hasToken = Object.keys(server.headers ?? {}).some((name) => /^authorization$/i.test(name));
    for (const key of (["oauth", "signIn"] as const).filter((key) => server[key])) {
      if (local) refuse("goes with url, not with command; remove it", key);
      else if (hasToken) refuse(`give either ${key} or an Authorization header`, key);
    }
    const misfit = server.oauth && !local && misfitIn(server.oauth, server.signIn !== undefined);
    if (misfit) refuse(misfit.why, "oauth", misfit.key);
    if (server.type && local !== (server.type === "stdio")) {
      refuse(`${server.type} goes with ${other}, not with ${mine}; remove it`, "type");
    }
  })
  .transform(
    ({
      type,
      command = "",
      args = [],
      env = {},
      envFile,
      cwd,
      url,
      headers = {},
      oauth,
      signIn,
      ...rules
    }) =>
      url === undefined
        ? { type: "stdio" as const, command, args, env, envFile, cwd, ...rules }
        : {
            type: type === "sse" ? ("sse" as const) : ("http" as const),
            url,
            headers,
            oauth,
            signIn,
            ...rules,
          },
  );

function misfitIn(given: OAuthConfig, signIn: boolean): { key: keyof OAuthConfig; why: string } | undefined {
  const { clientId, clientSecret, privateKey, tokenUrl, clientMetadataUrl } = given;
  if (clientSecret && privateKey) return { key: "privateKey", why: "give either clientSecret or privateKey" };
  if (signIn && tokenUrl) return { key: "tokenUrl", why: "is discovered when people sign in; remove it" };
  if (!signIn && clientMetadataUrl) return { key: "clientMetadataUrl", why: "goes with signIn; add that" };
  if (!signIn && !clientSecret && !privateKey) return { key: "clientSecret", why: NEEDS_SECRET };
  return !clientId && (clientSecret || privateKey)
    ? { key: "clientId", why: "give the client's id" }
    : undefined;
}

export function signsIn(config: McpServerConfig): config is SignInServerConfig {
  return config.type !== "stdio" && config.signIn !== undefined;
}

export type OAuthConfig = z.output<typeof oauth>;
export type McpServerConfig = z.output<typeof mcpServerConfig>;
export type LocalServerConfig = Extract<McpServerConfig, { type: "stdio" }>;
export type RemoteServerConfig = Exclude<McpServerConfig, { type: "stdio" }>;
export type SignInServerConfig = RemoteServerConfig & { signIn: SignInMode };
