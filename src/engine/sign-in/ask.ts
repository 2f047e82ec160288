import type { Connections } from "../../connections/connections.ts";
import { linkText } from "../../connections/link-text.ts";
import { ASK_REQUESTER } from "../../gate/policy/rules.ts";
import type { Gate } from "../../gate/screen.ts";
import type { Limits } from "../../runtime/limits.ts";
import { PRIVATE } from "../../store/ownership.ts";
import type { Store } from "../../store/queue.ts";
import {
  type Call,
  type Failure,
  failure,
  isScheduled,
  openWaitOf,
  type Run,
  type Shortfall,
} from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { isBehindEarlierFiring } from "../../store/sign-in-waits.ts";
import type { NewWait } from "../../store/waits.ts";
import { inConversation } from "../../text/composer.ts";
import { connectionCommand } from "../../text/connections-command.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import { TRIGGER_WORDING } from "../../text/wording/triggers.ts";
import type { Prerequisite } from "../../tools/prerequisite.ts";
import type { Registry } from "../../tools/registry.ts";
import { type AskedSignIn, signInOf } from "../../waits/kinds/sign-in.ts";
import { mailboxesOf, newWait } from "../../waits/open.ts";
import type { RunDraft } from "../draft.ts";
import type { Accounts } from "./accounts.ts";
import { letterWithLink, tellAdmins } from "./letters.ts";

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
  const connect = inConversation(draft.composer).spell(connectionCommand("connect", service));
  const mode = registry.sources.find(({ name }) => name === service)?.signIn?.mode;
  if (!mode) return shortfall;
  if (run.workflow?.direct) return refuse(say.noLink(service, connect));
  const { id, name, trigger } = run.user;
  // An alert must not wait for a sign-in, so its run goes on without.
  if (trigger && mode === "each") {
    const { notLent, notConnected } = TRIGGER_WORDING[gate.words.language].accounts;
    const allow = inConversation(draft.composer).spell(connectionCommand("allow", trigger));
    const isLent = needs.accounts.user.id === id;
    return refuse(isLent ? notConnected(name, service, connect) : notLent(trigger, name, service, allow));
  }
  const earlier = call.waits.filter(({ kind }) => kind === "signIn");
  const signIns = earlier.filter(({ verdict }) => verdict === "signedIn");
  if (signIns.length >= MOST_SIGN_INS || earlier.length >= MOST_LINKS) return refuse(say.tooOften(service));
  if (openSignIns(run, service).some((wait) => !signInOf(wait).follows))
    return void draft.waitUnseen(call, await waitOf(needs, call, wanted, true));

  if (mode === "shared" && (trigger || !(await gate.people.isAdmin(id)))) {
    await tellAdmins(needs, run, service, await failedGrantOf(needs, service));
    return refuse(say.needsAdmin(service, connect));
  }
  if (run.user.anonymous) return refuse(say.anonymous(service));
  if (isScheduled(run) && (await isBehindEarlierFiring(gate.db, run)))
    return void draft.stop(say.skipped(service));
  const isPrivate = PRIVATE.includes(run.channel);
  const wait = await waitOf(needs, call, wanted, false);
  const [mailbox] = isPrivate ? [] : await mailboxesOf(gate.people, [run.user.id], wait.id, run.user.id);
  if (!isPrivate && !mailbox) return refuse(say.noLink(service, connect));
  const answer = await connections.link({ user: run.user, service, wanted: wanted.wanted, runId: run.id });
  if (answer.kind === "refuse") return refuse(answer.why);

  const link = linkText(answer.link, gate.words);
  draft.wait(call, wait, mailbox && [letterWithLink(gate, run, mailbox, wanted, link)]);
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
  needs: SignInNeeds,
  call: Call,
  { service, reason, wanted }: Wanted,
  follows: boolean,
): Promise<NewWait> {
  const { draft, gate, limits } = needs;
  const failedGrant = await failedGrantOf(needs, service);
  const args: AskedSignIn = { reason, wanted, follows, failedGrant, forWrite: call.plan?.effect === "write" };
  // The call may have no plan yet.
  const summary = call.plan?.summary ?? gate.words.card.runTool(call.request.name);
  const own = { kind: "signIn", terms: ASK_REQUESTER, lifeMs: limits.approval } as const;
  return newWait(draft.run, call, own, { tool: service, args, summary });
}

async function failedGrantOf({ accounts }: SignInNeeds, service: string): Promise<string | null> {
  return (await accounts.seen(service))?.grantId ?? null;
}
