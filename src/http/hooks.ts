import express, { type Request, type Response, Router } from "express";
import type { Json } from "../json/json.ts";
import { parseOutside } from "../json/outside.ts";
import { MEBIBYTE, sizeText } from "../runtime/body.ts";
import { hasCode, messageOf } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { SECRET_NAME } from "../text/blank.ts";
import type { Redact } from "../text/secrets.ts";
import type { Trigger } from "../triggers/config.ts";
import type { Fire } from "../triggers/fire.ts";
import type { Arrival } from "../triggers/occurrence.ts";
import { hasToken, isSigned, signatureIn } from "./hook-proof.ts";

type Needs = { triggers: readonly Trigger[]; fire: Fire; conceal: Redact; log: Log };
type Hook = Trigger & { token: string };

const MOST_BYTES = 2 * MEBIBYTE;
const RETRY_AFTER = { "Retry-After": "60" };
const UNPROVED =
  "The token or signature is missing or wrong. Send the trigger's token as `Authorization: Bearer TOKEN`, or sign the body with it in X-Hub-Signature-256 or X-Grafana-Alerting-Signature.";

const readRaw = express.raw({ type: () => true, limit: MOST_BYTES });

/** `POST /hooks/NAME`. Nothing is answered with success before it is committed. */
export function hooksRouter(needs: Needs): Router {
  return Router().all("/hooks/:name", (request, response, next) => {
    const hook = needs.triggers.find(
      (each): each is Hook => each.name === request.params.name && !!each.token,
    );
    if (!hook)
      return refuse(response, 404, "No trigger with a token has this name. Check `triggers` in the config.");
    if (request.method !== "POST") return refuse(response.set("Allow", "POST"), 405, "Send a POST.");
    // A stranger's body is not even read.
    if (!hasToken(request.headers, hook.token) && !signatureIn(request.headers))
      return refuseProof(needs, hook, response);
    readRaw(request, response, (error?: { status?: number }) => {
      if (error?.status === 413)
        refuse(response, 413, `A payload may hold ${sizeText(MOST_BYTES)}. In Alertmanager, set max_alerts.`);
      else if (error) next(error);
      else take(needs, hook, request, response).catch((thrown) => fail(needs, hook, thrown, response));
    });
  });
}

async function take(needs: Needs, hook: Hook, request: Request, response: Response): Promise<void> {
  const { headers } = request;
  const raw: Buffer = request.body ?? Buffer.alloc(0);
  if (!hasToken(headers, hook.token) && !isSigned(headers, raw, hook.token))
    return refuseProof(needs, hook, response);
  // GitHub sends this when a hook is added.
  if (request.get("x-github-event") === "ping") return void response.json({ status: "ignored" });
  const text = textOf(request, raw);
  if (text === undefined)
    return refuse(response, 400, "The body is not UTF-8. Send it so, or name its charset in Content-Type.");
  const body = bodyOf(request, text);
  if (body === undefined)
    return refuse(response, 400, "The body is not valid JSON. Correct it, or send it as text/plain.");

  const fired = await needs.fire(hook, arrivalOf(request, body), () => request.socket.destroyed);
  if (fired.status !== "ceiling") response.status(fired.status === "started" ? 202 : 200).json(fired);
  else {
    const why = `This trigger has started ${hook.perHour} runs within an hour. Send it again later, or raise perHour.`;
    refuse(response.set(RETRY_AFTER), 429, why);
  }
}

function textOf(request: Request, raw: Buffer): string | undefined {
  const charset = /charset="?([\w-]+)/i.exec(request.get("content-type") ?? "")?.[1];
  try {
    return new TextDecoder(charset, { fatal: true }).decode(raw);
  } catch {
    return undefined;
  }
}

/** JSON, whatever its content type says, since curl and GitHub both call theirs a form by default. */
function bodyOf(request: Request, text: string): Json | undefined {
  const json = parseOutside(text.trim() || "{}");
  const isMeantAsJson = request.is(["json", "+json"]) || (!request.is("text/*") && /^\s*\{/.test(text));
  if (json !== undefined || isMeantAsJson) return json;
  if (!request.is("urlencoded") || !/^[\w%.[\]-]+=/.test(text)) return text;
  const form = Object.fromEntries(new URLSearchParams(text));
  return parseOutside(form.payload ?? "") ?? form;
}

function arrivalOf(request: Request, body: Json): Arrival {
  const headers = Object.entries(request.headers).filter(([name]) => !SECRET_NAME.test(name));
  const key = request.get("idempotency-key");
  return {
    body,
    headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
    id: key ?? request.get("x-github-delivery"),
    // Equal bodies that their sender tells apart are two events.
    key,
    kind: request.get("x-github-event")?.match(/^\w{1,64}$/)?.[0],
  };
}

function fail({ conceal, log }: Needs, { name }: Hook, err: unknown, response: Response): void {
  log.warn({ err, trigger: name }, "a hook was not taken");
  if (hasCode(err, "trigger_unfit")) refuse(response, 422, conceal(messageOf(err)));
  else refuse(response.set(RETRY_AFTER), 503, "It could not be stored. Send it again.");
}

function refuseProof({ log }: Needs, { name }: Hook, response: Response): void {
  log.warn({ trigger: name }, "a hook came with a wrong token or signature");
  refuse(response.set("WWW-Authenticate", "Bearer"), 401, UNPROVED);
}

function refuse(response: Response, status: number, error: string): void {
  response.status(status).json({ error });
}
