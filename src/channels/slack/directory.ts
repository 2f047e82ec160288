import type { Log } from "../../core/log.ts";
import type { SlackApi } from "./api.ts";

const CAPACITY = 1000;
const FRESH_FOR_MS = 60 * 60_000;

type Profile = { name: string; email?: string };

export interface Directory {
  /** Never throws. */
  lookUp(slackId: string): Promise<Profile | undefined>;
  /** Makes no call. */
  knownName(slackId: string): string | undefined;
}

/** People's names and addresses, remembered for a while. */
export function createDirectory(api: SlackApi, log: Log): Directory {
  const cache = new Map<string, { profile: Profile; at: number }>();

  function remember(slackId: string, profile: Profile): Profile {
    cache.delete(slackId);
    cache.set(slackId, { profile, at: Date.now() });
    const [oldest] = cache.keys();
    if (cache.size > CAPACITY && oldest) cache.delete(oldest);
    return profile;
  }

  return {
    knownName: (slackId) => cache.get(slackId)?.profile.name,

    async lookUp(slackId) {
      const known = cache.get(slackId);
      if (known && Date.now() - known.at < FRESH_FOR_MS) return known.profile;
      try {
        const { user } = await api.client.users.info({ user: slackId });
        const { real_name, display_name, email } = user?.profile ?? {};
        const name = real_name || user?.real_name || display_name || user?.name || slackId;
        return remember(slackId, email ? { name, email } : { name });
      } catch (err) {
        log.warn({ err, user: slackId }, "Could not look up a Slack user");
        return known?.profile;
      }
    },
  };
}
