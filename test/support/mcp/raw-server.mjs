// An MCP server with no SDK, so that a test decides every byte. Run as a program, it speaks stdio.
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const SCHEMA = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';
const TOOLS = ["read", "write"].map((name) => `{"name":"${name}","inputSchema":${SCHEMA}}`);
const MEBIBYTE = "x".repeat(1024 * 1024);
let calls = 0;

/**
 * Over stdio these are in the JSON file that the program is given. `revision` is the only one that it speaks, and `probe` is what an old
 * one does with `server/discover`: "refuse", "ignore", "exit", "hang" or an HTTP status.
 */
const USUAL = { revision: "2025-11-25", probe: "refuse", version: "1" };
const refusal = (id, code) => `${JSON.stringify({ jsonrpc: "2.0", id, error: { code, message: "No" } })}\n`;

/**
 * The pieces of the answer to a message. A call's arguments choose it: `result` is sent as it is, `mib` sends that
 * much text, and with neither the result quotes the request, the process and the count of calls.
 */
function* answer(request, { revision, probe, version }) {
  const { id, method, params } = JSON.parse(request);
  if (id === undefined) return;
  const modern = revision >= "2026";
  if (modern && params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== revision)
    return yield refusal(id, -32022);
  if (
    !modern &&
    (method === "server/discover" || params?._meta?.["io.modelcontextprotocol/protocolVersion"])
  ) {
    if (probe === "exit") process.exit(1);
    if (probe !== "ignore") yield refusal(id, -32601);
    return;
  }
  const { result, mib, idLast, endless, notice } = params?.arguments ?? {};
  if (method === "tools/call") calls++;
  if (notice) {
    yield '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"';
    yield* Array(notice).fill(MEBIBYTE);
    yield '"}}\n';
  }
  yield idLast ? '{"result":' : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`;
  if (method === "initialize") {
    const serverInfo = { name: "raw", version };
    yield JSON.stringify({ protocolVersion: revision, capabilities: { tools: {} }, serverInfo });
  } else if (method === "server/discover") {
    yield JSON.stringify({
      resultType: "complete",
      supportedVersions: [revision],
      capabilities: { tools: {} },
      ttlMs: 0,
      cacheScope: "private",
    });
  } else if (method === "tools/list") yield `{"tools":[${TOOLS}${modern ? ",null" : ""}]}`;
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
export async function serveRaw(kind, manners = {}) {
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
    if (typeof manners.probe === "number" && body.includes("server/discover"))
      return response.writeHead(manners.probe).end("No session");
    const pieces = [...answer(body, { ...USUAL, ...manners })];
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
  const [file] = process.argv.slice(2);
  const manners = { ...USUAL, ...(file && JSON.parse(readFileSync(file, "utf8"))) };
  await sleep(manners.startMs ?? 0);
  let hung = false;
  for await (const line of createInterface({ input: process.stdin })) {
    if (file) appendFileSync(`${file}.heard`, `${JSON.parse(line).method}\n`);
    hung ||= manners.probe === "hang" && line.includes("server/discover");
    if (!hung) await write(process.stdout, answer(line, manners));
  }
}
