export { z } from "zod";
export { type Tool, type ToolContext, ToolError, UnknownOutcome } from "./core/tool.ts";
export type { User } from "./core/user.ts";
export { defineTool, type ToolDefinition } from "./tools/define-tool.ts";
