import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const BILLING_YAML = `openapi: 3.0.3
info: { title: Billing, version: "1" }
paths:
  /invoices/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getInvoice
      summary: Get an invoice
  /invoices/{id}/void:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: voidInvoice
      summary: Void an invoice
      description: 作废发票。
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: { type: string }
components:
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: integer, format: int64 } }
`;

export interface Received {
  method: string;
  /** As it was sent, with nothing resolved or decoded. */
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

type Reply = (response: ServerResponse, request: Received) => unknown;

export const answers =
  (status: number, body: string | Uint8Array = "", headers = {}): Reply =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(body);

/** Keeps every request, and gives the queued replies and then `{}`. */
export async function startApi() {
  const received: Received[] = [];
  const replies: Reply[] = [];
  const server = createServer(async (request, response) => {
    const { method = "", url = "", headers } = request;
    const seen = { method, url, headers, body: await text(request) };
    received.push(seen);
    (replies.shift() ?? answers(200, "{}"))(response, seen);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received, replies, close };
}
