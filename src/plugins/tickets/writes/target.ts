import { z } from "zod";
import { fold } from "../../../text/fold.ts";
import { type AskingContext, ToolError } from "../../../tools/tool.ts";
import { line } from "../arguments.ts";
import { type Desk, sightOf } from "../desk.ts";
import { requireTicket } from "../look-up.ts";
import { findLocal, numberOf } from "../numbers.ts";
import { LOCAL } from "../trackers/config.ts";
import { WORDING } from "../wording.ts";
import type { Keeper } from "./keeper.ts";
import { liveKeeper } from "./live.ts";
import { localKeeper } from "./local.ts";
import { refusalOf } from "./send-once.ts";

// A write's `tracker` argument alone says where it acts. Without one it acts on the local store, as it did before
// there were trackers, so a card that was made for a local ticket can never reach one.

/** Being read-only, it is not shown to the model. */
export const filledIn = z
  .string()
  .max(1000)
  .optional()
  .meta({ description: "Deskhand fills this in. Leave it out.", readOnly: true });

export const PLACE = {
  tracker: line(64).optional().describe("Leave it out, unless an error asks which tracker."),
  site: filledIn,
};

export type Named = Place & { ticketNo: string };

/** `site` is where the tracker was when the card was made. */
export type Place = { tracker?: string | undefined; site?: string | undefined };

export function placeAt({ trackers }: Desk, tracker: string | undefined): Place {
  return { tracker, site: trackers.find(({ name }) => name === tracker)?.url.replace(/^\w+:\/\//, "") };
}

export async function keeperOf(
  desk: Desk,
  { tracker: name, site }: Place,
  context: AskingContext,
): Promise<Keeper> {
  if (!name || name === LOCAL) return localKeeper(desk.db, context);
  const sight = await sightOf(desk, context.user);
  const settings = sight.trackers.find((each) => each.name === name);
  if (!settings) throw new ToolError(WORDING[context.language].noSuchTracker(name));
  if (site !== placeAt(desk, name).site) throw new ToolError(WORDING[context.language].movedAway(name));
  return refusing(() => liveKeeper(desk, sight, settings, context));
}

/** For all that comes before a write: a tracker's trouble is then the tool's refusal. */
export function refusing<T>(act: () => Promise<T>): Promise<T> {
  return act().catch((error: unknown) => Promise.reject(refusalOf(error)));
}

/** Cards and policy rules see one spelling of a number, however it was typed, and the place where it will change. */
export async function locate(desk: Desk, named: Named, context: AskingContext): Promise<Named> {
  if (desk.trackers.length === 0)
    return { ticketNo: (await findLocal(desk.db, named.ticketNo))?.id ?? named.ticketNo, tracker: undefined };
  const ticket = await requireTicket(desk, await sightOf(desk, context.user), named, context);
  return { ticketNo: numberOf(ticket), tracker: ticket.tracker ?? LOCAL };
}

/** Where a new ticket goes: the project that was named, or the only one that there is. */
export async function placeFor(
  desk: Desk,
  { tracker, project }: { tracker?: string | undefined; project?: string | undefined },
  context: AskingContext,
): Promise<{ tracker?: string | undefined; project?: string | undefined }> {
  if (desk.trackers.length === 0) return { tracker: undefined, project };
  const sight = await sightOf(desk, context.user);
  if (tracker ? fold(tracker) === LOCAL : sight.trackers.length === 0) return { tracker: LOCAL, project };

  const words = WORDING[context.language];
  const asked = sight.trackers.filter(({ name }) => !tracker || fold(name) === fold(tracker));
  if (asked.length === 0) throw new ToolError(words.noSuchTracker(tracker ?? ""));
  const places = [];
  for (const settings of asked) {
    const projects = await (await liveKeeper(desk, sight, settings, context)).projects();
    places.push(...projects.map(({ key, name }) => ({ tracker: settings.name, project: key, name })));
  }
  const isMeant = (...names: (string | undefined)[]): boolean =>
    names.some((name) => fold(name ?? "") === fold(project ?? ""));
  const tiers = [
    places.filter((each) => !project || isMeant(each.project, `${each.tracker}:${each.project}`)),
    places.filter((each) => isMeant(each.name, each.project.split("/").at(-1), each.tracker)),
    places.filter((each) => isMeant(...each.name.split(" "))),
  ];
  const fitting = tiers.find((tier) => tier.length > 0) ?? [];
  const [only] = fitting;
  if (only && fitting.length === 1) return { tracker: only.tracker, project: only.project };
  const choices = (only ? fitting : places).slice(0, 20).map((each) => `${each.tracker}:${each.project}`);
  throw new ToolError(
    only || !project ? words.whichProject : words.noSuchProject(project),
    words.projectsAre(choices),
  );
}
