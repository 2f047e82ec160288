// An MCP server with no SDK, so that a test decides every byte. Run as a program, it speaks stdio.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const SCHEMA = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';
const TOOLS = ["read", "write"].map((name) => `{"name":"${name}","inputSchema":${SCHEMA}}`);
const MEBIBYTE = "x".repeat(1024 * 1024);
let calls = 0;

/**
 * The pieces of the answer to a message. A call's arguments choose it: `result` is sent as it is, `mib` sends that
 * much text, and with neither the result quotes the request, the process and the count of calls.
 */
function* answer(request) {
  const { id, method, params } = JSON.parse(request);
  if (id === undefined) return;
  const { result, mib, idLast, endless, notice } = params?.arguments ?? {};
  if (method === "tools/call") calls++;
  if (notice) {
    yield '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"';
    yield* Array(notice).fill(MEBIBYTE);
    yield '"}}\n';
  }
  yield idLast ? '{"result":' : `{"jsonrpc":"2.0","id":${id},"result":`;
  if (method === "initialize") {
    const serverInfo = { name: "raw", version: "1" };
    yield JSON.stringify({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo,
    });
  } else if (method === "tools/list") yield `{"tools":[${TOOLS}]}`;
  else if (mib) {
    yield '{"content":[{"type":"text","text":"';
    yield* Array(mib).fill(MEBIBYTE);
    if (endless) return;
    yield '"}]}';
  } else {
    const text = JSON.stringify({ request, pid: process.pid, calls });
    yield result ?? JSON.stringify({ content: [{ type: "text", text }] });
  }
  yield idLast ? `,"jsonrpc":"2.0","id":${id}}\n` : "}\n";
}

async function write(stream, pieces, onSent = () => {}) {
  for (const piece of pieces) {
    if (stream.destroyed) return;
    onSent(piece.length);
    if (!stream.write(piece)) await new Promise((resolve) => stream.write("", resolve));
  }
}

function* asEvent(pieces, id = "") {
  yield `${id}data: `;
  yield* pieces;
  if (pieces.at(-1).endsWith("\n")) yield "\n";
}

/** `json`, `stream` and `resumable` are Streamable HTTP, and `sse` is the older transport. */
export async function serveRaw(kind) {
  const seen = { bytesSent: 0, resumptions: 0, refusal: 0 };
  const count = (bytes) => {
    seen.bytesSent += bytes;
  };
  const eventStream = { "content-type": "text/event-stream" };
  let shared;
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") {
      if (request.headers["last-event-id"]) seen.resumptions++;
      if (kind !== "sse") return response.writeHead(405).end();
      shared = response.writeHead(200, eventStream);
      return shared.write("event: endpoint\ndata: /messages\n\n");
    }
    const body = await readText(request);
    const pieces = [...answer(body)];
    if (seen.refusal && body.includes("tools/call")) {
      await write(response.writeHead(seen.refusal), Array(50).fill(MEBIBYTE), count);
      return response.end();
    }
    if (pieces.length === 0 || kind === "sse") response.writeHead(202).end();
    if (pieces.length === 0) return;
    if (kind === "sse") return write(shared, asEvent(pieces), count);
    response.writeHead(200, kind === "json" ? { "content-type": "application/json" } : eventStream);
    if (kind === "resumable") response.write("id: 1\nretry: 1\ndata: \n\n");
    await write(
      response,
      kind === "json" ? pieces : asEvent(pieces, kind === "resumable" ? "id: 2\n" : ""),
      count,
    );
    if (pieces.at(-1).endsWith("\n")) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, seen, close };
}

export const RAW_SERVER = fileURLToPath(import.meta.url);

if (process.argv[1] === RAW_SERVER) {
  for await (const line of createInterface({ input: process.stdin }))
    await write(process.stdout, answer(line));
}
