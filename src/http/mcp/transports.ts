import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CancelledNotificationSchema, isJSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Request, Response } from "express";
import { type Caller, createMcpServer } from "./server.ts";

/** With no sessions, each request has a server of its own, and any replica can answer it. */
export async function answerPost(caller: Caller, request: Request, response: Response): Promise<void> {
  const server = createMcpServer(caller);
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  response.once("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}

/** Resolves when the input has ended, and what came before its end has been answered. */
export async function answerStream(caller: Caller, input: Readable, output: Writable): Promise<void> {
  const server = createMcpServer(caller);
  const transport = new StdioServerTransport(input, output);
  const unanswered = new Set<unknown>();
  const send = transport.send.bind(transport);
  transport.onmessage = (message) => {
    if (isJSONRPCRequest(message)) unanswered.add(message.id);
    else unanswered.delete(CancelledNotificationSchema.safeParse(message).data?.params.requestId);
  };
  transport.send = async (message) => {
    await send(message);
    if ("id" in message) unanswered.delete(message.id);
  };
  server.onerror = (err) => caller.log.warn({ err }, "could not handle an MCP message");
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  await server.connect(transport);
  await Promise.race([closed, finished(input, { writable: false })]);
  while (unanswered.size > 0 && server.transport) await sleep(20);
  await server.close();
}
