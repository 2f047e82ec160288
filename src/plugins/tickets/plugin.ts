import type { Db } from "../../store/database.ts";
import type { ConfigKey } from "../config-key.ts";
import { definePlugin } from "../plugin.ts";
import { sourceOf, trackersConfig } from "./trackers/config.ts";

export const trackersKey: ConfigKey = {
  name: "trackers",
  description:
    "The Jira, Redmine, GitHub, GitLab or Linear trackers whose tickets are pulled and changed, by name.",
};

export const tickets = definePlugin({
  name: "tickets",
  options: trackersConfig,
  accounts: (trackers) => Object.entries(trackers).flatMap(([name, { kind }]) => [name, kind, "email"]),
  roles: (trackers) =>
    Object.entries(trackers).flatMap(([tracker, { roles = [] }]) =>
      roles.map((name, index) => ({ name, path: [tracker, "roles", index] })),
    ),
  async setup(trackers, { db, model, staff, log, timezone, events }) {
    const [{ deskOf }, { ticketTools }, { trackerChecks }, { eraseGone, keepInStep }] = await Promise.all([
      import("./desk.ts"),
      import("./tools.ts"),
      import("./trackers/checks.ts"),
      import("./trackers/background.ts"),
    ]);
    const desk = deskOf(trackers, { db: db as Db, staff, log, timezone });
    const stopping = new AbortController();
    let pulling: Promise<void> | undefined;
    return {
      tools: ticketTools(desk, model),
      checks: trackerChecks(desk.trackers),
      eventSources: desk.trackers.map(sourceOf),
      start() {
        pulling = keepInStep(desk, events, stopping.signal);
      },
      async removeOld(olderThanMs) {
        const { createSweeper, discardAbandoned } = await import("./import/sweep.ts");
        await discardAbandoned(createSweeper(desk.db));
        await eraseGone(desk, olderThanMs);
      },
      stop() {
        stopping.abort();
        return pulling;
      },
    };
  },
});
