import type { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The key at the top of deskhand.yaml that holds a shipped plugin's options. */
export interface ConfigKey {
  name: string;
  /** Shown by editors. */
  description: string;
  /** Another key whose entries, like this one's, give their names to tools. No name may stand under both. */
  sharesNamesWith?: string;
  /** What the list of tools calls the sources that its entries become. */
  sourceKind?: "mcp" | "api";
  /** Makes the key's JSON Schema describe what people write, where that is not what the options' schema takes. */
  forEditors?(schema: JsonSchema): JsonSchema;
  /** Where other programs' settings may be pasted in place of the key. */
  pasted?: {
    keys: Record<string, JsonSchema>;
    /** Moves them under the key. */
    gather(config: unknown): unknown;
    /** Where in the file a path of the gathered config stands. */
    asWritten(config: unknown, path: readonly PropertyKey[]): readonly PropertyKey[];
  };
}
