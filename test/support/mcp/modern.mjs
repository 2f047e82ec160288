// Servers on the SDK's second generation, which speak 2026-07-28. `build` makes one: see `modernServer`.
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** A `build` whose tools `register(server, { authInfo })` adds. Over HTTP it runs for each request. */
export const modernServer =
  (register, options = {}) =>
  (context) => {
    const server = new McpServer({ name: "modern", version: "1" }, options);
    register(server, context);
    return server;
  };

/**
 * Serves on loopback. `guard(request, response)` sees each request first, and may answer it, as with a 401. What
 * it puts in `request.auth` reaches `build` as `authInfo`, and tools as `context.http.authInfo`.
 */
export async function serveModern(
  build,
  { only2026 = false, guard = async (_request, _response) => {} } = {},
) {
  const handler = createMcpHandler(build, { legacy: only2026 ? "reject" : "stateless" });
  const handle = toNodeHandler(handler);
  const server = createServer(async (request, response) => {
    await guard(request, response);
    if (!response.headersSent) await handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    /** `notify.toolsChanged()` tells whoever listens. */
    notify: handler.notify,
    cutConnections: () => server.closeAllConnections(),
    async close() {
      server.close().closeAllConnections();
      await handler.close();
    },
  };
}

/** For a script that a test names as a server's `command`. */
export function serveModernStdio(build, { only2026 = false } = {}) {
  process.stdin.on("end", () => process.exit());
  return serveStdio(build, only2026 ? { legacy: "reject" } : {});
}
