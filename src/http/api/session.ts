import express, { type CookieOptions, type Request, type Response, type Router } from "express";
import { z } from "zod";
import { endSession, newSecret, saveSession, switchSession } from "../../store/console/sessions.ts";
import { pausedBy } from "../../store/control.ts";
import { questionsFor, waitingForViewer } from "./approvals.ts";
import { COOKIE, cookieOf, Door } from "./door.ts";
import { type ApiNeeds, HttpError, viewerOf } from "./needs.ts";
import { jsonBody, read, wordingOf } from "./request.ts";
import type { Session } from "./shapes.ts";
import { isHttps, isSameOrigin } from "./site.ts";

const SESSION_MS = 7 * 86_400_000;

const credential = z.union(
  [z.object({ token: z.string().trim() }), z.object({ link: z.string().trim() })],
  "send { token } or { link }",
);

/** Signs people in. Nothing that is mounted after it is reached by anyone else. */
export function sessionRoutes(needs: ApiNeeds): Router {
  const { publicUrl, demo, services } = needs;
  const { db } = services.store;
  const door = new Door(needs);
  const cookie = (request: Request): CookieOptions => ({
    httpOnly: true,
    sameSite: "strict",
    secure: isHttps(request, publicUrl),
  });
  const router = express.Router();

  router.post("/session", jsonBody, async (request, response) => {
    if (request.headers.origin !== undefined && !isSameOrigin(request, publicUrl)) {
      throw new HttpError(403, "cross_site", wordingOf(request).crossSite);
    }
    const given = read(request, "body", credential);
    const secret = newSecret();
    const session =
      "token" in given
        ? door.sessionForToken(request, given.token, secret)
        : await door.sessionForLink(request, given.link, secret);
    Object.assign(response.locals, { viewer: await door.admit(request, session.user), via: session.via });
    await endSession(db, cookieOf(request));
    await saveSession(db, secret, session, SESSION_MS);
    response.cookie(COOKIE, secret, { ...cookie(request), maxAge: SESSION_MS });
    response.json(await describe(needs, response));
  });

  router.use(async (request, response, next) => {
    const { user, via } = await door.identify(request);
    Object.assign(response.locals, { viewer: await door.admit(request, user), via });
    next();
  });

  router.get("/session", async (_request, response) => void response.json(await describe(needs, response)));

  router.delete("/session", async (request, response) => {
    await endSession(db, cookieOf(request));
    response.clearCookie(COOKIE, cookie(request)).json({});
  });

  router.post("/session/person", jsonBody, async (request, response) => {
    const { id } = read(request, "body", z.object({ id: z.string() }));
    const person = response.locals.via === "demo" && demo?.people.find((sample) => sample.id === id);
    if (!person) throw new HttpError(403, "demo_only", wordingOf(request).demoOnly);
    const { role: _, ...user } = person;
    await switchSession(db, cookieOf(request), user);
    response.locals.viewer = await door.admit(request, user);
    response.json(await describe(needs, response));
  });
  return router;
}

async function describe({ services, demo }: ApiNeeds, response: Response): Promise<Session> {
  const { user, admin } = viewerOf(response);
  const { fileSize, filesPerMessage, messageChars } = services.limits;
  const samples = response.locals.via === "demo" ? (demo?.people ?? []) : [];
  return {
    user: { id: user.id, name: user.name },
    admin,
    language: services.language,
    timezone: services.timezone,
    hasModel: services.model !== null,
    pausedBy: (await pausedBy(services.store.db))?.name ?? null,
    waiting: (await waitingForViewer(services, viewerOf(response))).count,
    questions: (await questionsFor(services, viewerOf(response))).length,
    limits: { fileSize, files: filesPerMessage, messageChars },
    samplePeople: samples.map(({ id, name, role }) => ({ id, name, role })),
  };
}
