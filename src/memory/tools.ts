import type { SharedServices } from "../engine/services.ts";
import type { Tool } from "../tools/tool.ts";

export function memoryTools(_services: () => SharedServices): Tool[] {
  return [];
}
