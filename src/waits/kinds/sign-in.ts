import type { Card, CardButton } from "../../channel-api/card.ts";
import { failure } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { plain } from "../../text/markdown.ts";
import { oneLine } from "../../text/visible.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { SignInNeeded } from "../../tools/sign-in.ts";
import type { WaitKind } from "../kind.ts";

/** A sign-in wait's `args`. Its `tool` is the service. */
export type AskedSignIn = Pick<SignInNeeded, "reason" | "wanted"> & {
  /** Its call is known to be a write. Any other need not be named when it is given up. */
  forWrite: boolean;
  /** Another call of its run has the card and the link. */
  follows: boolean;
  /** The id of the grant that did not do, if there was one. */
  failedGrant: string | null;
};

export function signInOf({ args }: Pick<Wait, "args">): AskedSignIn {
  return args as AskedSignIn;
}

/** Others may read it, so it never holds the link. */
function draw(wait: Wait, words: Wording): Card {
  const { card, time, language } = words;
  const { code, verdict, expiresAt } = wait;
  const say = SIGN_IN_WORDING[language];
  const { cancel, cancelCommand } = QUESTION_WORDING[language];
  const titles: Record<string, string> = { ...say.title, expired: card.title.expired };
  const buttons: CardButton[] = [
    { action: "answer", label: say.newLink, command: say.newLinkCommand(code) },
    { action: "deny", label: cancel, command: cancelCommand(code) },
  ];
  return {
    ...{ kind: "question", signIn: true, approvalId: wait.id, code },
    title: titles[verdict ?? "open"] ?? card.title.voided,
    summary: say.summary[signInOf(wait).reason](wait.tool),
    args: [],
    facts: !verdict && expiresAt ? [{ label: say.waitsUntil, value: time(expiresAt) }] : [],
    status: oneLine(statusOf(wait, words)),
    buttons: verdict ? [] : buttons,
  };
}

function statusOf(wait: Wait, { language, time }: Wording): string {
  const say = SIGN_IN_WORDING[language];
  const { verdict, requester, decidedAt, expiresAt } = wait;
  const at = time((verdict === "expired" ? expiresAt : decidedAt) ?? new Date());
  if (!verdict) return say.waiting(requester.name);
  if (verdict === "signedIn" || verdict === "expired" || verdict === "voided") return say[verdict](at);
  if (verdict === "renewed") return say.renewed(requester.name, at);
  return QUESTION_WORDING[language].cancelled(requester.name, at);
}

/** A call that needs an account. The callback of a sign-in, its asker or its deadline ends it. */
export const signIn: WaitKind = {
  card: {
    actions: ["answer", "deny"],
    reserved: [],
    auditedAs: "sign-in",
    draw,
    intent: (_needs, _wait, { action }) => ({
      kind: "settle",
      verdict: action === "deny" ? "recalled" : "renewed",
    }),
  },
  describe: (summary) => `This waits for the person to sign in, and has not been done: ${summary}.`,
  resume(wait, { language, receipt }) {
    const { verdict, reason, tool: service } = wait;
    const { forWrite } = signInOf(wait);
    // A call that still lacks its account asks again, with a new link.
    if (verdict === "signedIn" || verdict === "renewed") return { kind: "replay" };
    if (verdict === "voided" && forWrite) return { kind: "cancel", why: reason ?? "" };
    const hint = "Do not try it again unless the person asks.";
    if (verdict !== "expired" && verdict !== "voided")
      return {
        kind: "settle",
        outcome: failure("voided", "The person cancelled the sign-in, and this did not run.", hint),
      };
    const say = SIGN_IN_WORDING[language];
    const why = verdict === "expired" ? say.notInTime(service) : (reason ?? "");
    return {
      kind: "settle",
      outcome: failure(verdict, why, hint),
      notice: (summary) => (forWrite ? receipt.voided(summary, plain(why)) : say.givenUp(plain(why))),
    };
  },
};
