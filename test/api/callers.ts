import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { eventually } from "../support/bot.ts";

type Headers = Record<string, string | undefined>;
type Served = { app: { url: string | null } };

export const tokenOf = (name: string) => `token-of-${name}`;
export const clientsNamed = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, { token: tokenOf(name) }]));

/** Over node:http, since fetch will not send a Host of our choosing. */
export function caller(bot: Served, usual: () => Headers = () => ({})) {
  async function send(method: string, path: string, body?: unknown, more: Headers = {}) {
    const given = { "content-type": "application/json", ...usual(), ...more };
    const headers = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
    const sent = request(`${bot.app.url}${path}`, { method, headers, agent: false });
    sent.end(typeof body === "string" ? body : JSON.stringify(body));
    const [response] = await once(sent, "response");
    const raw = await text(response);
    const isJson = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(raw) : raw };
  }
  const get = (path: string, more?: Headers) => send("GET", path, undefined, more);
  const post = (path: string, body: unknown, more?: Headers) => send("POST", path, body, more);
  const settled = (thread: string) =>
    eventually(async () => {
      const { body } = await get(`/api/chat/${thread}`);
      expect(body.busy).toBe(false);
      return body.entries as any[];
    });
  return {
    send,
    get,
    post,
    settled,
    async ask(thread: string, text: string) {
      expect((await post(`/api/chat/${thread}`, { key: randomUUID(), text })).body).toEqual({
        accepted: true,
      });
      return settled(thread);
    },
    decide: async (card: { approvalId: string }, action: string, more?: Headers) =>
      (await post(`/api/approvals/${card.approvalId}/decision`, { action }, more)).body,
  };
}

export const withToken = (bot: Served, name: string) =>
  caller(bot, () => ({ authorization: `Bearer ${tokenOf(name)}` }));

/** Signs in, and then sends what the console's page sends. */
export async function browser(bot: Served, credential: object) {
  const { status, headers } = await caller(bot).post("/api/session", credential);
  expect(status).toBe(200);
  const cookie: string = headers["set-cookie"][0].split(";")[0];
  return { ...caller(bot, () => ({ cookie, origin: bot.app.url!, "x-deskhand": "1" })), cookie };
}
