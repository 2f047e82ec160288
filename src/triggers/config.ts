import { z } from "zod";
import type { User } from "../channel-api/user.ts";
import { expressionsOver } from "../expressions/expression.ts";
import { channelOf } from "../gate/people.ts";
import type { Policy } from "../gate/policy/config.ts";
import { scheduleConfig, userOf } from "../intake/schedule.ts";
import { duration } from "../runtime/duration.ts";

const overEvent = expressionsOver({ body: "dyn", headers: "map<string, string>" });

const TOKEN = "write a token of ASCII characters with no spaces, such as the output of openssl rand -hex 32";
const SOURCE = "name a channel by its platform and id, or a tracker as tracker:NAME";
const ONE_SOURCE = "give a token, for POST /hooks/NAME, or else say under `on` what it watches";

const { run, to, as } = scheduleConfig.shape;

const trigger = z
  .strictObject({
    token: z
      .string(TOKEN)
      .trim()
      .regex(/^[!-~]+$/, TOKEN)
      .refine((token) => !/^\$[A-Z_][A-Z\d_]*$/.test(token), "put the variable's name in braces, after the $")
      .optional(),
    on: z
      .string(SOURCE)
      .regex(/^[\w-]+:\S+$/, SOURCE)
      .optional(),
    when: overEvent.schema("bool").optional(),
    key: overEvent.schema().optional(),
    window: duration.prefault("1h"),
    perHour: z.int().positive().default(30),
    run,
    input: z.record(z.string(), overEvent.schema()).default({}),
    show: z.record(z.string(), overEvent.schema()).optional(),
    to: to.optional(),
    as,
    quiet: z.union([z.boolean(), z.stringbool()], "use true or false").default(false),
  })
  .refine(({ token, on }) => !token !== !on, ONE_SOURCE)
  .refine(({ token, to }) => !token || to, { path: ["to"], error: "name the conversation to post in" });

export const triggersConfig = z
  .record(z.string().regex(/^[\w-]{1,64}$/), trigger, {
    error: ({ code }) =>
      code === "invalid_key"
        ? "name the trigger with up to 64 letters, digits, _ and -"
        : "write each trigger under its name",
  })
  .default({});

export type Triggers = z.output<typeof triggersConfig>;

export type Trigger = Triggers[string] & { name: string };

export function eachTrigger(triggers: Triggers): Trigger[] {
  return Object.entries(triggers).map(([name, settings]) => ({ ...settings, name }));
}

export function askerOf(trigger: Trigger, { people }: Pick<Policy, "people">): User {
  return {
    ...userOf(trigger, channelOf(roomOf(trigger)), people),
    trigger: trigger.name,
  };
}

/** Without a `to`, it answers where the post that it watches was made. */
export function roomOf({ to, on = "" }: Trigger): string {
  return to ?? on;
}
