import type { z } from "zod";
import { nextLinkIn } from "../../../../runtime/link-header.ts";
import { urgencyOf } from "../../states.ts";
import { type Dial, type Reply, type Request, TrackerError } from "../http.ts";
import type { Project, RemoteTicket, TicketRef } from "../tracker.ts";

// What GitHub and GitLab have in common.

export const PAGE_SIZE = 100;

const MOST_PAGES = 50;

type Listing<Entry> = Pick<Request<Entry[]>, "path" | "query"> & { shape: z.ZodType<Entry[]> };

/** One page, and the cursor that its `Link` header gives for the next. */
export async function linkedPage<Entry>(
  dial: Dial,
  { path, query, shape }: Listing<Entry>,
  cursor: string | null,
): Promise<Reply<Entry[]> & { next: string | null }> {
  const reply = await dial.read(
    cursor ? { path: path + cursor, shape } : { path, query: { per_page: PAGE_SIZE, ...query }, shape },
  );
  // Only the query is kept, since a server behind a proxy may not know its own address.
  const next = nextLinkIn(reply.headers.get("link"))?.match(/\?.*/)?.[0] ?? null;
  return { ...reply, next };
}

/** The entries of all pages, or of as many as are enough. */
export async function linkedPages<Entry>(
  dial: Dial,
  listing: Listing<Entry>,
  isEnough: (entries: Entry[]) => boolean = () => false,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  let cursor: string | null = null;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const page: { body: Entry[]; next: string | null } = await linkedPage(dial, listing, cursor);
    entries.push(...page.body);
    cursor = page.next;
    if (!cursor || isEnough(entries)) break;
  }
  return entries;
}

/** A project's key is its path of today. Its name is the one in the config, which a renaming leaves working. */
export async function projectsAt(
  paths: readonly string[],
  find: (path: string) => Promise<Omit<Project, "name"> | undefined>,
): Promise<Project[]> {
  const projects = new Map<string, Project>();
  for (const name of paths) {
    const found = await find(name);
    const remedy = "Correct its path in the config, or give the token access to it.";
    if (!found)
      throw new TrackerError("refused", `The tracker's account sees no project "${name}". ${remedy}`);
    projects.set(found.id, { ...found, name });
  }
  return [...projects.values()];
}

export function refAt(project: string, { id, serial }: { id: number; serial: number }): TicketRef {
  return { id: String(id), number: `${project}#${serial}`, project };
}

/** The 12 of `acme/api#12`. */
export function serialOf({ number }: TicketRef): number {
  return Number(number.split("#").at(-1));
}

/** A project's own name, and then the paths of the groups above it. */
export function namesOf(path: string): string[] {
  const parts = path.split("/");
  return [...parts.slice(-1), ...parts.slice(0, -1).map((_, last) => parts.slice(0, last + 1).join("/"))];
}

/** Neither has a field for it, so teams use labels such as `priority::high` and `P1`. */
export function priorityIn(labels: readonly string[]): Pick<RemoteTicket, "priority" | "urgency"> {
  const [priority] = labels.flatMap((label) => /^(?:priority[\s:/-]+|(?=p\d$))(.+)/i.exec(label)?.[1] ?? []);
  return { priority, urgency: urgencyOf(priority ?? "") ?? undefined };
}
