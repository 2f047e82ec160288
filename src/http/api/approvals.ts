import express, { type Router } from "express";
import { z } from "zod";
import { CARD_ACTIONS } from "../../channel-api/card.ts";
import type { SharedServices } from "../../engine/services.ts";
import { failingClosed } from "../../gate/judge.ts";
import { type ApprovalFilter, findApprovals, findQuestions } from "../../store/console/approvals.ts";
import { shownWith } from "../../store/lists.ts";
import { participantsOf, requestersOf, votersOf, type Wait } from "../../store/records/wait.ts";
import { findWaiting, type Waiting } from "../../store/waiting.ts";
import { findShown } from "../../store/waits.ts";
import { cardFor } from "../../waits/copy.ts";
import { prepareDecision } from "../../waits/decide.ts";
import { cardKindOf } from "../../waits/kinds/index.ts";
import { type ApiNeeds, adminOnly, type Viewer, viewerOf } from "./needs.ts";
import { jsonBody, read } from "./request.ts";
import type { ApprovalEntry, ApprovalList, DecisionAnswer } from "./shapes.ts";

const PAGE = 50;

const listing = z.object({
  view: z.enum(["waiting", "mine", "decided", "all"]).default("waiting"),
  before: z.guid().optional(),
});
const decision = z.object({
  action: z.enum(CARD_ACTIONS),
  values: z.record(z.string(), z.string()).optional(),
});

export function approvalRoutes({ services }: ApiNeeds): Router {
  const router = express.Router();

  router.get(
    "/approvals",
    (request, response, next) => (request.query.view === "all" ? adminOnly(request, response, next) : next()),
    async (request, response) => {
      const viewer = viewerOf(response);
      const query = read(request, "query", listing);
      const rows = await rowsFor(services, viewer, query);
      const asked = query.view === "waiting" && !query.before ? await questionsFor(services, viewer) : [];
      const entries = (waits: Wait[]): Promise<ApprovalEntry[]> =>
        Promise.all(waits.map((wait) => entryOf(services, viewer, wait)));
      response.json({
        approvals: await entries(rows.slice(0, PAGE)),
        questions: await entries(asked),
        next: rows.length > PAGE ? (rows[PAGE - 1]?.id ?? null) : null,
      } satisfies ApprovalList);
    },
  );

  router.post("/approvals/:id/decision", jsonBody, async (request, response) => {
    const viewer = viewerOf(response);
    const { user, words } = viewer;
    const approvalId = String(request.params.id);
    const click = { ...read(request, "body", decision), user };
    // The inbox would answer in the bot's language, and by direct message if a directory is down.
    const answer = await services.store.db.transaction(
      await prepareDecision({ ...services, words }, { ...click, key: { id: approvalId } }),
    );
    // In a chat, whoever clicks a card can already see it. Here an id is all that it takes.
    const unseen = { counted: false, notice: words.click.notFound, card: null };
    const told = (await maySee(services, viewer, approvalId))
      ? answer
      : answer.counted
        ? { ...answer, card: null }
        : unseen;
    response.json(told satisfies DecisionAnswer);
  });
  return router;
}

async function entryOf(services: SharedServices, viewer: Viewer, wait: Wait): Promise<ApprovalEntry> {
  const { user, admin, words } = viewer;
  const { waits } = await shownWith(services.store.db, wait);
  return {
    card: await cardFor({ ...services, words }, wait, user, { whole: admin }),
    runId: wait.runId,
    at: wait.createdAt.toISOString(),
    channel: wait.channel,
    mayApprove: await anyWaitsFor(services, viewer, waits),
  };
}

export function questionsFor({ store, people }: SharedServices, { user }: Viewer): Promise<Wait[]> {
  return findQuestions(store.db, people.identitiesOf(user.id), PAGE);
}

/** Whether this person's yes would count for any of these. It only draws buttons: a decision checks afresh. */
export async function anyWaitsFor(
  services: SharedServices,
  viewer: Viewer,
  waits: readonly Wait[],
): Promise<boolean> {
  for (const wait of waits) if (await waitsFor(services, viewer, wait)) return true;
  return false;
}

async function waitsFor(services: SharedServices, viewer: Viewer, approval: Wait): Promise<boolean> {
  const { user, admin } = viewer;
  const { verdict, requester } = approval;
  if (verdict || (requester.delegated && requester.id === user.id)) return false;
  if (services.people.isAmong(user.id, votersOf(approval))) return false;
  return (admin && cardKindOf(approval).adminsToo) || isApprover(services, viewer, approval);
}

export function waitingForViewer(services: SharedServices, viewer: Viewer): Promise<Waiting> {
  const own = services.people.identitiesOf(viewer.user.id);
  return findWaiting(services.store.db, own, (approval) => waitsFor(services, viewer, approval));
}

async function isApprover(services: SharedServices, { user }: Viewer, approval: Wait): Promise<boolean> {
  const ask = (): Promise<boolean> =>
    services.people.mayApprove(user, approval.terms, requestersOf(approval), false);
  return (await failingClosed(services, ask)) === true;
}

/** Of a list, every line. */
async function maySee(services: SharedServices, viewer: Viewer, id: string): Promise<boolean> {
  const shown = await findShown(services.store.db, { id });
  if (!shown || viewer.admin) return shown !== undefined;
  for (const wait of shown.waits) {
    const tookPart = services.people.isAmong(viewer.user.id, participantsOf(wait));
    if (!tookPart && !(await isApprover(services, viewer, wait))) return false;
  }
  return true;
}

/** More than a page, if there are more. */
async function rowsFor(
  services: SharedServices,
  viewer: Viewer,
  { view, before }: z.output<typeof listing>,
): Promise<Wait[]> {
  const own = services.people.identitiesOf(viewer.user.id);
  const filters: Record<typeof view, ApprovalFilter> = {
    waiting: { open: true },
    all: { open: true },
    mine: { askedBy: own },
    decided: { open: false, involving: viewer.admin ? undefined : own },
  };
  const among = view === "waiting" ? await waitingForViewer(services, viewer) : undefined;
  return findApprovals(services.store.db, { ...filters[view], among, before }, PAGE + 1);
}
