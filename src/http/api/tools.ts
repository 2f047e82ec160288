import { Router } from "express";
import { listTools } from "../../engine/tool-listing.ts";
import { mapStrings } from "../../text/secrets.ts";
import type { ToolListing } from "../../tools/listing-shape.ts";
import { type ApiNeeds, viewerOf } from "./needs.ts";

const WAIT_MS = 8_000;

export function toolsRoutes({ services, inventory }: ApiNeeds): Router {
  return Router().get("/tools", async (_request, response) => {
    const { user, admin, words } = viewerOf(response);
    const { tools, sources } = listTools(await inventory(user.id, WAIT_MS), services.skills(), {
      ...services,
      words,
    });
    const shown = admin
      ? sources
      : sources.map((source) => ({ ...source, remedy: null, output: null, unusable: [] }));
    response.json(mapStrings({ tools, sources: shown } satisfies ToolListing, services.redact));
  });
}
