import type { VNode } from "preact";
import type { RunStatus, RunSummary } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";

const TONES: Partial<Record<RunStatus, string>> = {
  answered: "good",
  working: "good",
  waiting: "warn",
  handed_off: "warn",
  delayed: "warn",
  undelivered: "bad",
  failed: "bad",
  refused: "bad",
};

type Standing = Pick<RunSummary, "status" | "trouble" | "helpful">;

export function Status({ run: { status, trouble, helpful } }: { run: Standing }): VNode {
  const { words } = useLocale();
  return (
    <span class="row tight">
      <span class={`badge ${TONES[status] ?? ""}`}>{words.status[status]}</span>
      {trouble && trouble !== status && (
        <span class={`badge ${TONES[trouble]}`}>{words.delivery.some[trouble]}</span>
      )}
      {helpful !== null && (
        <span class={helpful ? "badge" : "badge bad"}>
          {helpful ? words.chat.helpful : words.chat.unhelpful}
        </span>
      )}
    </span>
  );
}
