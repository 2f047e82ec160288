// The program that the conformance suite runs. Node 24 loads the TypeScript sources as they are.
import { mcpServerConfig } from "../../../src/plugins/mcp/config.ts";
import { createMcpSource } from "../../../src/plugins/mcp/create-source.ts";
import { pose, valuesOf } from "../../../src/tools/question.ts";

const CALLS = {
  tools_call: ["add_numbers", { a: 2, b: 3 }],
  "sse-retry": ["test_reconnection", {}],
  "elicitation-sep1034-client-defaults": ["test_client_elicitation_defaults", {}],
};

const url = process.argv.at(-1);
if (!["localhost", "127.0.0.1"].includes(new URL(url).hostname)) throw new Error(`${url} is not on loopback`);
const log = { debug() {}, info() {}, warn: console.error, error: console.error, child: () => log };
const config = mcpServerConfig.parse({ url });
const source = createMcpSource("suite", config, { baseDir: ".", log });
try {
  await source.connect();
  if (!source.health().ready) throw new Error(source.health().detail);
  const [name, args] = CALLS[process.env.MCP_CONFORMANCE_SCENARIO] ?? [];
  if (name) {
    const tool = source.tools().find((each) => each.name === `suite__${name}`);
    const context = {
      user: { id: "client:suite" },
      idempotencyKey: "k1",
      language: "en",
      // A person who leaves every field out.
      askMidway: async (question) => valuesOf(pose(question), {}),
      signal: new AbortController().signal,
    };
    await tool.run(await tool.check(args, context), context);
  }
} finally {
  await source.close();
}
