/** How a server that is in the config stands. Wherever Deskhand says why a tool is missing, it goes by this. */
export interface SourceStatus {
  name: string;
  kind: "mcp" | "api" | "plugin";
  state: "ready" | "down" | "sign_in";
  /** Whose account it uses, if someone signs in to it. */
  signIn: "each" | "shared" | null;
  /** Its tools are known. They stay so when it goes down. */
  listed: boolean;
  /** Why it is down. This and the next two are in English, and null unless it is down. */
  cause: string | null;
  remedy: string | null;
  /** What its process last wrote, which only operators may see. */
  output: string | null;
  /** What it lists and cannot offer. */
  unusable: { name: string; reason: string }[];
}

export function isDown({ state }: SourceStatus): boolean {
  return state === "down";
}
