import type { UsersInfoResponse } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { IANAZone } from "luxon";
import type { Standing } from "../../channel-api/directory.ts";
import type { Log } from "../../runtime/log.ts";
import type { Identity, SlackApi } from "./api.ts";
import { explain } from "./errors.ts";
import { shareInFlight } from "./in-flight.ts";

const CAPACITY = 1000;
const FRESH_FOR_MS = 5 * 60_000;

type Profile = { name: string; email?: string; timezone?: string; standing: Standing };

export interface Profiles {
  /** Unless `fresh`, an old answer stands in while Slack gives none. */
  get(slackId: string, fresh: boolean): Promise<Profile>;
  /** Never throws. */
  contactOf(slackId: string): Promise<Omit<Profile, "standing"> | undefined>;
  /** Makes no call. */
  knownName(slackId: string): string | undefined;
}

/** Who people are, remembered for a while. */
export function createProfiles(api: SlackApi, log: Log): Profiles {
  const cache = new LRUCache<string, { profile: Profile; at: number }>({ max: CAPACITY });

  const ask = shareInFlight(async (slackId): Promise<Profile> => {
    const [bot, { user = {} }] = await Promise.all([
      api.identify(),
      api.client.users.info({ user: slackId }),
    ]);
    const { real_name, display_name, email } = user.profile ?? {};
    const name = real_name || user.real_name || display_name || user.name || slackId;
    const timezone = user.tz && IANAZone.isValidZone(user.tz) && { timezone: user.tz };
    const profile = { name, ...(email && { email }), ...timezone, standing: standingOf(user, bot) };
    cache.set(slackId, { profile, at: Date.now() });
    return profile;
  });

  async function get(slackId: string, fresh: boolean): Promise<Profile> {
    const known = fresh ? undefined : cache.get(slackId);
    if (known && Date.now() - known.at < FRESH_FOR_MS) return known.profile;
    try {
      return await ask(slackId);
    } catch (error) {
      const err = explain(error);
      log.warn({ err, user: slackId }, "Could not look up a Slack user");
      if (!err.retryable) cache.delete(slackId);
      else if (known) return known.profile;
      throw err;
    }
  }

  return {
    get,
    contactOf: (slackId) =>
      get(slackId, false).then(
        ({ standing: _, ...contact }) => contact,
        () => undefined,
      ),
    knownName: (slackId) => cache.get(slackId)?.profile.name,
  };
}

/** No single flag marks an outsider. On Enterprise Grid, a colleague may be in another workspace. */
function standingOf(user: NonNullable<UsersInfoResponse["user"]>, bot: Identity): Standing {
  if (user.deleted) return "deactivated";
  const sameOrganisation = !!bot.enterpriseId && user.enterprise_user?.enterprise_id === bot.enterpriseId;
  if (user.is_stranger || (user.team_id !== bot.teamId && !sameOrganisation)) return "outsider";
  return user.is_restricted || user.is_ultra_restricted ? "guest" : "member";
}
