import { counted, type Finding, warning } from "../runtime/findings.ts";
import { SCHEDULE_WORDING } from "../schedules/wording.ts";
import type { TroubledSchedules } from "../store/schedules/troubled.ts";
import type { CheckedFinding } from "./findings.ts";

/** One warning for each reason why schedules and reminders that were made in chat do not run. */
export function checkChatSchedules(read: () => Promise<TroubledSchedules[]>): Promise<CheckedFinding[]> {
  return read().then(
    (groups) => groups.map((group) => ({ ...describe(group), check: "schedules" })),
    // Before its first start, or an upgrade's, the database lacks the table. That is no finding.
    () => [],
  );
}

function describe({ trouble, count, ids }: TroubledSchedules): Finding {
  const which = `${counted(count, "schedule")} from chat (${ids.join(", ")}${count > ids.length ? ", …" : ""})`;
  return trouble === "overdue"
    ? warning(
        `${which} ${count === 1 ? "is" : "are"} overdue.`,
        "Keep `deskhand serve` running. If it runs, its log says whose rights it cannot look up.",
      )
    : warning(
        `${which} stopped${count === 1 ? "" : ", each"} because ${SCHEDULE_WORDING.en.stoppedFor[trouble]}.`,
        "Resume or delete them in the console, or as an admin with `/schedules all`.",
      );
}
