import type { Model } from "../../model/model.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Desk } from "./desk.ts";
import { exportTickets } from "./export.ts";
import { queryClosedTickets, queryTicketStatus, searchTicketsTool } from "./read-tools.ts";
import { findRelatedTickets } from "./related.ts";
import { sendReportTool } from "./report/send.ts";
import { weeklyReportTool } from "./report/tool.ts";
import { createTicket } from "./writes/create.ts";
import { changeTools } from "./writes/tools.ts";

/** The model, if there is one, words the weekly report. */
export function ticketTools(desk: Desk, model: () => Model | null): Tool[] {
  return [
    queryTicketStatus(desk),
    searchTicketsTool(desk),
    findRelatedTickets(desk),
    queryClosedTickets(desk),
    exportTickets(desk),
    createTicket(desk),
    ...changeTools(desk),
    weeklyReportTool(desk, model),
    sendReportTool(desk.staff),
  ];
}
