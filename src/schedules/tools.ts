import { z } from "zod";
import { readCode } from "../channel-api/typed-decision.ts";
import type { SharedServices } from "../engine/services.ts";
import { hasUnknownReaders } from "../gate/audience.ts";
import { channelOf } from "../gate/people.ts";
import { countUnfinished, findSchedule, whereCalled } from "../store/schedules/rows.ts";
import type { ScheduleRow } from "../store/schedules/schema.ts";
import { TERMINAL } from "../terminal/channel.ts";
import { plain } from "../text/markdown.ts";
import { defineTool } from "../tools/define-tool.ts";
import { type Tool, type ToolContext, ToolError } from "../tools/tool.ts";
import { changeInWords } from "./changes.ts";
import { briefly, nameOf, scheduleCommand, timeInWords, zonedTime } from "./describe.ts";
import {
  addSchedule,
  changeSchedule,
  entryOf,
  listSchedules,
  SCHEDULE_ACTIONS,
  type ScheduleEntry,
} from "./manage.ts";
import { destinationFor, mayReadRoom, postingFor, postingKind } from "./posting.ts";
import { commandIn, refuseUnfit, withoutAppCommand } from "./request.ts";
import { fixTiming, readTiming, refusePast, type Timing, timingFacts, timingInput } from "./timing.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

type Services = () => SharedServices;
type Kind = ScheduleRow["kind"];
type Asked = Timing & { text: string; quiet?: boolean };

const LONGEST_TEXT = 2_000;
const MOST_LISTED = 50;
const WHEN = "Give exactly one of at, delay and cron.";

const words = (description: string) => z.string().trim().min(1).max(LONGEST_TEXT).describe(description);

export function scheduleTools(services: Services): Tool[] {
  const tools = [
    defineTool({
      name: "set_reminder",
      description: `Remind the person of something later, once or repeatedly. Their words are sent back to them, and nothing is looked up or done. ${WHEN}`,
      input: z.object({
        text: words("What to remind them of, in their own words, without the time."),
        ...timingInput,
      }),
      ...making(services, "reminder"),
    }),
    defineTool({
      name: "schedule_request",
      description: `Run a command or a request later, once or repeatedly, and post its answer here. ${WHEN}`,
      input: z.object({
        text: words(
          "A command such as /weekly-report project:Support, or a whole request in words. Without the time.",
        ),
        ...timingInput,
        quiet: z.boolean().optional().describe("True if it should post only when it finds something."),
      }),
      ...making(services, "request"),
    }),
    listTool(services),
    changeTool(services),
  ];
  return tools.map((tool) => ({ ...tool, personal: true }));
}

/** All that the two writes which make one have in common. */
function making(services: Services, kind: Kind) {
  return {
    effect: "write" as const,
    idempotent: true,
    resolve(args: Asked, context: ToolContext): Asked {
      if (context.settled) return args;
      const given = kind === "request" ? withoutAppCommand(args.text) : args.text;
      // Postgres cannot store a NUL. A number to call stays whole, as in any message that a person types.
      const text = services().redact(given.replaceAll("\0", "").toWellFormed());
      return { text, ...fixTiming(args, context), ...(args.quiet && { quiet: true }) };
    },
    async preview(args: Asked, context: ToolContext): Promise<string> {
      const needs = services();
      refusePast(readTiming(args), context.language);
      if (kind === "request") await refuseUnfit(needs, args.text, context);
      await refuseOutOfReach(needs, kind, context);
      if (
        (await countUnfinished(needs.store.db, needs.people.identitiesOf(context.user.id))) >=
        needs.limits.schedules
      )
        throw atLimit(needs);
      return SCHEDULE_WORDING[context.language].card[kind](briefly(args.text));
    },
    facts: (args: Asked, context: ToolContext) => factsOf(services(), kind, args, context),
    run: (args: Asked, context: ToolContext) => make(services(), kind, args, context),
    present({ id, due, late }: Made, { language, instruction }: ToolContext): string {
      const say = SCHEDULE_WORDING[language];
      const name = nameOf({ kind, id }, language);
      const list = instruction?.(scheduleCommand()) ?? scheduleCommand();
      return late ? say.madeLate(name, plain(due)) : say.made(name, plain(due), list);
    },
  };
}

type Made = { id: string; due: string; late: boolean };

async function make(needs: SharedServices, kind: Kind, args: Asked, context: ToolContext): Promise<Made> {
  const { user, callId, idempotencyKey: key, language } = context;
  const asked = await whereCalled(needs.store.db, callId);
  const posting = await postingFor(needs, kind, context, asked);
  const timing = readTiming(args);
  const owner = { id: user.id, name: user.name, ...(user.timezone && { timezone: user.timezone }) };
  await context.beforeSend?.();
  const schedule = { key, owner, kind, text: args.text, quiet: args.quiet ?? false, posting, ...timing };
  const row = await addSchedule(needs, schedule, asked.runId);
  if (!row) throw atLimit(needs);
  return {
    id: row.id,
    due: zonedTime(row.dueAt, row.timezone, language),
    late: row.dueAt.getTime() <= Date.now(),
  };
}

function factsOf(
  needs: SharedServices,
  kind: Kind,
  args: Asked,
  context: ToolContext,
): Record<string, string> {
  const { card, posting } = SCHEDULE_WORDING[context.language];
  const places = { room: card.here, direct: posting.direct, console: posting.console };
  const command = commandIn(needs, args.text);
  return {
    ...timingFacts(readTiming(args), context),
    [card.posts]: places[postingKind(needs.people, kind, context)],
    ...(kind === "request" && {
      [card.runs]: card.runsAs(command ? card.command(command.name) : card.words),
    }),
    ...(args.quiet && { [card.quiet]: card.postsNothing }),
  };
}

/** The terminal is gone by the time, and a command can be typed in a channel that the bot is not in. */
async function refuseOutOfReach({ people }: SharedServices, kind: Kind, context: ToolContext): Promise<void> {
  const { user, room, language } = context;
  const say = SCHEDULE_WORDING[language].refused;
  if (channelOf(user.id) === TERMINAL) throw new ToolError(say.terminal, say.terminalHint);
  if (hasUnknownReaders(people, context)) throw new ToolError(say.noPlace, say.terminalHint);
  if (!room) return;
  const inRoom = postingKind(people, kind, context) === "room";
  const place = destinationFor(people, inRoom ? room.id : user.id, "");
  if (!place || (inRoom && !(await mayReadRoom(people, user, place))))
    throw new ToolError(say.noPlace, say.noPlaceHint);
}

function atLimit({ limits, words }: SharedServices): ToolError {
  const { limit, limitHint } = SCHEDULE_WORDING[words.language].refused;
  return new ToolError(limit(limits.schedules), limitHint);
}

/** Where others read, only the words of what posts there anyway. */
function textHere({ people }: SharedServices, entry: ScheduleEntry, context: ToolContext): string | null {
  const { room } = context;
  const isShown = room
    ? (room.direct && !room.unproven) || room.id === entry.room
    : !hasUnknownReaders(people, context);
  return isShown ? entry.text : null;
}

function listTool(services: Services): Tool {
  return defineTool({
    name: "list_schedules",
    description:
      "List the person's own reminders and schedules, with their ids, next times and last results.",
    input: z.object({}),
    effect: "read",
    async run(_, context) {
      const { user, language } = context;
      const { schedules, total } = await listSchedules(
        services(),
        { user, admin: false },
        { most: MOST_LISTED },
      );
      return {
        total,
        schedules: schedules.map((entry) => {
          const { id, kind, when, timezone, where, state, stopped, nextAt, last } = entry;
          const time = (moment: Date): string => timeInWords(moment, timezone, language);
          return {
            ...{ id, kind, when, timezone, where, state },
            text:
              textHere(services(), entry, context) ??
              "Not shown where others read. /schedules shows it privately.",
            stoppedBecause: stopped?.why,
            next: nextAt && time(nextAt),
            last: last && { at: time(last.at), status: last.status },
          };
        }),
      };
    },
  });
}

function changeTool(services: Services): Tool {
  return defineTool({
    name: "change_schedule",
    description: "Pause, resume or delete one of the person's own reminders or schedules.",
    input: z.object({
      id: z.string().max(20).describe("From list_schedules."),
      action: z.enum(SCHEDULE_ACTIONS),
    }),
    effect: "write",
    idempotent: true,
    resolve: ({ id, action }) => ({ id: readCode(id) ?? id, action }),
    async preview({ id, action }, context) {
      const { user, language } = context;
      const needs = services();
      const { card, command } = SCHEDULE_WORDING[language];
      const row = readCode(id) ? await findSchedule(needs.store.db, id) : undefined;
      const schedule = row && (await entryOf(needs, needs.store.db, row, user, language));
      if (!schedule?.own) throw new ToolError(command.missing(id), "Call list_schedules for the ids.");
      if (!schedule.actions.includes(action))
        throw new ToolError(changeInWords({ kind: "unchanged", schedule }, id, action, language));
      return `${card.action[action](nameOf(schedule, language, textHere(needs, schedule, context)))} · ${schedule.when}`;
    },
    async run({ id, action }, { user, language, repeat, beforeSend }) {
      await beforeSend?.();
      const changed = await changeSchedule(services(), { user, admin: false }, id, action);
      const said = changeInWords(changed, id, action, language);
      // An earlier attempt may have deleted it.
      if (changed.kind === "missing" && !repeat) throw new ToolError(said);
      return said;
    },
    present: plain,
  });
}
