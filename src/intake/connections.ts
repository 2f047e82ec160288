import type { IncomingMessage } from "../channel-api/channel.ts";
import { makeLink } from "../connections/attempts.ts";
import { finishWithProof } from "../connections/finish.ts";
import { disconnect } from "../connections/grants.ts";
import { linkText } from "../connections/link-text.ts";
import { type ServiceEntry, servicesOf } from "../connections/list.ts";
import type { ConnectionNeeds } from "../connections/needs.ts";
import { type Admitted, admit } from "../connections/rights.ts";
import type { Control, Said } from "../engine/services.ts";
import { parseCommand } from "../text/command.ts";
import type { Composer } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { mapStrings } from "../text/secrets.ts";
import { type Proof, proofIn, withoutProofs } from "../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { Wording } from "../text/wording/wording.ts";
import { type Menu, privately, showMenu } from "./menus.ts";

export const CONNECTIONS = "connections";

const ACTION = /^(?:(connect|连接|登录)|disconnect|断开)\s*(\S+)$/i;

/** What may be stored of a command. Whatever else follows `/connections` may be a mistyped code or address. */
export function withoutSignInSecrets(message: IncomingMessage): IncomingMessage {
  const command = parseCommand(message.text, [CONNECTIONS]);
  const isSecret = proofIn(message.text) || (command?.name === CONNECTIONS && !ACTION.test(command.rest));
  if (!isSecret) return message;
  return { ...message, text: `/${CONNECTIONS}`, origin: mapStrings(message.origin, withoutProofs) };
}

/** Finishes a sign-in before the message is stored, so that a redelivery which is stored first loses no grant. */
export async function proofControl(
  needs: ConnectionNeeds,
  { user }: Said,
  proof: Proof,
  composer: Composer,
): Promise<Control> {
  const { words } = needs;
  const { kind, notice } = await finishWithProof(needs, user, proof);
  const say = CONNECTION_WORDING[words.language].command;
  const next = kind === "connected" ? "" : say.newLink(words.instruction(`/${CONNECTIONS}`, composer));
  return async () => words.join(plain(notice), next);
}

/** Answers `/connections`, alone or with `connect NAME` or `disconnect NAME`. */
export async function connectionsControl(
  needs: ConnectionNeeds,
  message: Said,
  rest: string,
  composer: Composer,
): Promise<Control> {
  const { words } = needs;
  const { command: say, refused } = CONNECTION_WORDING[words.language];
  const answer =
    (text: string): Control =>
    async () =>
      plain(text);
  const [, connects, name] = ACTION.exec(rest) ?? [];
  if (rest && !name) return async () => usage(words, composer);
  const admission = await admit(needs, message.user);
  if (admission.kind === "refuse") return answer(admission.why);
  const { user, admin } = admission;
  const standings = await servicesOf(needs, user.id);
  if (!name && standings.length === 0) return answer(say.none);
  if (!name) {
    const items = standings.map((standing) => itemOf(standing, admission, words));
    return showMenu(needs, message, { name: CONNECTIONS, title: say.title, lead: say.lead, items });
  }

  const named = standings.filter(({ service }) => service.toLowerCase() === name.toLowerCase());
  if (connects) {
    const made = await makeLink(needs, user, named[0]?.service ?? name);
    if (made.kind === "refuse") return answer(made.why);
    return privately(needs, message, (where) => linkText(made.link, words, where));
  }
  // Where both are left, a person's own account goes before the one that everyone uses.
  const { grant, shared } =
    named.find((each) => each.grant && !each.shared) ?? named.find((each) => each.grant) ?? {};
  if (!grant) return answer(say.nothingToDisconnect);
  if (shared && !admin) return answer(refused.notAdmin);
  return async (tx) =>
    plain(
      (await disconnect(needs, tx, grant, user)) ? say.disconnected(grant.service) : say.nothingToDisconnect,
    );
}

function itemOf(
  { service, shared, offered, grant }: ServiceEntry,
  { admin }: Admitted,
  words: Wording,
): Menu["items"][0] {
  const say = CONNECTION_WORDING[words.language].command;
  const button = (action: "connect" | "disconnect"): { label: string; command: string }[] =>
    shared && !admin
      ? []
      : [{ label: say[action](service), command: `/${CONNECTIONS} ${action} ${service}` }];
  const works = grant && !grant.lapsed;
  return {
    label: shared ? say.shared(service) : service,
    value: works
      ? say.connected(grant.account, words.time(grant.createdAt))
      : grant
        ? say.lapsed
        : say.notConnected,
    buttons: [...(offered && !works ? button("connect") : []), ...(grant ? button("disconnect") : [])],
  };
}

function usage({ language, instruction }: Wording, composer: Composer): string {
  const say = CONNECTION_WORDING[language].command;
  const typed = (rest: string): string => instruction(`/${CONNECTIONS}${rest}`, composer);
  return say.usage(typed(""), typed(` connect ${say.name}`), typed(` disconnect ${say.name}`));
}
