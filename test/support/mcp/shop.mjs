// A small shop on the real SDK. Its switches and ledger are files, so that it works the same in a child
// process as in the test's own, and remembers across restarts.
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";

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

/** `crash` ends the process or cuts its connections. */
export function createShop(dir, crash) {
  const server = new Server(
    { name: "shop", version: "1" },
    { capabilities: { tools: { listChanged: true } } },
  );
  let open = true;
  const waitWhile = async (name) => {
    while (open && readSwitches(dir)[name]) await sleep(10);
  };

  server.setRequestHandler(ListToolsRequestSchema, async ({ params }) => {
    await waitWhile("hang");
    const { tools, pageSize = tools.length } = readSwitches(dir);
    const from = Number(params?.cursor ?? 0);
    const to = from + pageSize;
    return { tools: tools.slice(from, to), nextCursor: to < tools.length ? `${to}` : undefined };
  });

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { name, arguments: args, _meta } = params;
    if (takeFault(dir, "invalidParams")) throw new McpError(-32602, "No such order");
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

  let announced = readSwitches(dir).announcements;
  const watcher = setInterval(() => {
    const { announcements } = readSwitches(dir);
    if (announcements !== announced) server.sendToolListChanged().catch(() => {});
    announced = announcements;
  }, 20).unref();
  server.onclose = () => {
    open = false;
    clearInterval(watcher);
  };
  return server;
}
