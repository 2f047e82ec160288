import express from "express";
import { METHODS, scopesOf } from "./methods.ts";
import { contentOf, recordEffects } from "./rules.ts";
import { Refusal, Violation, visibleText, type Workspace } from "./workspace.ts";

export const BOT_TOKEN = "xoxb-stand-in";
export const APP_TOKEN = "xapp-stand-in";
const JSON_ARGUMENTS = ["blocks", "chunks", "files", "metadata", "view"];

export interface Fault {
  /** A Web API method, `response_url`, `upload`, `download`, or `*` for all. */
  method: string;
  /** Calls to let through first. */
  after: number;
  times: number;
  effect: { lose: true } | { retryAfter: number } | { error: string } | { status: number };
}

export interface Hook {
  channel: string;
  user: string;
  usesLeft: number;
  expired?: boolean;
  /** It belongs to a click, whose message a careless response replaces. */
  click: boolean;
}

export interface WebApiState {
  workspace: Workspace;
  calls: { method: string; args: any }[];
  faults: Fault[];
  hooks: Hook[];
  scopes?: string[];
  socketUrl(): string;
  onCall(method: string, result: any): void;
}

function takeFault(faults: Fault[], method: string): any {
  const fault = faults.find((fault) => fault.times > 0 && [method, "*"].includes(fault.method));
  if (!fault || fault.after-- > 0) return {};
  fault.times--;
  return fault.effect;
}

function isGranted({ scopes }: WebApiState, scope: string) {
  return scopes?.includes(scope) ?? true;
}

function callMethod(state: WebApiState, method: string, args: any, token: string | undefined) {
  if (token !== BOT_TOKEN && token !== APP_TOKEN) throw new Refusal(token ? "invalid_auth" : "not_authed");
  if ((method === "apps.connections.open") !== (token === APP_TOKEN)) {
    throw new Refusal("not_allowed_token_type");
  }
  if (token === APP_TOKEN) return { url: state.socketUrl() };
  const handler = METHODS[method];
  if (!handler) throw new Violation("unknown_method");
  const needed = scopesOf(state.workspace, method, args).find((scope) => !isGranted(state, scope));
  if (needed) return { ok: false, error: "missing_scope", needed };
  const result = handler(state.workspace, args);
  state.onCall(method, result);
  return result;
}

function callHook({ workspace }: WebApiState, hook: Hook | undefined, body: any) {
  if (!hook || hook.expired) throw new Refusal("expired_url");
  if (hook.usesLeft-- <= 0) throw new Refusal("used_url");
  if (hook.click && body.replace_original !== false) throw new Violation("replaced_original");
  if (body.response_type === "in_channel") throw new Violation("unsupported", "in_channel is not modelled");
  const content = contentOf(body);
  recordEffects(workspace, content, body);
  const { channel, user } = hook;
  workspace.ephemerals.push({ channel, user, text: visibleText(content), via: "response_url" });
  return {};
}

export function webApi(state: WebApiState) {
  function answer(response: express.Response, method: string, args: any, call: () => object) {
    state.calls.push({ method, args });
    const fault = takeFault(state.faults, method);
    if (fault.status) return response.sendStatus(fault.status);
    if (fault.retryAfter) return response.set("retry-after", String(fault.retryAfter)).sendStatus(429);
    try {
      if (fault.error) throw new Refusal(fault.error);
      const result = call();
      return fault.lose ? response.destroy() : response.json({ ok: true, ...result });
    } catch (error: any) {
      if (error instanceof Violation || !(error instanceof Refusal)) {
        state.workspace.violations.push(`${method}: ${error.message} ${(error as any).detail ?? ""}`.trim());
      }
      return response.status(method === "response_url" ? 404 : 200).json({ ok: false, error: error.message });
    }
  }

  return express()
    .post("/api/:method", express.urlencoded({ limit: "2mb" }), (request, response) => {
      const args = { ...request.body };
      for (const name of JSON_ARGUMENTS) if (args[name]) args[name] = JSON.parse(args[name]);
      const { method } = request.params;
      const token = request.headers.authorization?.replace("Bearer ", "");
      if (state.scopes) response.set("x-oauth-scopes", state.scopes.join(","));
      answer(response, method, args, () => callMethod(state, method, args, token));
    })
    .post("/upload/:id", express.raw({ limit: "60mb" }), (request, response) => {
      answer(response, "upload", {}, () => {
        const upload = state.workspace.uploads.get(request.params.id);
        if (upload?.length !== request.body.length) throw new Violation("wrong_length");
        upload!.content = request.body;
        return {};
      });
    })
    .get("/files-pri/:key/*rest", (request, response) => {
      state.calls.push({ method: "download", args: { path: request.path } });
      const fault = takeFault(state.faults, "download");
      if (fault.status || fault.retryAfter) return response.sendStatus(fault.status ?? 429);
      if (fault.lose) return response.destroy();
      if (request.headers.authorization !== `Bearer ${BOT_TOKEN}` || !isGranted(state, "files:read"))
        return response.redirect(`/?redir=${encodeURIComponent(request.path)}`);
      const file = state.workspace.files.get(request.params.key.split("-")[1]!);
      if (!file) return response.sendStatus(404);
      return response.attachment(file.info.name).type(file.info.mimetype).send(file.body);
    })
    .get("/", (_request, response) => response.type("html").send("<!DOCTYPE html><title>Sign in</title>"))
    .post("/hooks/:index", express.json({ limit: "2mb" }), (request, response) => {
      const hook = state.hooks[Number(request.params.index)];
      answer(response, "response_url", request.body, () => callHook(state, hook, request.body));
    })
    .use((request, response) => {
      state.workspace.violations.push(`no such route: ${request.method} ${request.path}`);
      response.sendStatus(404);
    });
}
