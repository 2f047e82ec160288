import { z } from "zod";
import type { Model } from "../../../model/model.ts";
import { plain } from "../../../text/markdown.ts";
import { defineTool } from "../../../tools/define-tool.ts";
import type { Tool } from "../../../tools/tool.ts";
import { text } from "../arguments.ts";
import type { Desk } from "../desk.ts";
import { answer } from "./answer.ts";
import { trendChart } from "./chart.ts";
import { REPORT_TOOL } from "./made.ts";

const optional = (description: string, max = 200): z.ZodOptional<z.ZodString> =>
  text(max).optional().describe(description);

const ticketList = z.array(text(200).min(1)).max(8).optional();

const input = z.object({
  week: optional(
    'The period in words: "last week", "November", "the last two weeks", "Q3", "last sprint", or any day in a week as YYYY-MM-DD. ' +
      "If left out, it is the period that the user's message names, or else this week.",
    500,
  ),
  from: optional("In place of `week`: the first day, as YYYY-MM-DD."),
  to: optional("The last day, included. Today if left out."),
  sprint: optional("In place of `week`: a sprint's name."),
  assignee: optional('A name, "me" for the person asking, or "everyone".'),
  role: optional("A team by its role, for its members' tickets."),
  project: optional("A project's name or key."),
  label: optional("A label."),
  revise: z
    .boolean()
    .optional()
    .describe("true keeps whatever you leave out as it was in the report just made."),
  length: z.enum(["shorter", "longer"]).optional(),
  include: ticketList.describe("Tickets to add a line for, each by its number or by words of its title."),
  exclude: ticketList.describe("Tickets whose lines to leave out."),
});

export function weeklyReportTool(desk: Desk, modelNow: () => Model | null): Tool {
  return defineTool({
    name: REPORT_TOOL,
    description:
      "Write a report from the team's tickets, for any period and any person, role, project or label: what was done, " +
      "the risks, and what is next. It also changes the report just made. The finished report goes straight to the user.",
    input,
    effect: "read",
    final: true,
    run(args, context) {
      const { signal } = context;
      const model = modelNow();
      // Models fill in an argument that they do not need with nothing.
      const given = Object.fromEntries(Object.entries(args).filter(([, value]) => `${value}` !== ""));
      return answer(desk, given, context, model ? { model, log: desk.log, signal } : undefined);
    },
    present: ({ markdown, remarks, unchanged }) =>
      unchanged ? "" : [markdown, ...remarks.map(plain)].join("\n\n"),
    picture: ({ figures, recipe, unchanged }, { signal }) =>
      unchanged ? undefined : trendChart(figures.trend, recipe.language, signal),
    rest: ({ rest }) => rest,
  });
}
