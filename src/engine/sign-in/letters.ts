import { ADMIN } from "../../gate/policy/config.ts";
import type { Gate } from "../../gate/screen.ts";
import { type Direct, postDirect } from "../../store/outbox.ts";
import type { Store } from "../../store/queue.ts";
import { isScheduled, type Run } from "../../store/records/run.ts";
import { claimTally } from "../../store/tally.ts";
import { clip } from "../../text/clip.ts";
import { AS_TYPED } from "../../text/composer.ts";
import { connectionCommand } from "../../text/connections-command.ts";
import { plain } from "../../text/markdown.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import type { SignInNeeded } from "../../tools/sign-in.ts";
import { directTo, type Mailbox, mailboxesOf } from "../../waits/open.ts";

const TELL_ADMINS_EVERY_MS = 86_400_000;
const SCHEDULE_CHARS = 80;

/** It arrives away from its conversation, so it says what it is about. */
export function letterWithLink(
  gate: Gate,
  run: Run,
  mailbox: Mailbox,
  { service, reason }: Pick<SignInNeeded, "service" | "reason">,
  link: string,
): Direct {
  const { direct, summary } = SIGN_IN_WORDING[gate.words.language];
  const why = plain(summary[reason](service));
  const about = isScheduled(run)
    ? direct.schedule(plain(clip(run.text, SCHEDULE_CHARS)), why)
    : direct.request(why);
  return directTo(mailbox, [about, link, direct.later(howToConnect(gate, mailbox, service))].join("\n\n"));
}

/** Once a day for each grant that fails, however many people ask. */
export async function tellAdmins(
  { gate, store }: { gate: Gate; store: Store },
  run: Run,
  service: string,
  failedGrant: string | null,
): Promise<void> {
  const { people, words } = gate;
  const say = SIGN_IN_WORDING[words.language].direct;
  const { ids } = await people.approversUnder({ approvers: [ADMIN], quorum: 1, rule: null }, []);
  const letters = (await mailboxesOf(people, ids, run.id)).map((mailbox) =>
    directTo(mailbox, say.admin(plain(run.user.name), plain(service), howToConnect(gate, mailbox, service))),
  );
  await store.db.transaction(async (tx) => {
    if (await claimTally(tx, `admins told of ${service} ${failedGrant ?? ""}`, TELL_ADMINS_EVERY_MS))
      for (const letter of letters) await postDirect(tx, store.queue, run, letter);
  });
}

function howToConnect({ people, words }: Gate, { channel, place }: Mailbox, service: string): string {
  const composer = people.directoryOn(channel)?.composerAt(place.address) ?? AS_TYPED;
  return words.instruction(connectionCommand("connect", service), composer);
}
