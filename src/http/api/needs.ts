import type { RequestHandler, Response } from "express";
import type { Inbox } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import type { SharedServices } from "../../engine/services.ts";
import type { Schedule } from "../../intake/schedule.ts";
import type { Desk } from "../../plugins/tickets/desk.ts";
import type { SkillProblem } from "../../skills/skill.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Inventory } from "../../tools/inventory.ts";
import type { Trigger } from "../../triggers/config.ts";
import type { Clients } from "../clients.ts";
import type { Status } from "../server.ts";

export interface ApiNeeds {
  services: SharedServices;
  desk: Desk;
  inbox: Inbox;
  clients: Clients;
  publicUrl: string | undefined;
  /** The public addresses of reverse proxies. */
  origins: readonly string[];
  /** `link` is the secret that follows `#link=`. It signs in as the first of `people`. */
  demo: { link: string; people: (User & { role: string })[] } | null;
  /** Those of the config. */
  schedules: readonly Schedule[];
  triggers: readonly Trigger[];
  status(): Promise<Status>;
  inventory(userId: string, waitMs: number): Promise<Inventory>;
  skillProblems(): readonly SkillProblem[];
}

/** Who has signed in, with the wording in their browser's language. */
export interface Viewer {
  user: User;
  admin: boolean;
  words: Wording;
}

/** Answered as an `ApiError`, so its message is for the caller to read. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function viewerOf(response: Response): Viewer {
  const { viewer } = response.locals;
  if (!viewer) throw new Error("A route was mounted ahead of the sign-in check.");
  return viewer;
}

export const adminOnly: RequestHandler = (_request, response, next) => {
  const { admin, words } = viewerOf(response);
  if (!admin) throw new HttpError(403, "admin_only", words.control.notAdmin);
  next();
};
