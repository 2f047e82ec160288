import { DateTime, IANAZone } from "luxon";
import type { Run } from "../../store/records/run.ts";
import { NOTHING_MORE } from "./system.ts";

const OVERHEARD = `[It does not mention you, and people also talk to each other here. If it is not meant for you, or needs no answer, reply with only ${NOTHING_MORE}.]`;

/** When and how a message came. It stands before that message and never changes, so it spoils no provider's cache. */
export function momentOf({ createdAt, followUp, user: { timezone } }: Run, teamZone: string): string {
  const zone = timezone && IANAZone.isValidZone(timezone) ? timezone : teamZone;
  const time = DateTime.fromJSDate(createdAt, { zone }).toFormat("cccc yyyy-MM-dd HH:mm", { locale: "en" });
  const whose = zone === timezone ? "its author's" : "the team's";
  const sent = `[The next message was sent on ${time} in ${zone}, ${whose} time zone.]`;
  return followUp ? `${sent}\n${OVERHEARD}` : sent;
}
