import { type Response, Router } from "express";
import { z } from "zod";
import { addOwnNote, forgetNote, type ListedNote, listNotes, type ManageNeeds } from "../../memory/manage.ts";
import { type ApiNeeds, HttpError, viewerOf } from "./needs.ts";
import { jsonBody, read } from "./request.ts";
import type { KeptNote, NoteList, ShownNote } from "./shapes.ts";

const PAGE = 50;

const listing = z.object({
  q: z.string().max(200).optional(),
  page: z.coerce.number().int().positive().max(1_000_000).default(1),
});

export function noteRoutes({ services }: ApiNeeds): Router {
  const needsFor = (response: Response): ManageNeeds => ({ ...services, words: viewerOf(response).words });
  const router = Router();

  router.get("/notes", async (request, response) => {
    const { q, page } = read(request, "query", listing);
    const wanted = { search: q, offset: (page - 1) * PAGE, limit: PAGE };
    const found = await listNotes(needsFor(response), viewerOf(response).user, wanted);
    if (found.kind === "refuse") throw new HttpError(403, "refused", found.why);
    const { notes, total } = found;
    response.json({ notes: notes.map(shapeOf), total, page, pageSize: PAGE } satisfies NoteList);
  });

  router.post("/notes", jsonBody, async (request, response) => {
    const given = read(request, "body", z.object({ text: z.string() }));
    const kept = await addOwnNote(needsFor(response), viewerOf(response).user, given);
    if (kept.kind === "refuse") throw new HttpError(400, "not_kept", kept.why);
    response.json({ note: shapeOf(kept.note), notice: kept.notice } satisfies KeptNote);
  });

  router.delete("/notes/:id", async (request, response) => {
    const outcome = await forgetNote(needsFor(response), viewerOf(response).user, request.params.id);
    if (outcome.kind === "refuse") throw new HttpError(403, "refused", outcome.why);
    if (outcome.kind === "notFound") throw new HttpError(404, "not_found", outcome.why);
    response.json({});
  });
  return router;
}

function shapeOf({ id, text, author, room, createdAt }: ListedNote): ShownNote {
  return { id, text, author, room, at: createdAt };
}
