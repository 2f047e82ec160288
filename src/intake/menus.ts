import { randomUUID } from "node:crypto";
import { type Card, CHOICES } from "../channel-api/card.ts";
import type { Control, Said } from "../engine/services.ts";
import { channelOf } from "../gate/people.ts";
import { menuIdOf } from "../store/menus.ts";
import { type MenuCard, post, postDirect } from "../store/outbox.ts";
import { PRIVATE } from "../store/ownership.ts";
import { AS_TYPED, type Composer } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { oneLine } from "../text/visible.ts";
import { MENU_WORDING } from "../text/wording/menus.ts";
import type { DecisionNeeds } from "../waits/kind.ts";

/** A list of what is kept about someone. Pressing a button is sending its command, so it needs no code of its own. */
export interface Menu {
  /** The command that shows it, without its slash. */
  name: string;
  title: string;
  lead: string;
  items: { label: string; value: string; buttons: { label: string; command: string }[] }[];
}

type Needs = Pick<DecisionNeeds, "people" | "store" | "words">;

/** Answers a command so that only its author sees the answer. On a platform, `cards` take the text's place. */
export function privately(
  { people, store, words }: Needs,
  { channel, address, key, user }: Said,
  markdown: (composer: Composer) => string,
  { cards, hasLink = false }: { cards?: MenuCard[]; hasLink?: boolean } = {},
): Control {
  const say = MENU_WORDING[words.language];
  const directory = people.directoryOn(channel);
  const isPrivate = PRIVATE.includes(channel);
  const alone = isPrivate || directory?.roomOf(address).direct;
  const place = channelOf(user.id) === channel && directory?.directTo(user.id, key);
  return async (tx, run) => {
    if (directory && place) {
      const reply = { kind: "reply" as const, markdown: markdown(directory.composerAt(place.address)) };
      for (const message of cards ?? [reply])
        await postDirect(tx, store.queue, run, { channel, place, recipient: user, message });
      return alone ? "" : say.sent;
    }
    // An ordinary reply is kept, and shown to the model.
    if (!hasLink) return alone ? markdown(directory?.composerAt(address) ?? AS_TYPED) : say.noDirect;
    if (!isPrivate) return say.noDirect;
    await post(tx, store.queue, run, [{ kind: "link", markdown: markdown(AS_TYPED), recipient: user }]);
    return "";
  };
}

export function showMenu(needs: Needs, message: Said, menu: Menu): Control {
  const asText = ({ spell }: Composer): string => {
    const lines = menu.items.map(({ label, value, buttons }) =>
      [`- ${plain(`${label}: ${value}`)}`, ...buttons.map(({ command }) => `\`${spell(command)}\``)].join(
        " · ",
      ),
    );
    return [`**${plain(menu.title)}**`, plain(menu.lead), lines.join("\n")].join("\n\n");
  };
  const cards = pagesOf(menu.items).map((items): MenuCard => {
    const id = randomUUID();
    return { kind: "card", id, menu: cardOf({ ...menu, items }, menuIdOf(id)) };
  });
  return privately(needs, message, asText, { cards });
}

/** A card has room for few buttons. */
function pagesOf(items: Menu["items"]): Menu["items"][] {
  const pages: Menu["items"][] = [];
  for (const item of items) {
    const page = pages.at(-1);
    if (page && [...page, item].flatMap(({ buttons }) => buttons).length <= CHOICES.length) page.push(item);
    else pages.push([item]);
  }
  return pages;
}

function cardOf({ name, title, lead, items }: Menu, approvalId: string): Card {
  const buttons = items.flatMap((item) => item.buttons);
  return {
    ...{ kind: "question", approvalId, code: name, title, summary: lead, facts: [], status: "" },
    args: items.map(({ label, value }) => ({ label: oneLine(label), value: oneLine(value) })),
    buttons: CHOICES.flatMap((action, index) => (buttons[index] ? [{ ...buttons[index], action }] : [])),
  };
}
