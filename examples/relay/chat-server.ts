import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Form, Upload } from "deskhand";
import type { Said } from "deskhand/testing";
import { hasToken, type Post } from "./protocol.ts";

export async function listen(listener: RequestListener): Promise<{ url: string; close(): void }> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** The other side of the protocol, in memory, with people to play and faults to stage. */
export async function startChatServer() {
  const token = randomUUID();
  const posts = new Map<string, Post>();
  const files = new Map<string, Uint8Array>();
  const openForms = new Map<string, Form>();
  const state = { botUrl: "", down: false, forbidsFiles: false, losesAnswer: false };

  async function serve(request: IncomingMessage): Promise<[status: number, body?: string | Uint8Array]> {
    if (state.down) return [503];
    if (!hasToken(request, token)) return [401];
    if (request.url === "/health") return [200];
    const file = files.get(request.url ?? "");
    if (file) return [200, file];
    const [, id] = /^\/messages\/(.+)/.exec(request.url ?? "") ?? [];
    if (!id || (request.method === "PUT" && !posts.has(id))) return [404];
    const post = (await json(request)) as Post;
    if (post.file && state.forbidsFiles) return [403, "the bot lacks files:write"];
    if (request.method === "PUT" || !posts.has(id)) posts.set(id, post);
    if (state.losesAnswer) request.socket.destroy();
    state.losesAnswer = false;
    return [200];
  }

  const { url, close } = await listen(async (request, response) => {
    const [status, body] = await serve(request).catch((): [number] => [400]);
    response.writeHead(status).end(body);
  });

  async function deliver(who: string, event: object): Promise<boolean> {
    const response = await fetch(`${state.botUrl}/relay/events`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ ...event, user: { id: who, name: who } }),
      signal: AbortSignal.timeout(30_000),
    });
    const { notice, form } = (await response.json()) as { notice?: string; form?: Form };
    if (form) openForms.set(who, form);
    if (notice) posts.set(randomUUID(), { to: { user: who }, text: notice });
    return response.ok;
  }

  return {
    options: { url, token },
    state,
    close,
    posts: (): Post[] => [...posts.values()],
    async say(who: string, text: string, room?: string): Promise<Said> {
      const event = { type: "message", id: randomUUID(), room, text };
      return { acked: await deliver(who, event), redeliver: () => deliver(who, event) };
    },
    async attach(who: string, { name, bytes }: Upload): Promise<{ acked: boolean }> {
      const id = randomUUID();
      files.set(`/files/${id}`, bytes);
      const event = { type: "message", id, text: "", files: [{ id, name, size: bytes.length }] };
      return { acked: await deliver(who, event) };
    },
    submitForm(who: string, picks: Record<string, string[]>): Promise<boolean> {
      const { approvalId, action, fields = [] } = openForms.get(who) ?? {};
      const values = fields.map(({ name, label, options = [] }) => {
        const picked = options.filter((option) => picks[label]?.includes(option.label));
        return [name, picked.map(({ value }) => value).join()];
      });
      return deliver(who, { type: "click", card: approvalId, action, values: Object.fromEntries(values) });
    },
    async click(who: string, { buttons }: Pick<Post, "buttons">, label: string): Promise<{ acked: boolean }> {
      const button = buttons?.find((each) => each.label === label);
      return { acked: await deliver(who, { type: "click", ...button }) };
    },
  };
}
