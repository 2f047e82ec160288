import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { sightOf } from "../../src/plugins/tickets/desk.ts";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { ticketTools } from "../../src/plugins/tickets/tools.ts";
import { trackerSyncs, trackerWatches } from "../../src/plugins/tickets/trackers/schema.ts";
import { syncStatusOf } from "../../src/plugins/tickets/trackers/status.ts";
import { sync, type Wish } from "../../src/plugins/tickets/trackers/sync.ts";
import { announce, keepWatch } from "../../src/plugins/tickets/trackers/watch/announce.ts";
import type { Db } from "../../src/store/database.ts";
import type { ToolContext } from "../../src/tools/tool.ts";
import { recordingEvents } from "../support/events.ts";
import type { Backstage } from "../support/trackers/backstage.ts";
import { type Seen, startProxy } from "../support/trackers/proxy.ts";
import { contextWith, deskOn } from "../tickets/desk.ts";

/** A store and its tools, with the tracker `ops` behind a proxy. `more` adds to its settings and to the config. */
export async function connected(db: Db, backstage: Backstage, { settings: more, ...config }: any = {}) {
  await db.delete(trackerSyncs);
  await db.delete(trackerWatches);
  const proxy = await startProxy(backstage.settings.url);
  const trackers = { ops: { ...backstage.settings, url: proxy.url, ...more }, ...config.trackers };
  const desk = deskOn(db, { ...config, trackers });
  const settings = desk.trackers[0]!;
  const tool = (name: string) => ticketTools(desk, () => null).find((each) => each.name === name)!;
  onTestFinished(() => expect(backstage.violations).toEqual([]));

  /** Checks the arguments and draws the card, as the run loop does. Each `run` is one attempt. */
  async function propose(name: string, given: any, overrides: Partial<ToolContext> = {}) {
    const callId = randomUUID();
    const context = contextWith({ callId, idempotencyKey: callId, ...overrides });
    const args = await tool(name).check(given, context);
    const card = await tool(name).preview?.(args, context);
    async function run(attempt: Partial<ToolContext> = {}) {
      expect(await tool(name).check(args, { ...context, settled: true })).toEqual(args);
      return (await tool(name).run(args, { ...context, ...attempt })) as {
        markdown: string;
        data: any;
        file?: any;
      };
    }
    return { args, card, run };
  }

  const pull = (wish: Partial<Wish> = {}) =>
    sync(desk, settings, {
      signal: new AbortController().signal,
      patienceMs: 5_000,
      comments: true,
      ...wish,
    });
  const status = async () => (await syncStatusOf(desk, [settings]))[0]!;

  /** Begins a pull, and ends it as a crash would once it has stored a page. */
  async function cutOffAfterAPage() {
    const crash = new AbortController();
    const hasPage = async () => ((await status()).pulling?.read ?? 0) > 0;
    proxy.spoil({
      when: () => true,
      times: Infinity,
      before: async () => (await hasPage()) && crash.abort(),
    });
    await expect(pull({ signal: crash.signal })).rejects.toThrow();
    proxy.mend();
  }

  const events = recordingEvents("tracker:ops");
  const tell = () => announce(db, events, settings, new AbortController().signal);
  /** Pulls, and gives what triggers have been told since the last call. */
  async function news(wish: Partial<Wish> = {}) {
    await pull(wish);
    await tell();
    return events.emitted
      .splice(0)
      .map(({ body }) => [body.change, body.ticket.title, ...body.changed].join(" "));
  }

  const shown = async () =>
    db
      .select()
      .from(tickets)
      .where((await sightOf(desk, null)).where)
      .orderBy(tickets.title);
  return {
    ...{ desk, settings, proxy, propose, shown },
    titles: async () => (await shown()).map(({ title }) => title),
    call: async (...asked: Parameters<typeof propose>) => (await propose(...asked)).run(),
    ...{ events, tell, news, watch: () => keepWatch(db, "ops") },
    ...{ sync: pull, status, cutOffAfterAPage },
    isWrite: (request: Seen) => backstage.isWrite?.(request) ?? request.method !== "GET",
  };
}
