// An MCP server with one write. It uses no SDK, so that its listing stays as it was when the write was asked for.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const refund = {
  name: "refund",
  description: "Refund an account.",
  inputSchema: {
    type: "object",
    properties: {
      to: { type: "string" },
      amount: { type: "number", maximum: 1e6 },
      note: { type: "string" },
    },
    required: ["to", "amount"],
  },
  annotations: { destructiveHint: true },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [refund] }),
  "tools/call"({ arguments: args }) {
    const entry = { tool: "shop__refund", args };
    appendFileSync(new URL("ledger.jsonl", import.meta.url), `${JSON.stringify(entry)}\n`);
    return { content: [{ type: "text", text: `The bank sent ${args.amount} to ${args.to}.` }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = methods[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
