import { DateTime, IANAZone } from "luxon";
import type { ModelMessage } from "../../model/model.ts";
import type { Run } from "../../store/records/run.ts";
import { NOTHING_MORE } from "./system.ts";

const OVERHEARD = `[The next message does not mention you, and people also talk to each other here. If it is not meant for you, or needs no answer, reply with only ${NOTHING_MORE}.]`;

/**
 * Adds what holds for the newest message alone, just before that message. Any earlier, and each new minute would cost
 * a provider its cache of the whole conversation.
 */
export function withMoment(messages: readonly ModelMessage[], run: Run, teamZone: string): ModelMessage[] {
  const note = [sentAt(run, teamZone), run.followUp && OVERHEARD].filter(Boolean).join("\n");
  const newest = messages.findLastIndex(({ role }) => role === "user");
  if (messages[newest - 1]?.role === "system")
    return messages.toSpliced(newest, 0, { role: "system", content: note });
  return messages.map((message, at) =>
    at === newest ? { ...message, content: `${note}\n${message.content}` } : message,
  );
}

function sentAt({ createdAt, user: { timezone } }: Run, teamZone: string): string {
  const zone = timezone && IANAZone.isValidZone(timezone) ? timezone : teamZone;
  const time = DateTime.fromJSDate(createdAt, { zone }).toFormat("cccc yyyy-MM-dd HH:mm", { locale: "en" });
  return `[The next message was sent on ${time} in ${zone}, ${zone === timezone ? "its author's" : "the team's"} time zone.]`;
}
