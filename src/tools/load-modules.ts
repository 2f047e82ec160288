import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { AppError, messageOf } from "../core/errors.ts";
import type { Tool } from "../core/tool.ts";
import { isDefinedTool } from "./define-tool.ts";

/** Collects every `defineTool` value that the modules export, alone or in a list. */
export async function loadToolModules(files: readonly string[]): Promise<Tool[]> {
  return (await Promise.all(files.map(loadToolModule))).flat();
}

async function loadToolModule(file: string): Promise<Tool[]> {
  if (!existsSync(file)) {
    throw new AppError(
      "tool_invalid",
      `${file} does not exist. Paths under "tools" are relative to the config file.`,
    );
  }
  const exported: object = await import(pathToFileURL(file).href).catch((error: unknown) => {
    throw new AppError("tool_invalid", `${file} could not be loaded: ${messageOf(error)}`, { cause: error });
  });
  const tools = [...new Set(Object.values(exported).flat().filter(isDefinedTool))];
  if (tools.length === 0) {
    throw new AppError("tool_invalid", `${file} exports no tool. Export what defineTool({ ... }) returns.`);
  }
  return tools;
}
