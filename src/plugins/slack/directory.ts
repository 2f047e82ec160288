import { setTimeout as sleep } from "node:timers/promises";
import type { Directory } from "../../channel-api/directory.ts";
import { AppError } from "../../runtime/errors.ts";
import type { SlackApi } from "./api.ts";
import { type Bot, composerFor } from "./composer.ts";
import { explain } from "./errors.ts";
import { shareInFlight } from "./in-flight.ts";
import { namerFor } from "./names.ts";
import { type Address, CHANNEL_NAME, isDm, type Origin, type Unopened, userOf } from "./place.ts";
import type { Profiles } from "./profiles.ts";
import { aboutRoom, joinedRoom, openDm } from "./rooms.ts";

const USER = /^slack:([UW][A-Z\d]+)$/;
const GROUP = /^slack:group:(\w+)$/;
/** A click waits on the answer, and has three seconds. */
const LONGEST_PAUSE_MS = 2000;

export function createDirectory(api: SlackApi, profiles: Profiles, bot: () => Bot): Directory {
  const membersOf = shareInFlight((group) => listMembers(api, group));
  return {
    async profileOf(userId, fresh) {
      const slackId = idIn(userId, USER, "Write a member ID, as in slack:U012AB3CD.");
      const { name, email, standing } = await profiles.get(slackId, fresh);
      // Another organisation vouches for an outsider's address, and someone who has left is not to be written to.
      const isOurs = standing === "member" || standing === "guest";
      return { name, standing, ...(isOurs && email && { email }) };
    },

    membersOf,
    isMember: async (group, userId) => (await membersOf(group)).includes(userId),

    directTo(userId, topic) {
      const user = USER.exec(userId)?.[1];
      return user ? { thread: `${user}:direct:${topic}`, address: { user } satisfies Unopened } : null;
    },

    placeIn(room, topic) {
      const channel = /^slack:([CGD]\w+)$/.exec(room)?.[1];
      return channel
        ? { thread: `${channel}:own:${topic}`, address: { channel } satisfies Address }
        : this.directTo(room, topic);
    },

    probe: (room) =>
      api.client.conversations
        .history({ channel: room.slice(`${CHANNEL_NAME}:`.length), limit: 1 })
        .catch((error) => Promise.reject(explain(error))),

    async mayRead(userId, address) {
      const slackId = USER.exec(userId)?.[1];
      if (!slackId) return false;
      return mayRead(api, profiles, slackId, address as Address | Unopened).catch((error) =>
        Promise.reject(explain(error)),
      );
    },

    async linkTo(address, origin) {
      const { channel, threadTs } = address as Partial<Address>;
      const message_ts = (origin as Origin).ts ?? threadTs;
      if (!channel) return undefined;
      // A command leaves no message of its own.
      if (!message_ts) return `https://slack.com/app_redirect?${new URLSearchParams({ channel })}`;
      return api.client.chat.getPermalink({ channel, message_ts }).then(
        ({ permalink }) => permalink,
        () => undefined,
      );
    },

    composerAt: (address) => composerFor(address as Address, bot()),

    roomOf(stored) {
      const address = stored as Address | Unopened;
      if ("user" in address) return { id: userOf(address.user).id, direct: true };
      const direct = isDm(address.channel);
      // A command can be sent in any conversation, and has no thread until the bot has answered there.
      const unproven = direct ? address.chat === "command" : !address.threadTs;
      return { id: `${CHANNEL_NAME}:${address.channel}`, direct, ...(unproven && { unproven }) };
    },

    async inFull(text, origin) {
      const named = await namerFor(text, profiles);
      const links = ((origin as Origin).links ?? []).map(({ label, url }) => `${label} (${url})`);
      return [named(text), ...links].join("\n");
    },
  };
}

async function mayRead(
  api: SlackApi,
  profiles: Profiles,
  slackId: string,
  address: Address | Unopened,
): Promise<boolean> {
  if ("user" in address) return address.user === slackId;
  const { channel } = address;
  if (isDm(channel)) return (await openDm(api, slackId)) === channel;
  const [room, { standing }, bot] = await Promise.all([
    aboutRoom(api, channel),
    profiles.get(slackId, false),
    api.identify(),
  ]);
  // Where the bot is not a member, a command and its answer are the asker's alone.
  if (!room?.hasBot || standing === "deactivated") return false;
  // On Enterprise Grid, a colleague may be outside the channel's workspace.
  if (room.isPublic && standing === "member" && !bot.enterpriseId) return true;
  return (await joinedRoom(api, slackId, ({ id }) => id === channel)) !== undefined;
}

async function listMembers(api: SlackApi, group: string): Promise<string[]> {
  const usergroup = idIn(group, GROUP, "Write a user group's ID, as in slack:group:S012AB3CD.");
  const list = async (): Promise<string[]> => {
    const { users = [] } = await api.client.usergroups.users.list({ usergroup });
    return users.map((slackId) => userOf(slackId).id);
  };
  return list()
    .catch(async (error) => {
      const { retryAfterMs = Infinity } = explain(error);
      if (retryAfterMs > LONGEST_PAUSE_MS) throw error;
      await sleep(retryAfterMs);
      return list();
    })
    .catch((error) => {
      throw explain(error);
    });
}

function idIn(name: string, shape: RegExp, remedy: string): string {
  const id = shape.exec(name)?.[1];
  if (!id) throw new AppError("slack_config", `Slack has nothing called ${name}. ${remedy}`);
  return id;
}
