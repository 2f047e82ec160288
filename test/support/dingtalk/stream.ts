import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { must, serialised } from "./refusal.ts";

export const MESSAGE_TOPIC = "/v1.0/im/bot/messages/get";
export const CARD_TOPIC = "/v1.0/card/instances/callback";
const TICKET_LIFE_MS = 90_000;
const CLOSE_AFTER_DISCONNECT_MS = 10_000;

export interface Ack {
  code: number;
  data: any;
}

const frame = (type: string, topic: string, messageId: string | undefined, data: object) =>
  JSON.stringify({
    specVersion: "1.0",
    type,
    headers: { topic, messageId, contentType: "application/json", time: String(Date.now()) },
    data: JSON.stringify(data),
  });

export function serveStream(server: Server, violations: string[], ackWithinMs: number, spread: boolean) {
  const sockets = new WebSocketServer({ noServer: true, autoPong: false });
  const tickets = new Map<string, { topics: string[]; expiresAt: number }>();
  const links = new Map<WebSocket, { topics: string[]; state: "live" | "silent" | "dismissed" }>();
  const frames = new Map<string, { socket: WebSocket; settle(ack?: Ack): void }>();
  const live = () => [...links].filter(([socket, { state }]) => state === "live" && socket.readyState === 1);
  let connections = 0;
  let pushed = 0;

  function onAck(socket: WebSocket, raw: string) {
    try {
      const { code, headers, data } = serialised(raw, "an ack");
      const sent = frames.get(headers?.messageId);
      must(sent?.socket === socket, "it names no frame of this socket");
      must([200, 404, 500].includes(code), `unknown code ${code}`);
      must(headers.contentType === "application/json", "contentType is missing");
      sent.settle({ code, data: code === 200 ? serialised(data, "data") : undefined });
    } catch (error) {
      violations.push(`ack: ${(error as Error).message}`);
    }
  }

  server.on("upgrade", (request, connection, head) => {
    const id = new URL(request.url!, "http://127.0.0.1").searchParams.get("ticket") ?? "";
    const ticket = tickets.get(id);
    tickets.delete(id);
    if (!ticket || ticket.expiresAt < Date.now()) {
      violations.push("connect: the ticket is unknown, used or expired");
      return void connection.on("error", () => {}).end("HTTP/1.1 401 Unauthorized\r\n\r\n");
    }
    sockets.handleUpgrade(request, connection, head, (socket) => {
      const hears = () => links.get(socket)?.state !== "silent";
      connections++;
      links.set(socket, { topics: ticket.topics, state: "live" });
      socket.on("error", () => socket.terminate());
      socket.on("ping", (data) => hears() && socket.pong(data));
      socket.on("message", (data) => hears() && onAck(socket, String(data)));
      socket.on("close", () => {
        links.delete(socket);
        for (const sent of frames.values()) if (sent.socket === socket) sent.settle();
      });
    });
  });

  /** Sends a frame to the newest live socket, or with `spread` to each in turn. Resolves to its acknowledgement, if one comes. */
  function push(type: string, topic: string, data: object, withinMs = ackWithinMs) {
    return new Promise<Ack | undefined>((resolve) => {
      const wanted = (topics: string[]) =>
        ![MESSAGE_TOPIC, CARD_TOPIC].includes(topic) || topics.includes(topic);
      const fitting = live().filter(([, { topics }]) => wanted(topics));
      const [socket] = fitting.at(spread ? pushed++ % fitting.length : -1) ?? [];
      if (!socket) return resolve(undefined);
      const id = randomUUID();
      const timer = setTimeout(resolve, withinMs, undefined).unref();
      const settle = (ack?: Ack) => {
        clearTimeout(timer);
        resolve(ack);
      };
      frames.set(id, { socket, settle });
      socket.send(frame(type, topic, id, data));
    });
  }

  return {
    push,
    /** The ticket holds characters that break unless they are URL-encoded. */
    issueTicket(topics: string[]) {
      const ticket = `stand-in+ticket&${randomUUID()}=`;
      tickets.set(ticket, { topics, expiresAt: Date.now() + TICKET_LIFE_MS });
      return ticket;
    },
    count: () => live().length,
    connections: () => connections,
    sendRaw(data: string) {
      for (const [socket] of live()) socket.send(data);
    },
    drop() {
      for (const socket of sockets.clients) socket.terminate();
    },
    silence() {
      for (const [, link] of live()) link.state = "silent";
    },
    disconnect() {
      for (const [socket, link] of live()) {
        link.state = "dismissed";
        socket.send(frame("SYSTEM", "disconnect", undefined, { reason: "connection is expired" }));
        setTimeout(() => socket.close(), CLOSE_AFTER_DISCONNECT_MS).unref();
      }
    },
  };
}

export type Stream = ReturnType<typeof serveStream>;
