import type { VNode } from "preact";
import type { RunStatus, RunSummary } from "../../core/api.ts";
import { useLocale } from "../context.ts";

const TONES: Partial<Record<RunStatus, string>> = {
  answered: "good",
  working: "good",
  waiting: "warn",
  handed_off: "warn",
  failed: "bad",
  refused: "bad",
};

export function Status({ run: { status, helpful } }: { run: RunSummary }): VNode {
  const { words } = useLocale();
  return (
    <span class="row tight">
      <span class={`badge ${TONES[status] ?? ""}`}>{words.status[status]}</span>
      {helpful !== null && (
        <span class={helpful ? "badge" : "badge bad"}>
          {helpful ? words.chat.helpful : words.chat.unhelpful}
        </span>
      )}
    </span>
  );
}
