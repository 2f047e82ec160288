import type { VNode } from "preact";
import type { RunSummary } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";
import { Icon } from "./icon.tsx";

/** Who or what began a run. A trigger or a schedule only uses a person's rights, and must not pass for them. */
export function Asker({ user, unasked }: Pick<RunSummary, "user" | "unasked">): VNode {
  const words = useLocale().words.unasked;
  if (!unasked) return <>{user.name}</>;
  const isTrigger = unasked.kind === "trigger";
  return (
    <span class="asker">
      <Icon name={isTrigger ? "trigger" : "schedules"} />
      {isTrigger ? words.trigger(unasked.name, user.name) : words.schedule(user.name)}
    </span>
  );
}
