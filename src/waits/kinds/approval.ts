import type { Refusal } from "../../gate/judge.ts";
import { failure } from "../../store/records/run.ts";
import type { Settlement } from "../../store/waits.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import { LIST_WORDING } from "../../text/wording/lists.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Status, WaitCard, WaitKind } from "../kind.ts";
import { edit } from "./approval-edit.ts";

const LONGEST_REASON = 1_000;

const status: Status = ({ verdict, terms, votes, reason, leftOut }, { who, by, at }, words) => {
  const { card, join, language } = words;
  if (!verdict)
    return card.waitingFor(terms.quorum > 1 ? card.someOf(terms.quorum - votes.length, who) : who);
  if (verdict === "approved")
    return card.approvedBy(card.allOf(votes.map(({ user }) => user.name)) || by, at);
  if (leftOut) return LIST_WORDING[language].leftOutBy(by, at);
  if (verdict === "denied" || verdict === "withdrawn")
    return join(card[`${verdict}By`](by, at), reason ? card.because(reason) : "");
  if (verdict === "recalled") return card.withdrawnBy(by, at);
  if (verdict === "replaced") return CORRECTION_WORDING[language].card.replaced(by, at);
  return verdict === "edited" ? card.replacedBy(by, at) : card.voided(reason ?? "");
};

const intent: WaitCard["intent"] = (needs, wait, { action, values, user, approver }, { summary: intro }) => {
  const { card, form } = needs.words;
  if (action === "approve") return { kind: "vote" };
  if (action === "edit") return edit(needs, wait, user, values);
  if (action === "denyWithReason") {
    const fields = [{ name: "reason", label: form.reason, value: "", optional: true }];
    const labels = { title: card.button.deny, submit: card.button.deny, cancel: form.cancel };
    return { kind: "form", form: { ...labels, approvalId: wait.id, action: "deny", intro, fields } };
  }
  return denial(needs.words, approver, values?.reason);
};

/** Someone who could not have approved it only withdraws it. */
export function denial(
  { click }: Wording,
  approver: boolean,
  given = "",
  { leftOut = false } = {},
): Refusal | ({ kind: "settle" } & Settlement) {
  const reason = given.trim() || undefined;
  if (reason && reason.length > LONGEST_REASON)
    return { kind: "refuse", why: click.reasonTooLong(LONGEST_REASON) };
  return { kind: "settle", verdict: approver ? "denied" : "withdrawn", reason, leftOut };
}

/** A call that the policy puts to people. Votes, a denial, an edit or its deadline end it. */
export const approval: WaitKind = {
  card: {
    actions: ["approve", "deny", "edit", "denyWithReason"],
    reserved: ["approve"],
    auditedAs: "request",
    status,
    intent,
  },
  describe: (summary) => `This waits for approval on its card, and has not been done: ${summary}.`,
  resume({ verdict, reason, decidedBy, requester, editedArgs }, { receipt }, status) {
    if (verdict === "approved") return { kind: "go_on" };
    if (editedArgs) return { kind: "check_again", args: editedArgs };
    if (verdict === "expired") {
      const why = "Nobody decided in time, and the change did not run.";
      const outcome = failure("expired", why, "Do not try it again unless the person asks.");
      return { kind: "settle", outcome, notice: receipt.expired };
    }
    if (verdict === "voided") return { kind: "cancel", why: reason ?? "" };
    if (verdict === "recalled" || verdict === "replaced") {
      const why = "The person withdrew the change in a later message, and it did not run.";
      return {
        kind: "settle",
        outcome: failure("denied", why, "That message is seen to. Do not try it again."),
      };
    }
    const given = reason ? ` Their reason: ${JSON.stringify(reason)}` : "";
    const why = `The change was ${verdict} by ${decidedBy?.name}, and did not run.${given}`;
    const outcome = failure("denied", why, "Do not try it again. Say briefly that nothing was changed.");
    // A card that is redrawn notifies nobody.
    const notice = (summary: string): string => receipt.denied(summary, status());
    return { kind: "settle", outcome, ...(decidedBy?.id !== requester.id && { notice }) };
  },
};
