import { Router } from "express";
import { Gauge, Registry } from "prom-client";
import type { Db } from "../store/database.ts";
import { type Backlog, readBacklog } from "../store/gauges.ts";
import { isLocal } from "./api/site.ts";
import { type Clients, clientOf } from "./clients.ts";
import type { Status } from "./server.ts";

export interface MetricsNeeds {
  registry: Registry;
  db: Db;
  clients: Clients;
  status(): Promise<Status>;
}

type Sample = [labels: Record<string, string>, value: number | boolean];

export function metricsRouter({ registry, db, clients, status }: MetricsNeeds): Router {
  return Router().get("/metrics", async (request, response) => {
    if (!isLocal(request) && !clientOf(request.headers.authorization, clients)) {
      response.status(401).set("WWW-Authenticate", "Bearer").type("text");
      response.send("Send a token from `clients` in the config, as Authorization: Bearer TOKEN.\n");
      return;
    }
    const now = await status();
    // An outage is when the other figures matter most. It shows as deskhand_database_up 0.
    const backlog = now.database.ready ? await readBacklog(db).catch(() => null) : null;
    const text = await Registry.merge([registry, gaugesOf(now, backlog)]).metrics();
    response.set({ "Content-Type": registry.contentType, "Cache-Control": "no-store" }).end(text);
  });
}

/** Made afresh for each scrape, so that a figure that could not be read is absent and never stale. */
function gaugesOf({ channels, servers }: Status, backlog: Backlog | null): Registry {
  const registry = new Registry();
  const add = (name: string, help: string, samples: Sample[]): void => {
    const [first] = samples;
    if (!first) return;
    const labelNames = Object.keys(first[0]);
    const gauge = new Gauge({ name: `deskhand_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) gauge.inc(labels, Number(value));
  };
  const channelsUp = Object.entries(channels).map(([channel, { ready }]): Sample => [{ channel }, ready]);
  const serversUp = Object.entries(servers).map(([server, { ready }]): Sample => [{ server }, ready]);
  const figures = Object.entries(channels).flatMap(([channel, health]) =>
    Object.entries(health.figures ?? {}).map(([figure, value]): Sample => [{ channel, figure }, value]),
  );
  add("database_up", "1 while the database answers.", [[{}, backlog !== null]]);
  add("channel_up", "1 while the channel is connected.", channelsUp);
  add("channel_figure", "A figure that the channel keeps, such as calls made this month.", figures);
  add("mcp_server_up", "1 while the MCP server is connected.", serversUp);
  if (!backlog) return registry;
  add("pending_approvals", "Approvals that wait for a decision.", [[{}, backlog.pendingApprovals]]);
  add("pending_sign_ins", "Calls that wait for a sign-in.", [[{}, backlog.pendingSignIns]]);
  add("unknown_writes", "Writes whose outcome nobody has settled.", [[{}, backlog.unknownWrites]]);
  add("undelivered_messages", "Messages that are still being tried, or were given up on.", [
    [{ state: "pending" }, backlog.pendingMessages],
    [{ state: "failed" }, backlog.failedMessages],
  ]);
  add(
    "delivery_obstacles",
    "Undelivered messages, by what stopped them.",
    backlog.undelivered.map(({ channel, state, obstacle, count }) => [{ channel, state, obstacle }, count]),
  );
  add("paused", "1 while writes are paused.", [[{}, backlog.paused]]);
  return registry;
}
