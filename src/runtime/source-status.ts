/** How a server that is in the config stands. Wherever Deskhand says why a tool is missing, it goes by this. */
export interface SourceStatus {
  name: string;
  /** One that is `refused` is up, and does not let Deskhand in. */
  state: "ready" | "down" | "refused" | "sign_in";
  /** Whose account it uses, if someone signs in to it. */
  signIn: "each" | "shared" | null;
  /** Its tools are known. They stay so when it goes down. */
  listed: boolean;
  /** Why it is failing. This and the next two are in English, and null unless it is. */
  cause: string | null;
  remedy: string | null;
  /** What its process last wrote, which only operators may see. */
  output: string | null;
  /** What it lists and cannot offer. */
  unusable: { name: string; reason: string }[];
}

export function isFailing({ state }: SourceStatus): boolean {
  return state === "down" || state === "refused";
}

/** Ends an English sentence about one that is not ready. */
export function troubleOf({ state }: SourceStatus): string {
  if (state === "sign_in") return "needs a sign-in";
  return state === "refused" ? "is up but refuses Deskhand" : "is down";
}
