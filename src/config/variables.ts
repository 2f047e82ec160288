import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { z } from "zod";
import { MAKE_A_KEY, SHORTEST_KEY } from "../connections/keyring.ts";
import { OPENAI_URL } from "../model/config.ts";
import { AppError } from "../runtime/errors.ts";
import { webAddress } from "../runtime/web-address.ts";
import { SECRET_NAME } from "../text/blank.ts";
import { proxiesIn } from "./proxies.ts";

export type Environment = Record<string, string | undefined>;

/** What the environment's variables say. */
export interface Settings {
  databaseUrl: string | undefined;
  dataDir: string;
  host: string;
  port: number;
  logLevel: string | undefined;
  /** The first encrypts stored credentials, and any of them decrypts. */
  secretKeys: string[];
  /** Where spans go, if anywhere. The exporter reads the standard OTEL_ variables itself. */
  collector: string | undefined;
  model: { name: string; baseUrl?: string; apiKey?: string } | null;
  /** Where a fallback and embeddings are, unless they name a place of their own. */
  openai: { baseUrl: string; apiKey: string | undefined };
  /** Settings that are incomplete. They stop only a command that needs them. */
  incomplete: string[];
}

const PORT_REMEDY = "use a number from 0 to 65535";
const optional = z.string().optional();

export const ownVariables = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "write it as postgres://user:password@host/database")
    .optional(),
  DESKHAND_DATA_DIR: z.string().default(".deskhand"),
  DESKHAND_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).optional(),
  DESKHAND_SECRET_KEY: z
    .string()
    .transform(keysIn)
    .refine(
      (keys) => keys.every((key) => key.length >= SHORTEST_KEY),
      `give each key at least ${SHORTEST_KEY} characters, such as ${MAKE_A_KEY}`,
    )
    .default([]),
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce
    .number(PORT_REMEDY)
    .int(PORT_REMEDY)
    .min(0, PORT_REMEDY)
    .max(65_535, PORT_REMEDY)
    .default(3000),
  OPENAI_BASE_URL: webAddress.optional(),
  OPENAI_API_KEY: optional,
  OPENAI_MODEL: optional,
  OTEL_EXPORTER_OTLP_ENDPOINT: optional,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: optional,
});

/** What each schema makes of the environment. @throws with every problem at once, and no value. */
export function readVariables(schemas: readonly (z.ZodType | undefined)[], env: Environment): unknown[] {
  // An empty value, as in a template's `NAME=`, means unset.
  const given = Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
  const results = schemas.map((schema) =>
    schema?.safeParse(given, {
      error: ({ input }) => (input === undefined ? "set it, or add it to .env" : undefined),
    }),
  );
  const issues = results.flatMap((result) => result?.error?.issues ?? []);
  const lines = new Set(issues.map(({ path, message }) => `${path.join(".")}: ${message}.`));
  if (lines.size > 0) throw new AppError("config_invalid", [...lines].join("\n"));
  return results.map((result) => result?.data ?? {});
}

export function settingsFrom(set: z.output<typeof ownVariables>, cwd: string): Settings {
  return {
    databaseUrl: set.DATABASE_URL,
    dataDir: resolve(cwd, set.DESKHAND_DATA_DIR),
    host: set.HOST,
    port: set.PORT,
    collector: set.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? set.OTEL_EXPORTER_OTLP_ENDPOINT,
    logLevel: set.DESKHAND_LOG_LEVEL,
    secretKeys: set.DESKHAND_SECRET_KEY,
    model: set.OPENAI_MODEL
      ? { name: set.OPENAI_MODEL, baseUrl: set.OPENAI_BASE_URL, apiKey: set.OPENAI_API_KEY }
      : null,
    openai: { baseUrl: set.OPENAI_BASE_URL ?? OPENAI_URL, apiKey: set.OPENAI_API_KEY },
    incomplete:
      set.OPENAI_BASE_URL && !set.OPENAI_MODEL
        ? ["OPENAI_BASE_URL is set. Name its model in OPENAI_MODEL too."]
        : [],
  };
}

/** Users' tools read variables too, so every one that is named like a secret counts as one. */
export function secretsIn(env: Environment): string[] {
  const named = Object.entries(env).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? value.trim() : [],
  );
  named.push(...keysIn(env.DESKHAND_SECRET_KEY ?? ""));
  const { https, http } = proxiesIn(env).proxies;
  const passwords = [env.DATABASE_URL, https, http].flatMap((url) => URL.parse(url ?? "")?.password || []);
  // A password such as "postgres" or "deskhand" is also a word, so it is hidden only inside its URL.
  return [...named, ...passwords.map((password) => `:${password}@`)];
}

function keysIn(list: string): string[] {
  return list.split(",").flatMap((key) => key.trim() || []);
}

/** Node's parser lets a line with no `=` swallow the next variable, so such a line is pointed out. */
export function parseDotEnv(text: string): { variables: Environment; strayLine: number | undefined } {
  const variables = parseEnv(text) as Environment;
  const continued = Object.values(variables).flatMap((value) => value?.split("\n").slice(1) ?? []);
  const stray = text.split(/\r?\n/).findIndex((line) => {
    const fits = /^\s*(#|$|(export\s+)?[\w.-]+\s*=)/.test(line);
    return !fits && !continued.includes(line.replace(/["'`]\s*$/, ""));
  });
  return { variables, strayLine: stray < 0 ? undefined : stray + 1 };
}
