import { type Request, type Response, Router } from "express";
import { z } from "zod";
import type { SharedServices } from "../../engine/services.ts";
import type { Schedule } from "../../intake/schedule.ts";
import { whenInWords } from "../../schedules/describe.ts";
import { changeSchedule, listSchedules, type ScheduleEntry } from "../../schedules/manage.ts";
import { nextTime } from "../../text/cron.ts";
import type { Language } from "../../text/language.ts";
import { listTriggers } from "../../triggers/list.ts";
import { type ApiNeeds, adminOnly, HttpError, viewerOf } from "./needs.ts";
import { languageOf, read, wordingOf } from "./request.ts";
import type {
  ConfiguredList,
  ConfiguredSchedule,
  ScheduleAction,
  ScheduleList,
  ShownSchedule,
} from "./shapes.ts";

const listing = z.object({
  view: z.enum(["mine", "all"]).default("mine"),
  limit: z.coerce.number().int().positive().max(10_000).default(50),
});
const named = z.object({ id: z.string().regex(/^\w{1,64}$/, "use the id that the list gives") });

export function scheduleRoutes({ services, schedules, triggers }: ApiNeeds): Router {
  const { conceal } = services;
  const router = Router();

  /** Asking for the state that it has already is no fault, so a request can be sent again. */
  async function change(
    request: Request,
    response: Response,
    action: ScheduleAction,
  ): Promise<ShownSchedule> {
    const { id } = read(request, "params", named);
    const language = languageOf(request);
    const outcome = await changeSchedule(services, viewerOf(response), id, action, { language });
    if (outcome.kind === "missing") throw new HttpError(404, "not_found", wordingOf(request).noSchedule);
    return shapeOf(outcome.schedule);
  }

  router.get(
    "/schedules",
    (request, response, next) => (request.query.view === "all" ? adminOnly(request, response, next) : next()),
    async (request, response) => {
      const { view, limit } = read(request, "query", listing);
      const wanted = { everyone: view === "all", most: limit, language: languageOf(request) };
      const found = await listSchedules(services, viewerOf(response), wanted);
      response.json({ schedules: found.schedules.map(shapeOf), total: found.total } satisfies ScheduleList);
    },
  );

  router.get("/schedules/config", adminOnly, async (request, response) => {
    const listed = await listTriggers(services.store.db, triggers);
    response.json({
      schedules: schedules.map((schedule) => configured(services, schedule, languageOf(request))),
      // Field by field, so that nothing which a trigger gains later is shown by accident.
      triggers: listed.map(({ name, source, when, run, to, as, quiet, perHour, runs, lastAt }) => ({
        ...{ name, source, when: when && conceal(when), run: conceal(run), to, as, quiet, perHour, runs },
        lastAt: lastAt?.toISOString() ?? null,
      })),
    } satisfies ConfiguredList);
  });

  for (const action of ["pause", "resume"] as const)
    router.post(`/schedules/:id/${action}`, async (request, response) => {
      response.json(await change(request, response, action));
    });

  router.delete("/schedules/:id", async (request, response) => {
    await change(request, response, "delete");
    response.json({});
  });
  return router;
}

function shapeOf({ stopped, nextAt, last, ...entry }: ScheduleEntry): ShownSchedule {
  return {
    ...entry,
    stopped: stopped?.why ?? null,
    nextAt: nextAt?.toISOString() ?? null,
    last: last && { ...last, at: last.at.toISOString() },
  };
}

function configured(services: SharedServices, schedule: Schedule, language: Language): ConfiguredSchedule {
  const { cron, run, to, as, quiet = false, timezone = services.timezone } = schedule;
  const dueAt = new Date(nextTime(cron, timezone, Date.now()));
  const when = whenInWords({ cron, dueAt, timezone }, language);
  return { run: services.conceal(run), to, as, quiet, when, timezone, nextAt: dueAt.toISOString() };
}
