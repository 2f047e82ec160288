import { createHash, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { User } from "../channel-api/user.ts";

const TOKEN = "write a token of ASCII characters with no spaces, such as the output of openssl rand -hex 32";
const ORIGIN = "write a scheme and a host with no path, such as https://bot.example.com";
const ROOM = "name a conversation by its id, such as slack:C0123ABCD";

const client = z.strictObject(
  {
    token: z
      .string(TOKEN)
      .trim()
      .regex(/^[!-~]+$/, TOKEN),
  },
  { error: ({ code }) => (code === "invalid_type" ? "write it as { token: … }" : undefined) },
);

export const clientsConfig = z
  .record(z.string().regex(/^[\p{L}\p{N}._@-]{1,64}$/u), client, {
    error: ({ code }) =>
      code === "invalid_key" ? "name the client with up to 64 letters, digits, ., _, @ and -" : undefined,
  })
  .superRefine((clients, context) => {
    const owners = new Map<string, string>();
    for (const [name, { token }] of Object.entries(clients)) {
      const owner = owners.get(token);
      if (owner === undefined) owners.set(token, name);
      else {
        const message = `${owner} has the same token; give each client its own`;
        context.addIssue({ code: "custom", path: [name, "token"], message });
      }
    }
  })
  .default({});

export type Clients = z.output<typeof clientsConfig>;

const origin = z
  .url({ protocol: /^https?$/, error: ORIGIN, abort: true })
  .transform((text) => new URL(text))
  .refine((url) => url.href === `${url.origin}/` && !url.host.includes("*"), ORIGIN)
  .transform((url) => url.origin);

export const mcpConfig = z
  .strictObject({
    approvalsIn: z.string(ROOM).trim().optional(),
    origins: z.array(origin, "write a list, such as [https://bot.example.com]").default([]),
  })
  .prefault({});

export function clientNamed(name: string): User {
  return { id: `client:${name}`, name };
}

/** Whose bearer token this is. The time taken says nothing about any token. */
export function clientOf(authorization: string | undefined, clients: Clients): User | null {
  const given = bearerIn(authorization);
  if (!given) return null;
  const [match] = Object.entries(clients).filter(([, { token }]) => isSameSecret(given, token));
  return match ? clientNamed(match[0]) : null;
}

export function bearerIn(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(authorization ?? "")?.[1];
}

export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(digestOf(given), digestOf(secret));
}

function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}
