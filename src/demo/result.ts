import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

/** People and the model read the lines; workflows and cards read the data. */
export function result(lines: string[], data: object): CallToolResult {
  return {
    content: [{ type: "text", text: lines.join("\n") }],
    structuredContent: { ...data, sample: true },
  };
}
