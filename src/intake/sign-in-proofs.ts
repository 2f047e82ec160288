import type { IncomingMessage } from "../channel-api/channel.ts";
import { LIFE_MINUTES } from "../connections/attempts.ts";
import { finishWithProof, type SignInOutcome, type Unproved } from "../connections/finish.ts";
import type { ConnectionNeeds } from "../connections/needs.ts";
import { finishKeptAddress, keepAddress } from "../connections/pasted.ts";
import type { Control, Said } from "../engine/services.ts";
import { findRun, insertRun } from "../store/messages.ts";
import { postDirect, postNotice } from "../store/outbox.ts";
import { PRIVATE } from "../store/ownership.ts";
import { parseCommand } from "../text/command.ts";
import { CONNECTIONS, connectionCommand } from "../text/connections-command.ts";
import { plain } from "../text/markdown.ts";
import { mapStrings } from "../text/secrets.ts";
import { hasMiscopiedProof, proofIn, withoutPastedSecrets } from "../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import { directTo, mailboxesOf } from "../waits/open.ts";
import { CONNECTION_ACTION } from "./connections.ts";
import { LENDING_ACTION } from "./lending.ts";
import { privately } from "./menus.ts";

/** The stored text of a message that held an address. */
const PASTED_ADDRESS = `/${CONNECTIONS} [address]`;

/** What may be stored of a message. Whatever else follows the bot's own `/connections` may be a mistyped proof. */
export function asStored(message: IncomingMessage, isAnswered = false): IncomingMessage {
  const command = isAnswered ? parseCommand(message.text, [CONNECTIONS]) : null;
  const isSecret =
    proofIn(message.text) ||
    (command?.name === CONNECTIONS &&
      ![CONNECTION_ACTION, LENDING_ACTION].some((action) => action.test(command.rest)));
  const text = isSecret ? `/${CONNECTIONS}` : withoutPastedSecrets(message.text);
  return text === message.text
    ? message
    : { ...message, text, origin: mapStrings(message.origin, withoutPastedSecrets) };
}

/** Stores a message that holds an address, for its run to finish the sign-in. False for a redelivery. */
export function queueAddress(
  needs: ConnectionNeeds,
  message: IncomingMessage,
  query: URLSearchParams,
): Promise<boolean> {
  const { db, queue } = needs.store;
  return db.transaction(async (tx) => {
    const run = await insertRun(tx, { ...asStored(message), text: PASTED_ADDRESS }, null);
    if (!run) return false;
    await keepAddress(needs, tx, message, query);
    await queue.enqueue(tx, "advance", run, "urgent");
    return true;
  });
}

/** Null for a message that is no attempt to finish a sign-in. */
export async function proofControl(
  needs: ConnectionNeeds & { runId?: string },
  message: Said,
): Promise<Control | null> {
  const { text, user } = message;
  if (text === PASTED_ADDRESS && needs.runId)
    return answer(needs, message, await finishKeptAddress(needs, message));
  const proof = proofIn(text);
  // A code is never stored, so it cannot wait for a directory. It needs no service.
  if (proof) return answer(needs, message, await finishWithProof({ ...needs, patient: false }, user, proof));
  const { signIns, redirectUrl } = needs.signInSetup;
  if (signIns.size === 0 || !hasMiscopiedProof(text, redirectUrl())) return null;
  return privately(needs, message, () => plain(CONNECTION_WORDING[needs.words.language].command.noProof));
}

function answer(needs: ConnectionNeeds, message: Said, { kind, notice, service }: SignInOutcome): Control {
  const { join, instruction, language } = needs.words;
  const say = CONNECTION_WORDING[language].command;
  const takesNewLink = kind === "stale" || service !== undefined;
  const connect = connectionCommand("connect", service ?? say.name);
  return privately(needs, message, (composer) =>
    join(plain(notice), takesNewLink ? say.newLink(instruction(connect, composer)) : ""),
  );
}

/** Tells a link's owner that its page shows a code. Someone else may have opened the link, so this never holds the code. */
export async function remindOfCode(
  { store, people, words }: ConnectionNeeds,
  { asked: { user, service }, runId }: Unproved,
): Promise<void> {
  const run = runId && (await findRun(store.db, runId));
  if (!run) return;
  const markdown = plain(CONNECTION_WORDING[words.language].command.awaitsCode(service, LIFE_MINUTES));
  if (PRIVATE.includes(run.channel))
    return store.db.transaction((tx) => postNotice(tx, store.queue, run, markdown));
  const [mailbox] = await mailboxesOf(people, [user.id], `code ${run.id}`, user.id);
  if (mailbox)
    await store.db.transaction((tx) => postDirect(tx, store.queue, run, directTo(mailbox, markdown)));
}
