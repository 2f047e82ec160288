import type { Card } from "../channel-api/card.ts";
import type { User } from "../channel-api/user.ts";
import { channelOf, type People } from "../gate/people.ts";
import { ADMIN } from "../gate/policy/config.ts";
import type { Db } from "../store/database.ts";
import { outcomesOf, type ShownWaits, showing, shownWith } from "../store/lists.ts";
import { askersIn } from "../store/messages.ts";
import { WEB } from "../store/ownership.ts";
import type { Store } from "../store/queue.ts";
import { isUnasked } from "../store/records/run.ts";
import { participantsOf, requestersOf, type Wait } from "../store/records/wait.ts";
import { type RunRequest, requestOf } from "../store/request.ts";
import { clip } from "../text/clip.ts";
import type { Redact } from "../text/secrets.ts";
import { oneLine } from "../text/visible.ts";
import { LIST_WORDING } from "../text/wording/lists.ts";
import type { Wording } from "../text/wording/wording.ts";
import { drawCard } from "./draw-list.ts";

// A card as someone sees it away from its conversation: in a direct message, a list of what waits, or the console.

export interface CopyNeeds {
  store: Store;
  people: People;
  words: Wording;
  conceal: Redact;
  consoleUrl?(): string;
}

const QUOTED_CHARS = 300;

/** The card that the wait's own conversation was shown, be it a list or its own. */
export async function postedCardOf(db: Db, wait: Wait, words: Wording): Promise<Card> {
  return drawCard(await shownWith(db, wait), words);
}

/**
 * The wait's card for this person. Of a list it shows the lines that they have a part in or may decide, or with
 * `whole` all of them. Without `quoting` it holds nothing of the conversation, for where others may read along.
 */
export async function cardFor(
  needs: CopyNeeds,
  wait: Wait,
  reader: User,
  { whole = false, quoting = true } = {},
): Promise<Card> {
  const { db } = needs.store;
  const people = needs.people.remembering();
  const isTheirs = async (each: Wait): Promise<boolean> => {
    if (whole || each.id === wait.id || people.isAmong(reader.id, participantsOf(each))) return true;
    return people.mayApprove(reader, each.terms, requestersOf(each), false).catch(() => false);
  };
  const { waits } = await shownWith(db, wait);
  const theirs = await Promise.all(waits.map(isTheirs));
  const shown = await showing(db, waits.filter((_, index) => theirs[index]) as ShownWaits["waits"]);
  return quoting ? copyOf(needs, shown, reader) : drawCard(shown, needs.words);
}

/** The card with its outcome, and with the asker's words and a link if this person could read them there. */
export async function copyOf(needs: CopyNeeds, shown: ShownWaits, reader: User): Promise<Card> {
  const { store, words, conceal } = needs;
  const [wait] = shown.waits;
  const card = drawCard(shown, words, await outcomesOf(store.db, shown.waits));
  if (needs.people.isAmong(reader.id, [wait.requesterId])) return card;
  const request = await requestOf(store.db, wait.runId);
  if (!request || !(await mayRead(needs, wait, request, reader))) return card;

  const say = LIST_WORDING[words.language].copy;
  const isTheirWords = !wait.requester.delegated && !isUnasked({ ...request, user: wait.requester });
  // Masking comes first, since a cut could hide a number from it.
  const quoted = isTheirWords ? clip(conceal(request.text), QUOTED_CHARS) : "";
  const asked = {
    label: oneLine(say.asked(wait.requester.name)),
    value: `“${oneLine(quoted.replace(/[“”]/g, '"'))}”`,
  };
  const url = await linkTo(needs, wait, request);
  return {
    ...card,
    facts: quoted ? card.facts.toSpliced(-1, 0, asked) : card.facts,
    ...(url && { link: { label: say.link, url } }),
  };
}

/** Fails closed. */
async function mayRead(
  { people, store }: CopyNeeds,
  wait: Wait,
  { address }: RunRequest,
  reader: User,
): Promise<boolean> {
  // An admin can open anyone's run there.
  if (wait.channel === WEB) return people.holds(reader.id, [ADMIN]).catch(() => false);
  const directory = people.directoryOn(wait.channel);
  if (!directory) return false;
  if (!directory.mayRead) return people.isAmong(reader.id, await askersIn(store.db, wait.conversationId));
  const identities = people.identitiesOf(reader.id).filter((id) => channelOf(id) === wait.channel);
  const answers = await Promise.allSettled(
    identities.map(async (id) => !directory.roomOf(address).direct && directory.mayRead?.(id, address)),
  );
  return answers.some((answer) => answer.status === "fulfilled" && answer.value === true);
}

async function linkTo(
  { people, consoleUrl }: CopyNeeds,
  wait: Wait,
  request: RunRequest,
): Promise<string | undefined> {
  if (wait.channel !== WEB)
    return people.directoryOn(wait.channel)?.linkTo?.(request.address, request.origin);
  const home = consoleUrl?.().replace(/\/$/, "");
  return home && `${home}/#/runs/${wait.runId}`;
}
