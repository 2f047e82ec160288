import { z } from "zod";
import type { Directory } from "../../channel-api/directory.ts";
import type { JsonObject } from "../../json/json.ts";
import { AppError, mayWorkLater } from "../../runtime/errors.ts";
import { AS_TYPED } from "../../text/composer.ts";
import type { DingTalkApi } from "./api.ts";
import type { Context } from "./context.ts";
import { isFault, unreachable } from "./errors.ts";
import { type Address, CHANNEL_NAME, linkTo, member, roomOf, staffIdOf } from "./place.ts";
import { createReaders } from "./readers.ts";

const ROLE_PREFIX = `${CHANNEL_NAME}:role:`;
const PAGE_SIZE = 100;
const MOST_PAGES = 20;

const named = z.object({ name: z.string() });
const employee = z.object({
  name: z.string().nullish(),
  /** The company's own mailbox, and the address that an admin entered. */
  org_email: z.string().nullish(),
  email: z.string().nullish(),
  active: z.boolean().nullish(),
  role_list: z.array(named).nullish(),
});
const roleGroup = z.object({ roles: z.array(named.extend({ id: z.number() })).nullish() });
const holder = z.object({ userid: z.string() });

/** Null for someone who has left, or whose account is not active. */
export async function findEmployee(
  api: DingTalkApi,
  staffId: string,
): Promise<z.output<typeof employee> | null> {
  try {
    const found = read(employee, await api.lookUp("user", { userid: staffId }));
    return found.active === false ? null : found;
  } catch (error) {
    if (isFault(error, "nobody")) return null;
    throw error;
  }
}

/** The organisation's contacts. No look-up is billed but `mayRead`. */
export function createDirectory(context: Context): Directory {
  const { api, config, log } = context;
  return {
    ...(config.checkGroupMembers && { mayRead: createReaders(context) }),

    async profileOf(userId, fresh) {
      const staffId = staffIdOf(userId);
      if (!staffId) return { standing: "outsider" };
      if (!fresh) return { standing: "member" };
      try {
        const found = await findEmployee(api, staffId);
        const email = found?.org_email || found?.email;
        return found
          ? { standing: "member", ...(found.name && { name: found.name }), ...(email && { email }) }
          : { standing: "deactivated" };
      } catch (err) {
        // DingTalk gave the staff id itself, and a bot that uses no roles needs no permission to read contacts.
        log.debug({ err }, "Could not check that a person is still on the staff");
        return { standing: "member", ...(mayWorkLater(err) && { unconfirmed: true }) };
      }
    },

    async isMember(group, userId) {
      const role = roleIn(group);
      const staffId = staffIdOf(userId);
      const found = staffId ? await findEmployee(api, staffId) : null;
      return found?.role_list?.some(({ name }) => name === role) ?? false;
    },

    membersOf: (group) =>
      holdersOf(api, group).catch((err) => {
        log.warn({ err, group }, "Could not list a DingTalk role, so its members get no copy by DM");
        return null;
      }),

    directTo(userId, topic) {
      const staffId = staffIdOf(userId);
      if (!staffId) return null;
      return { thread: `direct ${staffId} ${topic}`, address: { group: false, staffId } satisfies Address };
    },

    placeIn(room, topic) {
      const conversationId = /^dingtalk:(cid.+)$/.exec(room)?.[1];
      if (!conversationId) return this.directTo(room, topic);
      return {
        thread: `${conversationId} ${topic}`,
        address: { group: true, conversationId } satisfies Address,
      };
    },

    linkTo: async (address) => linkTo(address as Address),

    composerAt: (address) => ({ ...AS_TYPED, needsMention: (address as Address).group }),

    roomOf: (address) => roomOf(address as Address),
  };
}

function roleIn(group: string): string {
  if (group.startsWith(ROLE_PREFIX)) return group.slice(ROLE_PREFIX.length);
  throw new AppError(
    "dingtalk_no_role",
    `${group} is not a DingTalk role. Write ${ROLE_PREFIX}<the role's name>.`,
  );
}

/** Two role groups may each have a role of one name. Both count, as they do for `isMember`. */
async function holdersOf(api: DingTalkApi, group: string): Promise<string[]> {
  const name = roleIn(group);
  const roles = (await listed(api, "roles", {}, roleGroup)).flatMap(({ roles }) => roles ?? []);
  const lists = await Promise.all(
    roles
      .filter((role) => role.name === name)
      .map(({ id }) => listed(api, "holders", { role_id: id }, holder)),
  );
  return [...new Set(lists.flat().map(({ userid }) => member(userid).id))];
}

async function listed<T>(
  api: DingTalkApi,
  name: "roles" | "holders",
  query: JsonObject,
  item: z.ZodType<T>,
): Promise<T[]> {
  const page = z.object({ hasMore: z.boolean().nullish(), list: z.array(item).nullish() });
  const items: T[] = [];
  for (let offset = 0; offset < MOST_PAGES * PAGE_SIZE; offset += PAGE_SIZE) {
    const { hasMore, list } = read(page, await api.lookUp(name, { ...query, offset, size: PAGE_SIZE }));
    items.push(...(list ?? []));
    if (!hasMore) return items;
  }
  throw new AppError(
    "dingtalk_long_list",
    `The list has over ${MOST_PAGES * PAGE_SIZE} entries. Use a smaller role.`,
  );
}

function read<T>(shape: z.ZodType<T>, result: unknown): T {
  const parsed = shape.safeParse(result);
  if (!parsed.success) throw unreachable("the directory's answer has an unknown shape");
  return parsed.data;
}
