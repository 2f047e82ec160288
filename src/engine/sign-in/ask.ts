import type { Connections } from "../../connections/connections.ts";
import { linkText } from "../../connections/link-text.ts";
import { ADMIN } from "../../gate/policy/config.ts";
import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import type { Gate } from "../../gate/screen.ts";
import type { Limits } from "../../runtime/limits.ts";
import { type Direct, postDirect } from "../../store/outbox.ts";
import { WEB } from "../../store/ownership.ts";
import type { Store } from "../../store/queue.ts";
import {
  type Call,
  type Failure,
  failure,
  openWaitOf,
  type Run,
  SCHEDULE_KEY,
  type Shortfall,
} from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { isBehindEarlierFiring } from "../../store/sign-in-waits.ts";
import { claimTally } from "../../store/tally.ts";
import type { NewWait } from "../../store/waits.ts";
import { TERMINAL } from "../../terminal/channel.ts";
import { clip } from "../../text/clip.ts";
import { AS_TYPED, type Composer, inConversation } from "../../text/composer.ts";
import { plain } from "../../text/markdown.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import type { Prerequisite } from "../../tools/prerequisite.ts";
import type { Registry } from "../../tools/registry.ts";
import { type AskedSignIn, signInOf } from "../../waits/kinds/sign-in.ts";
import { directTo, type Mailbox, mailboxesOf, newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";
import type { Accounts } from "./accounts.ts";

export type SignInNeeds = {
  draft: RunDraft;
  gate: Gate;
  store: Store;
  registry: Registry;
  accounts: Accounts;
  connections: Connections;
  limits: Limits;
};

type Wanted = Extract<Prerequisite, { kind: "signIn" }>;

/** For one call: the sign-ins that did not help, and the links that it was sent. */
const MOST_SIGN_INS = 3;
const MOST_LINKS = 10;
const TELL_ADMINS_EVERY_MS = 86_400_000;
const SCHEDULE_CHARS = 80;

/** Has a call wait for a sign-in, and commits nothing. Returns why it must fail instead. */
export async function waitForSignIn(
  needs: SignInNeeds,
  call: Call,
  shortfall: Shortfall,
  wanted: Wanted,
): Promise<Failure | undefined> {
  const { draft, gate, registry, connections } = needs;
  const { run } = draft;
  const { service } = wanted;
  const say = SIGN_IN_WORDING[gate.words.language];
  const refuse = (why: string): Failure =>
    failure("unavailable", why, "Do not try it again in this request.");
  const connect = inConversation(draft.composer).spell(connectCommand(service));
  const mode = registry.sources.find(({ name }) => name === service)?.signIn?.mode;
  if (!mode) return shortfall;
  if (run.workflow?.direct) return refuse(say.noLink(service, connect));
  const earlier = call.waits.filter(({ kind }) => kind === "signIn");
  const signIns = earlier.filter(({ verdict }) => verdict === "signedIn");
  if (signIns.length >= MOST_SIGN_INS || earlier.length >= MOST_LINKS) return refuse(say.tooOften(service));
  if (openSignIns(run, service).some((wait) => !signInOf(wait).follows))
    return void draft.waitUnseen(call, await waitOf(needs, call, wanted, true));

  if (mode === "shared" && !(await gate.people.isAdmin(run.user.id))) {
    await tellAdmins(needs, service);
    return refuse(say.needsAdmin(service, connect));
  }
  if (run.user.anonymous) return refuse(say.anonymous(service));
  if (run.key.startsWith(SCHEDULE_KEY) && (await isBehindEarlierFiring(gate.db, run)))
    return void Object.assign(run, { stopped: true, error: say.skipped(service) });
  // These are read by their asker alone.
  const isPrivate = run.channel === WEB || run.channel === TERMINAL;
  const wait = await waitOf(needs, call, wanted, false);
  const [mailbox] = isPrivate ? [] : await mailboxesOf(gate.people, [run.user.id], wait.id, run.user.id);
  if (!isPrivate && !mailbox) return refuse(say.noLink(service, connect));
  const answer = await connections.link(run.user, service, wanted.wanted);
  if (answer.kind === "refuse") return refuse(answer.why);

  const composer = mailbox ? composerOf(needs, mailbox) : AS_TYPED;
  const link = linkText(answer.link, gate.words, composer);
  draft.wait(call, wait, mailbox && [directTo(mailbox, letter(needs, wait, link, composer))]);
  if (!mailbox) draft.showLink(wait, link);
  return undefined;
}

/** What the run has open for a service. They share the card and the link of the first. */
export function openSignIns({ calls }: Run, service: string): Wait[] {
  return calls
    .flatMap((call) => openWaitOf(call) ?? [])
    .filter(({ kind, tool }) => kind === "signIn" && tool === service);
}

async function waitOf(
  { draft, gate, accounts, limits }: SignInNeeds,
  call: Call,
  { service, reason }: Wanted,
  follows: boolean,
): Promise<NewWait> {
  const args: AskedSignIn = { reason, follows, failedGrant: (await accounts.seen(service))?.grantId ?? null };
  // The call may have no plan yet.
  const summary = call.plan?.summary ?? gate.words.card.runTool(call.request.name);
  const own = { kind: "signIn", terms: ASK_REQUESTER, lifeMs: limits.approval } as const;
  return newWait(draft.run, call, own, { tool: service, args, summary });
}

/** It arrives away from its conversation, so it says what it is about. */
function letter(
  { draft: { run }, gate: { words } }: SignInNeeds,
  wait: Wait,
  link: string,
  composer: Composer,
): string {
  const { direct, summary, newLinkCommand } = SIGN_IN_WORDING[words.language];
  const why = plain(summary[signInOf(wait).reason](wait.tool));
  const about = run.key.startsWith(SCHEDULE_KEY)
    ? direct.schedule(plain(clip(run.text, SCHEDULE_CHARS)), why)
    : direct.request(why);
  return [about, link, direct.later(words.instruction(newLinkCommand(wait.code), composer))].join("\n\n");
}

/** Once a day for each grant that fails, however many people ask. */
async function tellAdmins(needs: SignInNeeds, service: string): Promise<void> {
  const { draft, gate, store, accounts } = needs;
  const { people, words } = gate;
  const { run } = draft;
  const name = `admins told of ${service} ${(await accounts.seen(service))?.grantId ?? ""}`;
  const { ids } = await people.approversUnder({ approvers: [ADMIN], quorum: 1, rule: null }, []);
  const notices = (await mailboxesOf(people, ids, run.id)).map((mailbox): Direct => {
    const command = words.instruction(connectCommand(service), composerOf(needs, mailbox));
    return directTo(
      mailbox,
      SIGN_IN_WORDING[words.language].direct.admin(plain(run.user.name), plain(service), command),
    );
  });
  await store.db.transaction(async (tx) => {
    if (await claimTally(tx, name, TELL_ADMINS_EVERY_MS))
      for (const notice of notices) await postDirect(tx, store.queue, run, notice);
  });
}

function composerOf({ gate }: SignInNeeds, { channel, place }: Mailbox): Composer {
  return gate.people.directoryOn(channel)?.composerAt(place.address) ?? AS_TYPED;
}

function connectCommand(service: string): string {
  return `/connections connect ${service}`;
}
