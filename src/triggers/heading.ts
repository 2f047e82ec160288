import type { MenuCard } from "../store/outbox.ts";
import type { Firing } from "../store/triggers/firings.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import type { Wording } from "../text/wording/wording.ts";

type Shown = Pick<Firing, "id" | "trigger" | "lines" | "count" | "startedAt" | "lastAt">;

/** What opens a firing's thread. It is a card, since those are plain text and can be redrawn. */
export function headingOf({ id, trigger, lines, count, startedAt, lastAt }: Shown, words: Wording): MenuCard {
  const say = TRIGGER_WORDING[words.language];
  const first = words.time(startedAt);
  const status = count === 1 ? say.once(first) : say.repeated(words.number(count), first, words.time(lastAt));
  const about = { kind: "question", approvalId: id, code: trigger, title: say.title(trigger) } as const;
  return { kind: "card", id, menu: { ...about, summary: "", args: lines, facts: [], status, buttons: [] } };
}
