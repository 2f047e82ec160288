import type { ServiceEvent } from "../../src/plugins/events.ts";

/** Takes each id once, as the real one does. `copies` holds every delivery. */
export function recordingEvents(...watched: string[]) {
  const events = {
    emitted: [] as (ServiceEvent & { body: any })[],
    copies: [] as ServiceEvent[],
    beforeCommit: async () => {},
    afterCommit: async () => {},
    isWatched: (source: string) => watched.includes(source),
    async emit(event: ServiceEvent) {
      await events.beforeCommit();
      if (!events.copies.some(({ id, source }) => id === event.id && source === event.source))
        events.emitted.push(event);
      events.copies.push(event);
      await events.afterCommit();
    },
  };
  return events;
}
