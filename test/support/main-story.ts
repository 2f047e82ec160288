import { DateTime } from "luxon";
import { expect } from "vitest";
import { run } from "./binary.ts";
import { createDesk } from "./desk.ts";
import { type ChatRequest, calls, says } from "./model-stand-in.ts";

/** A desk that has imported a small export, dated this week. */
export async function deskWithTickets() {
  const monday = DateTime.utc().startOf("week").toFormat("yyyy-MM-dd HH:mm");
  const csv = `Issue key,Summary,Issue Type,Status,Priority,Assignee,Created,Resolved
OPS-1,Upgrade the database,Change,Done,Medium,,${monday},${monday}
T20250615001,Payment callbacks time out,Incident,Open,Highest,,${monday},`;
  const desk = await createDesk({ files: { "export.csv": csv } });
  expect(await run(desk, ["tickets", "import", "export.csv"])).toMatchObject({ code: 0 });
  return desk;
}

/** Answers by what it is sent, so it does not mind being asked again after a crash. */
export function assigningModel({ messages, tools = [] }: ChatRequest) {
  if (tools.length === 0) return says("{}");
  if (!tools.some((tool) => tool.function.name === "assign_ticket"))
    return calls("use_skill", { name: "assign" });
  const assigned = messages.at(-2).tool_calls?.[0].function.name === "assign_ticket";
  return assigned
    ? says("It is yours.")
    : calls("assign_ticket", { ticketNo: "T20250615001", assignee: "me" });
}
