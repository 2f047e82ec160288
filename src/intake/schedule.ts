import { IANAZone } from "luxon";
import { z } from "zod";
import type { User } from "../channel-api/user.ts";
import { CRON_REMEDY, cronRemedy, isCron } from "../text/cron.ts";

export const timezoneConfig = z
  .string()
  .refine((zone) => IANAZone.isValidZone(zone), "name a time zone, such as Asia/Shanghai or UTC");

export const scheduleConfig = z.strictObject({
  cron: z
    .string(CRON_REMEDY)
    .trim()
    .refine(isCron, { error: ({ input }) => cronRemedy(String(input)) }),
  run: z.string("write a command, such as /weekly-report, or a request in words").trim().min(1),
  to: z
    .string("name a conversation, as in the docs")
    .regex(
      /^[\w-]+:\S+$/,
      "put the platform's name and a colon before the conversation's id, or write client:NAME for the console",
    ),
  as: z.string("name a person").trim().min(1),
  timezone: timezoneConfig.optional(),
  quiet: z.boolean("write true or false").optional(),
});

export type Schedule = z.output<typeof scheduleConfig>;

/** Whom it runs as: their identity on the channel that it posts to, if they have one there. */
export function userOf(
  { as }: Pick<Schedule, "as">,
  channel: string,
  people: Record<string, string[]>,
): User {
  const identities = people[as] ?? [as];
  return { id: identities.find((id) => id.startsWith(`${channel}:`)) ?? identities[0] ?? as, name: as };
}
