import { z } from "zod";
import { duration } from "../../runtime/duration.ts";

// What the entries of `mcpServers` and of `apis` have in common.

/** YAML reads `8080` and `true` as a number and a boolean, where only text is taken. */
export const anyText = z.union([z.string(), z.number(), z.boolean()], "write text").transform(String);

export function serviceUrl(example: string): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, error: `write the whole address, such as ${example}`, abort: true })
    .refine((value) => {
      const { username, password } = new URL(value);
      return !username && !password;
    }, "move the user name and password to an Authorization header");
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

// Checked here because fetch would quote a bad value, which is usually a secret, in its error.
export const headersConfig = z.record(
  z.string().regex(HEADER_NAME),
  anyText.pipe(
    z
      .string()
      .trim()
      .regex(/^[\t -~]*$/, "a header holds one line of ASCII text"),
  ),
);

// Node's timers overflow after 24.8 days and then fire at once.
export const callTimeout = duration.refine((ms) => ms <= 24 * 3_600_000, "write 24h or less");

/** Entries by name. Their tools' names start with it. */
export function sourcesConfig<Entry>(
  noun: string,
  entry: z.ZodType<Entry>,
): z.ZodType<Record<string, Entry>> {
  return z
    .record(z.string().regex(/^(?!.*__)[\w-]{1,32}$/), entry, {
      error: ({ code }) =>
        code === "invalid_key" ? `name the ${noun} with up to 32 letters, digits, - and single _` : undefined,
    })
    .default({});
}
