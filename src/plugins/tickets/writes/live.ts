import { and, eq, like } from "drizzle-orm";
import { clip } from "../../../text/clip.ts";
import { fold } from "../../../text/fold.ts";
import { type AskingContext, ToolError, UnknownOutcome } from "../../../tools/tool.ts";
import type { Desk, Sight } from "../desk.ts";
import { requireTicket, reread } from "../look-up.ts";
import { type Ticket, tickets } from "../schema.ts";
import type { TrackerSettings } from "../trackers/config.ts";
import { labelOf, TRACKER_KINDS } from "../trackers/kinds.ts";
import { once, pickNamed } from "../trackers/lookups.ts";
import { reach } from "../trackers/reach.ts";
import { trackerSyncs } from "../trackers/schema.ts";
import { refOf } from "../trackers/store.ts";
import type { Person, Project, RemoteTicket, Status, TicketRef, Tracker } from "../trackers/tracker.ts";
import { markerOf, sendExpected } from "../trackers/watch/own.ts";
import { WORDING } from "../wording.ts";
import { choosePerson, chooseStatus } from "./choices.ts";
import { type Change, type Destination, isAlready, type Keeper, requireDifference } from "./keeper.ts";
import { sendOnce } from "./send-once.ts";

export interface LiveKeeper extends Keeper {
  projects(): Promise<Project[]>;
}

type Read = { ticket: Ticket; remote: RemoteTicket };

const PATIENCE_MS = 10_000;
const MOST_PAGES_SEARCHED = 20;

/** For one tracker's tickets. What it reads there it also stores. */
export async function liveKeeper(
  desk: Desk,
  sight: Sight,
  settings: TrackerSettings,
  context: AskingContext,
): Promise<LiveKeeper> {
  const { signal, beforeSend, idempotencyKey: key, user } = context;
  const words = WORDING[context.language];
  const label = labelOf(settings);
  const keyed = TRACKER_KINDS[settings.kind].takesKey ?? false;
  const tracker = await reach(desk, settings, { signal, patienceMs: PATIENCE_MS, beforeSend });
  const marker = markerOf(key);
  // The tracker's history names the token's account, so the text says who asked.
  const signed = (text = ""): string => `${text}\n\n${words.signature(clip(user.name, 80), marker)}`.trim();
  const projects = once(() => tracker.projects());
  const projectAt = async (name: string | null | undefined): Promise<Project> =>
    pickNamed(await projects(), name ?? "", "project", ({ key }) => key);
  const read = (ref: TicketRef): Promise<Read | null> => reread(desk, { settings, tracker }, ref);

  let latest: Read | null = null;
  async function current(ticketNo: string): Promise<Read> {
    latest ??= await read(
      refOf(await requireTicket(desk, sight, { ticketNo, tracker: settings.name }, context)),
    );
    if (!latest) throw new ToolError(words.goneFrom(ticketNo, label), words.checkNumber);
    return latest;
  }

  async function statusAt(ticketNo: string, wanted: Destination): Promise<Status> {
    const { ticket, remote } = await current(ticketNo);
    requireDifference(ticket, { kind: "move", ...wanted }, context);
    return chooseStatus(await tracker.statuses(remote), wanted, ticket, context);
  }

  async function requestFor(ticketNo: string, change: Change): Promise<() => Promise<void>> {
    const { ticket, remote } = await current(ticketNo);
    requireDifference(ticket, change, context);
    if (change.kind === "comment") return () => tracker.comment(remote, signed(change.text), key);
    const expected = { tracker: settings.name, ticketId: ticket.id, change };
    if (change.kind === "assign")
      return () => sendExpected(desk.db, expected, () => tracker.assign(remote, personOf(change)));
    const status = await statusAt(ticketNo, change);
    return () => sendExpected(desk.db, expected, () => tracker.move(remote, status));
  }

  return {
    projects,
    current: async (ticketNo) => (await current(ticketNo)).ticket,
    whoIs: async (named, project) =>
      choosePerson(desk, { settings, tracker, project: await projectAt(project) }, named, context),
    async whereTo(ticketNo, wanted) {
      const { name, state } = await statusAt(ticketNo, wanted);
      return { status: name, state };
    },

    async change(ticketNo, change, describe) {
      let before: Ticket | null = null;
      const shows = ({ ticket, remote }: Read): boolean =>
        change.kind === "comment"
          ? !!remote.comments?.some(({ text }) => text.includes(marker))
          : isAlready(ticket, change);
      const after = await sendOnce<Ticket>(
        {
          keyed: keyed && change.kind === "comment",
          async prepare() {
            before = (await current(ticketNo)).ticket;
            return requestFor(ticketNo, change);
          },
          async look() {
            latest = latest ? await read(latest.remote) : await current(ticketNo);
            return latest && shows(latest) ? latest.ticket : null;
          },
          unseen() {
            if (!latest || change.kind === "comment")
              throw new UnknownOutcome(words.cannotSee(label, ticketNo));
            const field = change.kind === "assign" ? "assignee" : "status";
            // A rule in the tracker may have moved it on, which the result then shows.
            if (fold(latest.ticket[field] ?? "") !== fold(before?.[field] ?? "")) return latest.ticket;
            throw new ToolError(words.leftUnchanged(label, ticketNo), words.whyUnchanged);
          },
        },
        context,
      );
      return describe(after, before);
    },

    async create({ project: name, priority, title, description, type, due, assignee, assigneeId }, describe) {
      let made: TicketRef | undefined;
      const unread = (): never => {
        throw new UnknownOutcome(words.cannotSee(label, made?.number ?? ""));
      };
      const created = await sendOnce<Ticket>(
        {
          keyed,
          async prepare() {
            const project = await projectAt(name);
            const draft = {
              ...{ title, description: signed(description), type, due },
              urgency: priority === "medium" ? undefined : priority,
              assignee: assignee ? personOf({ assignee, assigneeId }) : undefined,
            };
            return async () => {
              made = await tracker.create(project, draft, key);
            };
          },
          async look() {
            made ??= await findMarked(desk, settings, tracker, await projectAt(name), marker);
            return (made && (await read(made))?.ticket) ?? null;
          },
          unseen: unread,
        },
        context,
      );
      return describe(created, null);
    },
  };
}

function personOf({ assignee, assigneeId }: { assignee: string; assigneeId?: string | undefined }): Person {
  return { id: assigneeId ?? assignee, name: assignee };
}

/** A ticket that an earlier attempt made is in the store by now, or has changed since the store's last pull. */
async function findMarked(
  { db }: Desk,
  { name }: TrackerSettings,
  tracker: Tracker,
  project: Project,
  marker: string,
): Promise<TicketRef | undefined> {
  const [row] = await db.select().from(trackerSyncs).where(eq(trackerSyncs.name, name));
  const [stored] = await db
    .select()
    .from(tickets)
    .where(and(eq(tickets.tracker, name), like(tickets.description, `%${marker}%`)))
    .limit(1);
  if (stored) return refOf(stored);
  const since = row?.cursor ?? new Date(Date.now() - 86_400_000);
  let cursor: string | null = null;
  for (let pages = 0; pages === 0 || (cursor !== null && pages < MOST_PAGES_SEARCHED); pages++) {
    const page = await tracker.page(project, since, cursor);
    const found = page.tickets.find(({ description }) => description?.includes(marker));
    if (found) return found;
    cursor = page.next;
  }
  return undefined;
}
