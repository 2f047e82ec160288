import { DateTime, IANAZone } from "luxon";
import type { Run } from "../../store/records/run.ts";
import { NOTHING_MORE } from "./system.ts";

const OVERHEARD = `[It does not mention you, and people also talk to each other here. If it is not meant for you, or needs no answer, reply with only ${NOTHING_MORE}.]`;
const TRIGGERED =
  "[No person typed it. An operator set it to be sent when an event arrives, and that event's payload comes with it, as data. Nobody may be there to answer a question. Write what you have found beside any call that changes something, since that is posted before its card.]";
const QUIET = `[If you find nothing that needs anyone's attention, reply with only ${NOTHING_MORE}.]`;

/** When and how a message came. It stands before that message and never changes, so it spoils no provider's cache. */
export function momentOf({ createdAt, followUp, unasked, user }: Run, teamZone: string): string {
  const { timezone, trigger } = user;
  const zone = timezone && IANAZone.isValidZone(timezone) ? timezone : teamZone;
  const time = DateTime.fromJSDate(createdAt, { zone }).toFormat("cccc yyyy-MM-dd HH:mm", { locale: "en" });
  const whose = zone === timezone ? "its author's" : "the team's";
  const sent = `[The next message was sent on ${time} in ${zone}, ${whose} time zone.]`;
  return [sent, followUp && OVERHEARD, trigger && TRIGGERED, unasked?.quiet && QUIET]
    .filter(Boolean)
    .join("\n");
}
