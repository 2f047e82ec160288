import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { modernServer, serveModern } from "../support/mcp/modern.mjs";
import { sourceFor } from "./fixture.ts";

test("a server that speaks only 2026-07-28 gets a marked argument as a header too", async () => {
  const headers: unknown[] = [];
  const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  const server = await serveModern(
    modernServer((server) =>
      server.registerTool("move", { inputSchema }, ({ region }) => ({
        content: [{ type: "text", text: region }],
      })),
    ),
    { only2026: true, guard: async (request) => void headers.push(request.headers["mcp-param-region"]) },
  );
  onTestFinished(server.close);
  const { source, run } = sourceFor({ url: server.url });
  await source.connect();
  expect(source.health()).toEqual({ ready: true });
  expect((await run("move", { region: "west" })).text).toBe("west");
  expect(headers.filter(Boolean)).toEqual(["west"]);
});
