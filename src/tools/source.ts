import { messageOf } from "../runtime/errors.ts";
import type { Health } from "../runtime/health.ts";
import type { SourceStatus } from "../runtime/source-status.ts";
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

/** `detail` is for the log and `/readyz`. Its parts are given apart, since not everyone may see them all. */
export interface SourceHealth extends Health {
  /** Why it is not ready, for anyone. Without it, they are shown `detail`. */
  cause?: string;
  /** What mends it, for operators. */
  remedy?: string;
  /** What its process last wrote, for operators. */
  output?: string;
  /** It is up, and does not let Deskhand in. */
  refused?: boolean;
}

/** A server whose tools come, go and change while the bot runs. */
export interface ToolSource {
  /** Its key in the config. Each of its tools is named `<name>__<tool>`. */
  readonly name: string;
  /** The last list that it gave, which is kept while it is down. Null before the first. */
  tools(): readonly Tool[] | null;
  /** What that list held and it could not offer. What the config leaves out on purpose is not among them. */
  unusable?(): readonly UnusableTool[];
  /** Its prompts, as last listed. */
  prompts?(): readonly Prompt[];
  /** Connects now unless it is connected, and resolves when that has worked or failed. Never throws. */
  connect(): Promise<void>;
  health(): SourceHealth;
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

/** As of its last attempt to connect. One that has made none yet counts as down. */
export function statusOf(source: ToolSource): SourceStatus {
  const { name } = source;
  const {
    ready,
    refused,
    detail = `The server "${name}" does not answer.`,
    cause = detail,
    remedy = "Correct its plugin's options in deskhand.yaml, or the server itself.",
    output = null,
  } = healthOf(source);
  const lacksAccount = source.viewFor ? ready : source.signInNeeded?.();
  const state = lacksAccount ? "sign_in" : ready ? "ready" : refused ? "refused" : "down";
  return {
    ...({ name, state, signIn: source.signIn?.mode ?? null, listed: source.tools() !== null } as const),
    ...(lacksAccount || ready ? { cause: null, remedy: null, output: null } : { cause, remedy, output }),
    unusable: [...(source.unusable?.() ?? [])],
  };
}

function healthOf(source: ToolSource): SourceHealth {
  try {
    return source.health();
  } catch (error) {
    return { ready: false, detail: messageOf(error) };
  }
}
