import express, { type Request, type Response, type Router } from "express";
import { z } from "zod";
import { caseFromRun } from "../../evals/from-run.ts";
import { asJson, isJsonObject, isTooDeep } from "../../json/json.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import type { Part } from "../../parts/part.ts";
import { concealed, mapWords } from "../../parts/words.ts";
import { recordedRun } from "../../store/console/recorded-run.ts";
import { findRuns, markRun, type RunRow, stepsOf } from "../../store/console/runs.ts";
import { isScheduled } from "../../store/records/run.ts";
import { type ApiNeeds, HttpError, viewerOf } from "./needs.ts";
import { jsonBody, languageOf, read, wordingOf } from "./request.ts";
import type { RunCase, RunDetail, RunList, RunStatus, RunSummary, UnaskedBy } from "./shapes.ts";
import { timelineOf } from "./timeline.ts";

const PAGE = 50;
const SUMMARY_CHARS = 200;
const STATUSES = [
  ...(["working", "waiting", "answered", "silent", "handed_off", "expired"] as const),
  ...(["failed", "refused", "stopped", "control", "reset", "delayed", "undelivered"] as const),
] satisfies RunStatus[];

// As the stored text has it, since Postgres takes no NUL.
const searched = z
  .string()
  .max(200)
  .transform((text) => text.replaceAll("\0", "\uFFFD"));
const listing = z.object({
  q: searched.optional(),
  skill: searched.optional(),
  status: z.enum(STATUSES).optional(),
  helpful: z.stringbool().optional(),
  before: z.coerce.number().int().positive().optional(),
});

export function runRoutes({ services }: ApiNeeds): Router {
  const { store, people, conceal } = services;
  const ownersFor = (response: Response): string[] | null => {
    const { user, admin } = viewerOf(response);
    return admin ? null : people.identitiesOf(user.id);
  };
  const router = express.Router();

  router.get("/runs", async (request, response) => {
    const filter = { ...read(request, "query", listing), owners: ownersFor(response) };
    const rows = await findRuns(store.db, filter, PAGE + 1);
    response.json({
      runs: rows.slice(0, PAGE).map((run) => summaryOf(run, startOf(conceal(run.text), SUMMARY_CHARS))),
      next: rows.length > PAGE ? String(rows[PAGE - 1]?.seq) : null,
    } satisfies RunList);
  });

  router.get("/runs/:id", async (request, response) => {
    const [run] = await findRuns(store.db, { id: idIn(request), owners: ownersFor(response) }, 1);
    if (!run) throw noRun(request);
    const steps = await stepsOf(store.db, run.id);
    const parts = concealed(steps.context, conceal);
    response.json({
      ...summaryOf(run, conceal(run.text)),
      ...(parts.length > 0 && { parts: run.user.trigger ? mapWords(parts, indented) : parts }),
      timeline: timelineOf(run, steps, viewerOf(response), services),
    } satisfies RunDetail);
  });

  router.get("/runs/:id/case", async (request, response) => {
    const run = await recordedRun(store.db, idIn(request), ownersFor(response));
    if (!run) throw noRun(request);
    const { redact, masker, policy } = services;
    const yaml = caseFromRun(run, { redact, masker, people: policy.people, language: languageOf(request) });
    response.json({ yaml, skill: run.skill } satisfies RunCase);
  });

  router.post("/runs/:id/mark", jsonBody, async (request, response) => {
    const { helpful } = read(request, "body", z.object({ helpful: z.boolean().nullable() }));
    const own = people.identitiesOf(viewerOf(response).user.id);
    if (!(await markRun(store.db, idIn(request), own, helpful))) throw noRun(request);
    response.json({ helpful });
  });
  return router;
}

export function startOf(text: string, chars: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > chars ? `${line.slice(0, chars - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

/** Stands for a message that has files and no text. */
export function namesIn(parts: readonly Part[] | null): string {
  return attachmentsIn(parts ?? [])
    .flatMap(({ name }) => name ?? [])
    .join(", ");
}

export function unaskedBy(run: Pick<RunRow, "key" | "user">): UnaskedBy | undefined {
  if (run.user.trigger !== undefined) return { kind: "trigger", name: run.user.trigger };
  return isScheduled(run) ? { kind: "schedule" } : undefined;
}

/** A payload is stored on one line, which suits a model and no person. */
function indented(text: string): string {
  const value = asJson(text);
  return isJsonObject(value) && !isTooDeep(value) ? JSON.stringify(value, null, 2) : text;
}

function summaryOf(run: RunRow, text: string): RunSummary {
  const { id, createdAt, channel, user, skill, status, trouble, workedMs, tokens, cachedTokens, helpful } =
    run;
  const at = createdAt.toISOString();
  return {
    id,
    at,
    channel,
    user: { id: user.id, name: user.name },
    unasked: unaskedBy(run),
    text,
    skill,
    status,
    trouble,
    workedMs,
    tokens,
    cachedTokens,
    helpful,
  };
}

function idIn(request: Request): string {
  const { data } = z.guid().safeParse(request.params.id);
  if (!data) throw noRun(request);
  return data;
}

function noRun(request: Request): HttpError {
  return new HttpError(404, "not_found", wordingOf(request).noRun);
}
