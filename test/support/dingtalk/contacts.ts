import type { Organisation } from "./organisation.ts";
import { filled, must, Refusal } from "./refusal.ts";

function page(all: object[], { size, offset }: any, most: number) {
  // DingTalk ignores either one without the other.
  const [from, count] = size === undefined || offset === undefined ? [0, 20] : [offset, size];
  must(
    Number.isInteger(from) && from >= 0 && count >= 1 && count <= most,
    `size must be 1 to ${most}`,
    40035,
  );
  return { errcode: 0, result: { hasMore: from + count < all.length, list: all.slice(from, from + count) } };
}

/** The directory. A test changes it through `organisation.users`; a role exists once someone has held it. */
export function contactsApi({ users, groups }: Organisation) {
  const ids = new Map<string, number>();
  const roleNamed = (name: string) => ({
    name,
    id: ids.get(name) ?? ids.set(name, 1001 + ids.size).get(name)!,
  });

  return {
    getUser({ userid }: any) {
      must(filled(userid) && !userid.startsWith("$:"), "userid must be a staff id", 40035);
      const user = users[userid];
      if (!user) throw new Refusal(33012, "unknown user");
      if (user.inScope === false) throw new Refusal(50002, "outside the app's scope");
      const roles = user.roles.map((name) => ({ ...roleNamed(name), group_name: "Ops" }));
      const result = {
        userid,
        name: user.name,
        org_email: user.email,
        admin: false,
        active: user.active ?? true,
        dept_id_list: [12],
      };
      return { errcode: 0, result: { ...result, ...(roles.length > 0 && { role_list: roles }) } };
    },

    checkMember({ openConversationId, userId }: any) {
      const group = groups[openConversationId];
      must(group && filled(userId), "a group's openConversationId and a userId are required");
      return { result: (group.members ?? Object.keys(users)).includes(userId) };
    },

    listRoles(body: any) {
      for (const user of Object.values(users)) user.roles.forEach(roleNamed);
      const roleGroups = [
        { name: "默认", groupId: 1 },
        { name: "Ops", groupId: 2, roles: [...ids.keys()].map(roleNamed) },
      ];
      return page(roleGroups, body, 200);
    },

    listHolders(body: any) {
      const role = [...ids].find(([, id]) => id === body.role_id)?.[0];
      must(role, "role_id is no role", 60301);
      const holders = Object.entries(users).filter(([, { roles }]) => roles.includes(role));
      return page(
        holders.map(([userid, { name }]) => ({ userid, name })),
        body,
        100,
      );
    },
  };
}
