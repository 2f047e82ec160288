import type { Health } from "../runtime/health.ts";
import type { Prompt } from "../skills/skill.ts";
import type { SignIn, SignInNeeded } from "./sign-in.ts";
import type { Tool } from "./tool.ts";

/** Something that a source lists and cannot offer as a tool. */
export interface UnusableTool {
  /** As the source itself names it. */
  name: string;
  /** A sentence or two, with the remedy if there is one. Holds no secret. */
  reason: string;
}

/** A server whose tools come, go and change while the bot runs. */
export interface ToolSource {
  /** Its key in the config. Each of its tools is named `<name>__<tool>`. */
  readonly name: string;
  /** Whether it is an entry of `mcpServers` or of `apis`. Another plugin's source leaves it out. */
  readonly kind?: "mcp" | "api";
  /** The last list that it gave, which is kept while it is down. Null before the first. */
  tools(): readonly Tool[] | null;
  /** What that list held and it could not offer. What the config leaves out on purpose is not among them. */
  unusable?(): readonly UnusableTool[];
  /** Its prompts, as last listed. */
  prompts?(): readonly Prompt[];
  /** Connects now unless it is connected, and resolves when that has worked or failed. Never throws. */
  connect(): Promise<void>;
  health(): Health;
  /** Calls the listener after the first list, and after each that differs from the one before. `userId` is whose it is. */
  onChange(listener: (userId?: string) => void): void;
  /** Present where it acts with an account that someone signs in to. */
  readonly signIn?: SignIn;
  /**
   * Where each person signs in: the source as this person sees it, with their tools and their account. The source
   * itself then lists no tools. A view is cheap to ask for, is not to be kept, and is closed with its source.
   */
  viewFor?(userId: string): ToolSource;
  /** Set while it is up but wants an account, as `connect` last found. With a `signIn`, `connect` reads the grant afresh. */
  signInNeeded?(): SignInNeeded | undefined;
  /** Leaves no child process, connection or timer behind. */
  close(): Promise<void>;
}
