import { Router } from "express";
import type { Config } from "../config/load.ts";
import { samplePeople } from "../demo/people.ts";
import type { ApiNeeds } from "../http/api/needs.ts";
import { consoleRouter } from "../http/console.ts";
import { hooksRouter } from "../http/hooks.ts";
import { mcpRouter } from "../http/mcp/router.ts";
import { metricsRouter } from "../http/metrics.ts";
import { callbackRouter } from "../http/oauth-callback.ts";
import type { Status } from "../http/server.ts";
import { throttleTokens } from "../http/throttle.ts";
import type { Route } from "../plugins/plugin.ts";
import type { Built } from "./services.ts";
import type { Operations } from "./workspace.ts";

/** Everything that HTTP serves but for the health checks. */
export function allRouters(
  config: Config,
  { shared: services, library, telemetry, plugins, triggers, fire }: Built,
  { chat, toolCalls, tools }: Operations,
  needs: { status(): Promise<Status>; demoLink: string | null; desk: ApiNeeds["desk"] },
): Router[] {
  const { clients, publicUrl } = config;
  const { status, demoLink, desk } = needs;
  const origins = [...config.mcp.origins, ...(publicUrl ? [publicUrl] : [])];
  const demo = demoLink === null ? null : { link: demoLink, people: samplePeople(config.language) };
  return [
    ...(services.signInSetup.signIns.size > 0 ? [callbackRouter(services)] : []),
    ...plugins.routes.map(routerOf),
    hooksRouter({ ...services, triggers, fire }),
    throttleTokens(["/mcp", "/metrics"]),
    mcpRouter({ calls: toolCalls, clients, origins, log: services.log }),
    metricsRouter({ registry: telemetry.registry, db: services.store.db, clients, status }),
    consoleRouter({
      services,
      desk,
      inbox: chat,
      clients,
      publicUrl,
      origins,
      demo,
      schedules: config.schedules,
      triggers,
      status,
      inventory: tools.inventory,
      skillProblems: library.problems,
    }),
  ];
}

function routerOf(route: Route): Router {
  const method = route.method.toLowerCase() as Lowercase<Route["method"]>;
  return Router()[method](route.path, (request, response, next) => route.handle(request, response, next));
}
