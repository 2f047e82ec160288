import { failure, type Outcome } from "../../store/records/run.ts";
import { markWrite } from "../../store/writes.ts";
import type { WaitKind } from "../kind.ts";

/** A write that gave no result. A person says whether it happened, unless the result comes first. It never expires. */
export const unknownOutcome: WaitKind = {
  card: {
    actions: ["happened", "notHappened"],
    reserved: ["happened", "notHappened"],
    // Someone must be able to answer when its approvers have gone.
    adminsToo: true,
    auditedAs: "inquiry",
    status({ verdict, reason }, { who, by, at }, { card }) {
      if (verdict === "happened" || verdict === "notHappened") return card[verdict](by, at);
      return verdict ? (reason ?? "") : card.inquiring(who);
    },
    intent: (_, { callId }, { action }) => ({
      kind: "settle",
      verdict: action === "happened" ? action : "notHappened",
      alongside: (tx) => markWrite(tx, callId, action === "happened" ? "done" : "not_happened"),
    }),
  },
  describe: (summary) => `The outcome of this is unknown, and a person must check it: ${summary}.`,
  resume({ verdict, decidedBy }, { receipt }, status) {
    const text = `No clear result came back, but ${decidedBy?.name} checked and confirmed that the change was made.`;
    const why = `No clear result came back, and ${decidedBy?.name} checked and found that the change was not made.`;
    const hint = "Say so. It is tried again only if the person asks, with a new approval.";
    const outcome: Outcome =
      verdict === "happened" ? { kind: "success", output: { text } } : failure("not_happened", why, hint);
    return { kind: "settle", outcome, notice: (summary) => receipt.answered(summary, status()) };
  },
};
