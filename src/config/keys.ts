import { z } from "zod";
import { policyKeys } from "../gate/policy/config.ts";
import { clientsConfig, mcpConfig } from "../http/clients.ts";
import { scheduleConfig, timezoneConfig } from "../intake/schedule.ts";
import { embeddingsConfig, modelOptionsConfig } from "../model/config.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { duration } from "../runtime/duration.ts";
import { limitsConfig } from "../runtime/limits.ts";
import { LANGUAGES } from "../text/language.ts";
import { maskingConfig } from "../text/masking.ts";
import { triggersConfig } from "../triggers/config.ts";
import { pluginsConfig } from "./plugins.ts";

const paths = z.array(z.string().min(1), "write a list of paths, such as [./skills]");

const yesOrNo = z.union([z.boolean(), z.stringbool()], "use true or false");

const WRITE_ORIGIN = "write an address with no path, such as https://deskhand.example.com";
const origin = z
  .url({ protocol: /^https?$/, error: WRITE_ORIGIN, abort: true })
  .refine((text) => new URL(text).href === `${new URL(text).origin}/`, WRITE_ORIGIN)
  .transform((text) => new URL(text).origin);

const ownKeys = z.strictObject(
  {
    language: z.string().toLowerCase().pipe(z.enum(LANGUAGES, "use en or zh")).default("en"),
    timezone: timezoneConfig.optional(),
    demo: yesOrNo.default(false),
    model: modelOptionsConfig.prefault({}),
    embeddings: embeddingsConfig.optional(),
    skills: paths.optional(),
    tools: paths.default([]),
    plugins: pluginsConfig,
    ...policyKeys,
    schedules: z.array(scheduleConfig, "write a list of schedules").default([]),
    triggers: triggersConfig,
    clients: clientsConfig.prefault({}),
    mcp: mcpConfig.prefault({}),
    masking: maskingConfig.prefault({}),
    retention: duration
      .refine(
        (ms) => ms >= 2 * 86_400_000,
        "keep at least 2d, since a redelivered message is known by its stored run",
      )
      .optional(),
    limits: limitsConfig.prefault({}),
    publicUrl: origin.optional(),
    telemetry: z.strictObject({ content: yesOrNo.default(false) }).prefault({}),
  },
  {
    error: ({ code }) =>
      code === "invalid_type" ? "write keys and values, such as language: en" : undefined,
  },
);

const shippedKeys = SHIPPED.flatMap(({ plugin, key }) => (key ? [[key.name, plugin.options]] : []));

export const configFile = ownKeys
  .extend(Object.fromEntries(shippedKeys) as Record<never, never>)
  .superRefine((file, context) => {
    const namesUnder = (key: string): string[] => Object.keys(Reflect.get(file, key) ?? {});
    for (const { name: key, sharesNamesWith: other } of SHIPPED.flatMap((each) => each.key ?? [])) {
      for (const name of other ? namesUnder(key).filter((each) => namesUnder(other).includes(each)) : []) {
        const message = `${other} has this name too, and both would name their tools ${name}__…; rename one`;
        context.addIssue({ code: "custom", path: [key, name], message });
      }
    }
  });

/** Without the shipped plugins' keys, which only they read. */
export type ConfigFile = z.output<typeof ownKeys>;
