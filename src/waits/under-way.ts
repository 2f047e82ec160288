import { isMidway, type Wait } from "../store/records/wait.ts";
import { DIALOGUE_WORDING } from "../text/wording/dialogue.ts";
import type { Wording } from "../text/wording/wording.ts";

/** What a card's status must add if its write has been sent, and turning the card down does not call that off. */
export function underWayNote(wait: Wait, { language }: Wording): string {
  const needsNone = ["answered", "approved", "voided"].includes(wait.verdict ?? "");
  return isMidway(wait) && !needsNone ? DIALOGUE_WORDING[language].underWay : "";
}
