// A small shop on the real SDK. Its switches and ledger are files, so that it works the same in a child
// process as in the test's own, and remembers across restarts.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Server as FirstServer } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";

const rpcError = (code, message) => Object.assign(new Error(message), { code });
/** The SDK's first generation names a request by its schema, and the second by its method. */
const handle = (server, method, schema, handler) =>
  server.setRequestHandler(server instanceof FirstServer ? schema : method, handler);

export const readSwitches = (dir) => JSON.parse(readFileSync(join(dir, "switches.json"), "utf8"));

/** Uses up the pending fault if it is one of these kinds. */
export function takeFault(dir, ...kinds) {
  return kinds.find((kind) => {
    try {
      rmSync(join(dir, `fault-${kind}`));
      return true;
    } catch {
      return false;
    }
  });
}

function serveResources(server, dir) {
  handle(server, "resources/list", ListResourcesRequestSchema, ({ params }) => {
    const all = readSwitches(dir).resources.map(({ uri }) => ({ uri, name: uri }));
    const from = Number(params?.cursor ?? 0);
    return {
      resources: all.slice(from, from + 70),
      nextCursor: from + 70 < all.length ? `${from + 70}` : undefined,
    };
  });
  handle(server, "resources/read", ReadResourceRequestSchema, ({ params: { uri, _meta } }) => {
    const entry = { tool: "resources/read", args: { uri }, user: _meta?.["deskhand.app/user"] };
    appendFileSync(join(dir, "ledger.jsonl"), `${JSON.stringify(entry)}\n`);
    const contents = readSwitches(dir).resources.filter((each) => each.uri === uri);
    if (contents.length === 0) throw rpcError(-32002, "No such resource");
    return { contents };
  });
}

function servePrompts(server, dir) {
  handle(server, "prompts/list", ListPromptsRequestSchema, () => ({ prompts: readSwitches(dir).prompts }));
  handle(server, "prompts/get", GetPromptRequestSchema, ({ params }) => {
    const text = `${params.name} ${JSON.stringify(params.arguments)} for ${params._meta["deskhand.app/user"]}`;
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
}

/** `crash` ends the process or cuts its connections. `Server` is either generation's. */
export function createShop(dir, crash, Server = FirstServer) {
  const { resources, prompts } = readSwitches(dir);
  const server = new Server(
    { name: "shop", version: "1" },
    {
      capabilities: {
        tools: { listChanged: true },
        ...(resources && { resources: {} }),
        ...(prompts && { prompts: {} }),
      },
    },
  );
  if (resources) serveResources(server, dir);
  if (prompts) servePrompts(server, dir);
  let open = true;
  const waitWhile = async (name) => {
    while (open && readSwitches(dir)[name]) await sleep(10);
  };

  handle(server, "tools/list", ListToolsRequestSchema, async ({ params }) => {
    await waitWhile("hang");
    const { tools, pageSize = tools.length } = readSwitches(dir);
    const from = Number(params?.cursor ?? 0);
    const to = from + pageSize;
    return { tools: tools.slice(from, to), nextCursor: to < tools.length ? `${to}` : undefined };
  });

  handle(server, "tools/call", CallToolRequestSchema, async ({ params }, extra) => {
    const { name, arguments: args, _meta } = params;
    if (takeFault(dir, "invalidParams")) throw rpcError(-32602, "No such order");
    const entry = {
      tool: name,
      args,
      user: _meta?.["deskhand.app/user"],
      idempotencyKey: _meta?.["deskhand.app/idempotency-key"],
    };
    appendFileSync(join(dir, "ledger.jsonl"), `${JSON.stringify(entry)}\n`);

    const fault = takeFault(dir, "isError", "internalError", "crash", "pauseStream", "badResult");
    if (fault === "isError")
      return { isError: true, content: [{ type: "text", text: "The card was declined" }] };
    if (fault === "internalError") throw new Error("The database went away");
    if (fault === "badResult") return { content: "done" };
    if (fault === "crash") await crash();
    if (fault === "pauseStream") extra.closeSSEStream();
    if (name === "slow_refund") await waitWhile("hold");

    const text =
      name === "get_order" ? `Order ${args.order} is paid` : `Refunded ${args.amount} on ${args.order}`;
    return readSwitches(dir).result ?? { content: [{ type: "text", text }] };
  });

  const stopWatching = watchLists(dir, {
    toolsChanged: () => server.sendToolListChanged().catch(() => {}),
    promptsChanged: () => server.sendPromptListChanged().catch(() => {}),
  });
  server.onclose = () => {
    open = false;
    stopWatching();
  };
  return server;
}

/** Announces what `setTools` and `setPrompts` change, until the returned function is called. */
export function watchLists(dir, notify) {
  let announced = readSwitches(dir);
  const watcher = setInterval(() => {
    if (!existsSync(dir)) return clearInterval(watcher);
    const now = readSwitches(dir);
    if (now.announcements !== announced.announcements) notify.toolsChanged();
    if (now.promptAnnouncements !== announced.promptAnnouncements) notify.promptsChanged();
    announced = now;
  }, 20).unref();
  return () => clearInterval(watcher);
}
