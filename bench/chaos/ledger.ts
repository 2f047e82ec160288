import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createShop } from "../rig/shop.mjs";

export interface Ledger {
  urlFor(replica: string): string;
  /** When each order was refunded. */
  refunds: Map<string, number[]>;
}

/** The shop over HTTP. `answers` runs after a refund is made, and says whether its response gets out. */
export async function startLedger(answers: (order: string, replica: string) => boolean): Promise<Ledger> {
  const refunds = new Map<string, number[]>();
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const shop = createShop((order: string) => {
      refunds.set(order, [...(refunds.get(order) ?? []), performance.now()]);
      if (!answers(order, request.url!.slice(1))) response.destroy();
    });
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    response.on("close", () => shop.close());
    await shop.connect(transport);
    await transport.handleRequest(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { urlFor: (replica) => `http://127.0.0.1:${port}/${replica}`, refunds };
}
