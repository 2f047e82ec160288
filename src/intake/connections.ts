import { makeLink } from "../connections/attempts.ts";
import { disconnect } from "../connections/grants.ts";
import { linkText } from "../connections/link-text.ts";
import { type ServiceEntry, servicesOf } from "../connections/list.ts";
import { type Admitted, admit } from "../connections/rights.ts";
import type { Control, Said, SharedServices } from "../engine/services.ts";
import { findSignInWait } from "../store/sign-in-waits.ts";
import type { Composer } from "../text/composer.ts";
import { CONNECTIONS, connectionCommand } from "../text/connections-command.ts";
import { plain } from "../text/markdown.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { Wording } from "../text/wording/wording.ts";
import { signInOf } from "../waits/kinds/sign-in.ts";
import { LENDING_ACTION, lend, lendingItems } from "./lending.ts";
import { type Menu, privately, showMenu } from "./menus.ts";

export const CONNECTION_ACTION = /^(?:(connect|连接|登录)|disconnect|断开)\s*(\S+)$/i;

/**
 * Answers `/connections`, alone or with an action. `connect NAME` and `disconnect NAME` ask the service, so they give
 * null until the message's own run has them.
 */
export async function connectionsControl(
  needs: SharedServices & { runId?: string },
  message: Said,
  rest: string,
): Promise<Control | null> {
  const { words, store, people, runId } = needs;
  const { command: say, refused } = CONNECTION_WORDING[words.language];
  const answer = (text: string): Control => privately(needs, message, () => plain(text));
  const [, connects, name] = CONNECTION_ACTION.exec(rest) ?? [];
  const [, allows, trigger] = LENDING_ACTION.exec(rest) ?? [];
  if (rest && !name && !trigger) return privately(needs, message, (composer) => usage(words, composer));
  if (name && !runId) return null;
  const admission = await admit(needs, message.user);
  if (admission.kind === "refuse") return answer(admission.why);
  const { user, admin } = admission;
  if (trigger) return lend(needs, user, { name: trigger, allowed: Boolean(allows) }, answer);
  const entries = await servicesOf(needs, user.id);
  if (!name && entries.length === 0) return answer(say.none);
  if (!name) {
    const items = [
      ...entries.map((entry) => itemOf(entry, admission, words)),
      ...(await lendingItems(needs, user)),
    ];
    return showMenu(needs, message, { name: CONNECTIONS, title: say.title, lead: say.lead, items });
  }

  const named = entries.filter(({ service }) => service.toLowerCase() === name.toLowerCase());
  if (connects) {
    const service = named[0]?.service ?? name;
    // A request that waits may need more than a first sign-in asks for.
    const wait = await findSignInWait(store.db, service, people.identitiesOf(user.id));
    const made = await makeLink(needs, { user, service, wanted: wait && signInOf(wait).wanted, runId });
    if (made.kind === "refuse") return answer(made.why);
    return privately(needs, message, () => linkText(made.link, words), { hasLink: true });
  }
  // Where both are left, a person's own account goes before the one that everyone uses.
  const { grant, shared } =
    named.find((each) => each.grant && !each.shared) ?? named.find((each) => each.grant) ?? {};
  if (!grant) return answer(say.nothingToDisconnect);
  if (shared && !admin) return answer(refused.notAdmin);
  const ended = await disconnect(needs, grant, user);
  return answer(ended ? say[ended](grant.service) : say.nothingToDisconnect);
}

function itemOf(
  { service, shared, offered, down, grant }: ServiceEntry,
  { admin }: Admitted,
  words: Wording,
): Menu["items"][0] {
  const say = CONNECTION_WORDING[words.language].command;
  const button = (action: "connect" | "disconnect"): { label: string; command: string }[] =>
    shared && !admin ? [] : [{ label: say[action](service), command: connectionCommand(action, service) }];
  const works = grant && !grant.lapsed;
  const idle = grant ? say.lapsed : say.notConnected;
  const state = works ? say.connected(grant.account, words.time(grant.createdAt)) : idle;
  return {
    label: shared ? say.shared(service) : service,
    value: down ? say.down(state) : state,
    buttons: [...(offered && !works ? button("connect") : []), ...(grant ? button("disconnect") : [])],
  };
}

function usage({ language, instruction }: Wording, composer: Composer): string {
  const say = CONNECTION_WORDING[language].command;
  const typed = (action: "connect" | "disconnect"): string =>
    instruction(connectionCommand(action, say.name), composer);
  return say.usage(instruction(`/${CONNECTIONS}`, composer), typed("connect"), typed("disconnect"));
}
