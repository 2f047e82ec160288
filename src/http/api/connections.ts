import { type Response, Router } from "express";
import { z } from "zod";
import { makeLink } from "../../connections/attempts.ts";
import { finishWithProof } from "../../connections/finish.ts";
import { disconnect } from "../../connections/grants.ts";
import { type GrantSummary, listGrants, servicesOf } from "../../connections/list.ts";
import type { ConnectionNeeds } from "../../connections/needs.ts";
import { admit } from "../../connections/rights.ts";
import { EVERYONE } from "../../store/connections/grants.ts";
import { proofIn } from "../../text/sign-in-proofs.ts";
import { CONNECTION_WORDING } from "../../text/wording/connections.ts";
import { type ApiNeeds, HttpError, viewerOf } from "./needs.ts";
import { jsonBody, read } from "./request.ts";
import type { Connection, ConnectionList, ConnectionNotice, SignInLink } from "./shapes.ts";

const proofBody = z.object({ text: z.string().max(10_000) });

export function connectionRoutes({ services }: ApiNeeds): Router {
  const needsFor = (response: Response): ConnectionNeeds => ({
    ...services,
    words: viewerOf(response).words,
  });
  const router = Router();

  router.get("/connections", async (_request, response) => {
    const { user, admin } = viewerOf(response);
    const entries = await servicesOf(services, user.id);
    const all = admin ? await listGrants(services) : [];
    response.json({
      services: entries.map(({ grant, ...entry }) => ({
        ...entry,
        connection: grant && shapeOf(grant),
      })),
      others: all.filter(({ id }) => !entries.some(({ grant }) => grant?.id === id)).map(shapeOf),
    } satisfies ConnectionList);
  });

  router.post("/connections/link", jsonBody, async (request, response) => {
    const { service } = read(request, "body", z.object({ service: z.string() }));
    const made = await makeLink(needsFor(response), { user: viewerOf(response).user, service });
    if (made.kind === "refuse") throw new HttpError(400, "no_link", made.why);
    const { url, expiresAt } = made.link;
    response.json({ url, expiresAt: expiresAt.toISOString() } satisfies SignInLink);
  });

  router.post("/connections/proof", jsonBody, async (request, response) => {
    const { user, words } = viewerOf(response);
    // As if it followed the command, after which a code needs no prefix.
    const proof = proofIn(`/connections ${read(request, "body", proofBody).text.trim()}`);
    if (!proof) throw new HttpError(400, "no_proof", CONNECTION_WORDING[words.language].command.noProof);
    const { kind, notice } = await finishWithProof(needsFor(response), user, proof);
    if (kind !== "connected") throw new HttpError(400, "not_connected", notice);
    response.json({ notice } satisfies ConnectionNotice);
  });

  router.delete("/connections/:id", async (request, response) => {
    const { user, words } = viewerOf(response);
    const admission = await admit(needsFor(response), user);
    if (admission.kind === "refuse") throw new HttpError(403, "refused", admission.why);
    const owners = admission.admin ? undefined : services.people.identitiesOf(user.id);
    const grant = (await listGrants(services, owners)).find(({ id }) => id === request.params.id);
    const say = CONNECTION_WORDING[words.language].command;
    const ended = grant && (await disconnect(services, grant, user));
    if (!ended) throw new HttpError(404, "not_found", say.nothingToDisconnect);
    response.json({ notice: say[ended](grant.service) } satisfies ConnectionNotice);
  });
  return router;
}

function shapeOf({ owner, user, createdAt, ...grant }: GrantSummary): Connection {
  const by = { id: user.id, name: user.name };
  return { ...grant, shared: owner === EVERYONE, by, at: createdAt.toISOString() };
}
