import { off } from "../../runtime/findings.ts";
import { sourcesConfig } from "../../tools/remote/config.ts";
import type { ConfigKey, JsonSchema } from "../config-key.ts";
import { definePlugin } from "../plugin.ts";
import { mcpServerConfig, signsIn } from "./config.ts";
import { checkServer, warningsOf } from "./diagnose.ts";
import { acceptPasted, asPasted } from "./pasted.ts";
import type { McpSource } from "./source.ts";

export const mcpKey: ConfigKey = {
  name: "mcpServers",
  description: "MCP servers by name, each with a command to start or a url to reach.",
  sourceKind: "mcp",
  forEditors(schema) {
    // An entry may hold other hosts' keys. `warnings` is not for people to write.
    const { warnings: _, ...written } = (schema.additionalProperties as JsonSchema).properties ?? {};
    const timeout: JsonSchema = { anyOf: [{ type: "string" }, { type: "number" }] };
    return { ...schema, additionalProperties: { type: "object", properties: { ...written, timeout } } };
  },
  pasted: {
    keys: {
      servers: { description: "As mcpServers, pasted from VS Code.", $ref: "#/properties/mcpServers" },
      inputs: { description: "Ignored. It may come with servers pasted from VS Code." },
    },
    gather: acceptPasted,
    asWritten: asPasted,
  },
};

const NOT_SET_UP = off("No MCP server is set up.", "To add one, list it under mcpServers in deskhand.yaml.");

export const mcp = definePlugin({
  name: "mcp",
  options: sourcesConfig("server", mcpServerConfig),
  accounts: (entries) => Object.entries(entries).flatMap(([name, entry]) => (signsIn(entry) ? name : [])),
  async setup(entries, { baseDir, log, toolCallMs, vault }) {
    if (Object.keys(entries).length === 0) return { checks: [{ run: () => NOT_SET_UP }] };
    const { createMcpSource } = await import("./create-source.ts");
    const { checkSignIn } = await import("./oauth/diagnose.ts");
    const servers = Object.entries(entries).map(([name, entry]) => {
      const config = { ...entry, timeout: entry.timeout ?? toolCallMs };
      return { config, source: createMcpSource(name, config, { baseDir, vault, log }) };
    });
    return {
      sources: servers.map(({ source }) => source),
      checks: servers.map(({ source, config }) => ({
        run: async (signal) =>
          signsIn(config)
            ? [await checkSignIn(source.name, config, signal), ...warningsOf(source.name, config.warnings)]
            : checkServer(source as McpSource, config.warnings),
      })),
      start() {
        // Nothing else connects a server where each person signs in, and its health should be known.
        for (const { source } of servers) if ("viewFor" in source) void source.connect();
      },
    };
  },
});
