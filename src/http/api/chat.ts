import express, { type Request, type Router } from "express";
import { IANAZone } from "luxon";
import { z } from "zod";
import { bytesOf } from "../../channel-api/file.ts";
import type { User } from "../../channel-api/user.ts";
import { isWaiting } from "../../engine/next-step.ts";
import type { SharedServices } from "../../engine/services.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import {
  type Asked,
  isInThreadOf,
  type ThreadRow,
  threadsOf,
  transcriptOf,
} from "../../store/console/threads.ts";
import { shownWith } from "../../store/lists.ts";
import { loadUnfinished } from "../../store/load-runs.ts";
import { WEB } from "../../store/ownership.ts";
import { loadPicture } from "../../store/pictures.ts";
import { isScheduled } from "../../store/records/run.ts";
import { fileOf, loadTask, tasksIn } from "../../store/tasks.ts";
import { latestRunIn, type PostedMessage } from "../../store/transcript.ts";
import { drawCard } from "../../waits/draw-list.ts";
import { anyWaitsFor } from "./approvals.ts";
import { type ApiNeeds, HttpError, type Viewer, viewerOf } from "./needs.ts";
import { jsonBody, read, wordingOf } from "./request.ts";
import { namesIn, startOf, unaskedBy } from "./runs.ts";
import type { ChatEntry, ChatList, ChatThread } from "./shapes.ts";
import { suggestionsFor } from "./suggestions.ts";
import { formBody, uploadsIn } from "./uploads.ts";

const TITLE_CHARS = 80;
/** The labels under which a payload says what it is about. */
const NAMING = /^(?:title|summary|alertname)$/i;

const name = z.string().regex(/^[\w-]{1,64}$/, "use up to 64 letters, digits, _ and -");
const withFiles = z.object({
  key: name,
  text: z.string().transform(trimmed).default(""),
  // A browser may know a zone that this machine does not, which is no reason to refuse its message.
  timezone: z.string().max(64).refine(IANAZone.isValidZone).optional().catch(undefined),
});
const question = withFiles.refine(({ text }) => text !== "", { path: ["text"], error: "write a message" });

export function chatRoutes(needs: ApiNeeds): Router {
  const { services, inbox } = needs;
  const { db } = services.store;
  const mayFetch = async (viewer: Viewer, made: { runId: string; userId: string }): Promise<boolean> =>
    viewer.admin ||
    services.people.isAmong(viewer.user.id, [made.userId]) ||
    isInThreadOf(db, made.runId, viewer.user.id);
  const router = express.Router();

  router.get("/chat", async (_request, response) => {
    const viewer = viewerOf(response);
    const threads = (await threadsOf(db, viewer.user.id)).map((row) => ({
      thread: row.thread.slice(0, row.thread.indexOf(" ")),
      title: startOf(services.conceal(titleOf(row)), TITLE_CHARS),
      at: row.at.toISOString(),
      news: row.news,
    }));
    response.json({ threads, suggestions: await suggestionsFor(needs, viewer) } satisfies ChatList);
  });

  router.get("/chat/:thread", async (request, response) => {
    const viewer = viewerOf(response);
    response.json(await viewThread(services, viewer, threadIn(request, viewer.user)));
  });

  router.post("/chat/:thread", jsonBody, formBody(services.limits), async (request, response) => {
    const { user } = viewerOf(response);
    const uploads = uploadsIn(request);
    const { key, text, timezone } = read(request, "body", uploads.length > 0 ? withFiles : question);
    const place = { channel: WEB, thread: threadIn(request, user), address: { user: user.id }, origin: {} };
    const result = await inbox.message({
      ...{ ...place, key: keyOf(key, user), text, uploads },
      user: timezone ? { ...user, timezone } : user,
    });
    response.json({ accepted: result === "accepted" });
  });

  router.get("/files/:task", async (request, response) => {
    const task = await loadTask(db, read(request, "params", z.object({ task: name })).task);
    const file = task && (await mayFetch(viewerOf(response), task)) && (await fileOf(db, task.id));
    if (!file) throw new HttpError(404, "not_found", wordingOf(request).noFile);
    response
      .attachment((file.binary ?? file).name)
      .type("application/octet-stream")
      .send(bytesOf(file));
  });

  router.get("/pictures/:id", async (request, response) => {
    const found = await loadPicture(db, read(request, "params", z.object({ id: z.guid() })).id);
    if (!found || !(await mayFetch(viewerOf(response), found)))
      throw new HttpError(404, "not_found", wordingOf(request).noFile);
    response.type(found.picture.mediaType).send(Buffer.from(found.picture.base64, "base64"));
  });
  return router;
}

/** The caller chooses the key, and must not make their message pass for a schedule's. */
function keyOf(chosen: string, user: User): string {
  const key = `${chosen} ${user.id}`;
  return isScheduled({ key }) ? `${WEB}:${key}` : key;
}

function titleOf({ heading, first, parts }: ThreadRow): string {
  if (!heading) return first || namesIn(parts);
  // One trigger's headings share their title, and only their lines tell them apart.
  const line = heading.args.find(({ label }) => NAMING.test(label)) ?? heading.args[0];
  return [line?.value, heading.title].filter(Boolean).join(" · ");
}

/** Pasted cells may begin with an empty one, and keep its tab. */
function trimmed(text: string): string {
  return /^\t.*\r?\n[^\t\n]*\t/.test(text) ? text.trimEnd() : text.trim();
}

/** The stored name holds its owner, so nobody has a way to name another's thread. */
function threadIn(request: Request, user: User): string {
  return `${read(request, "params", z.object({ thread: name })).thread} ${user.id}`;
}

async function viewThread(services: SharedServices, viewer: Viewer, thread: string): Promise<ChatThread> {
  const { db } = services.store;
  const conversationId = (await latestRunIn(db, WEB, thread))?.conversationId;
  if (!conversationId) return { entries: [], busy: false, preview: null };
  // Runs and tasks are read before messages, so a view that is not busy holds everything.
  const working = (await loadUnfinished(db, conversationId)).find((run) => !isWaiting(run));
  const tasks = await tasksIn(db, conversationId);
  const { asked, posted } = await transcriptOf(db, conversationId);

  const questions = asked.flatMap((run): ChatEntry[] => {
    const { id, user, createdAt } = run;
    const by = unaskedBy(run);
    if (!by) return [askedEntry(services, run)];
    if (!posted.some(({ runId }) => runId === id)) return [];
    const at = createdAt.toISOString();
    return [{ kind: "unasked", id, runId: id, at, by, user: { id: user.id, name: user.name } }];
  });
  const lastReplies = new Map(
    posted.filter(({ kind }) => kind === "reply").map(({ runId, id }) => [runId, id]),
  );
  const answers = await Promise.all(
    posted.map((message) => {
      const run = asked.find(({ id }) => id === message.runId);
      return entryOf(services, viewer, message, run, lastReplies.get(message.runId) === message.id);
    }),
  );
  const preview = working?.preview as ChatThread["preview"] | undefined;
  return {
    entries: [...questions, ...answers].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    // A job may run for hours, and the bot is idle meanwhile.
    busy: working !== undefined || tasks.some((task) => !task.posted && !task.job),
    preview: preview ? { text: preview.text, running: preview.running } : null,
  };
}

function askedEntry({ conceal }: SharedServices, { id, text, parts, createdAt }: Asked): ChatEntry {
  const files = attachmentsIn(parts).map(({ name = "", size = null, problem }) => ({
    name: conceal(name),
    size,
    problem: problem ? conceal(problem) : null,
  }));
  const at = createdAt.toISOString();
  return { kind: "asked", id, runId: id, at, text: conceal(text), ...(files.length > 0 && { files }) };
}

/** `concludes` if this is its run's last reply. */
async function entryOf(
  services: SharedServices,
  viewer: Viewer,
  { id, runId, createdAt, kind, markdown, menu, wait, task, picture }: PostedMessage,
  run: Asked | undefined,
  concludes: boolean,
): Promise<ChatEntry> {
  const entry = { id, runId, at: createdAt.toISOString() };
  if (menu) return { ...entry, kind: "heading", card: menu };
  if (kind === "card" && wait) {
    const shown = await shownWith(services.store.db, wait);
    const mayApprove = await anyWaitsFor(services, viewer, shown.waits);
    return { ...entry, kind, card: drawCard(shown, viewer.words), mayApprove };
  }
  if (kind === "file" && task)
    return { ...entry, kind, name: task.fileName ?? "", url: `/api/files/${task.id}` };
  if (picture) return { ...entry, kind: "picture", ...picture, url: `/api/pictures/${id}` };
  const isOwn = !run || services.people.isAmong(viewer.user.id, [run.user.id]);
  const { end = null, helpful = null } = (concludes && isOwn && run) || {};
  return {
    ...{ ...entry, kind: "reply", markdown: markdown ?? "", helpful },
    markable: end !== null && end !== "control" && end !== "reset",
    ...(!isOwn && !viewer.admin && { hidden: true }),
  };
}
