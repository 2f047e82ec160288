import type { JsonObject } from "../json/json.ts";
import { ToolError } from "./tool.ts";

/** Whose account a service is used with: the asker's own, or one that an admin signs in for everyone. */
export type SignInMode = "each" | "shared";

/** Thrown by a tool that did nothing for want of an account. In a chat, its call waits until someone has signed in. */
export class SignInNeeded extends ToolError {
  constructor(
    /** The name of its `ToolSource`. */
    readonly service: string,
    /** Nobody has signed in, the grant no longer works, or it allows too little. */
    readonly reason: "none" | "lapsed" | "scope",
    /** For `SignIn.begin`, such as the scope to ask for. It is stored as it is, so it holds no secret. */
    readonly wanted: JsonObject = {},
  ) {
    super(`${service} needs someone to sign in first.`, "Send /connections in a chat with the bot.");
  }
}

/** By its members, since a plugin may import another copy of this package. */
export function isSignInNeeded(error: unknown): error is SignInNeeded {
  return error instanceof Error && error.name === "ToolError" && "service" in error && "wanted" in error;
}

/** Who signed in, as far as the service says. */
export type Account = {
  /** Never changes, and is unique within its realm. */
  id?: string;
  /** Where a service can be moved: who vouched for the account, and the `SignIn.server` of that time. */
  realm?: { issuer: string; server: string };
  /** For people to read. It proves nothing. */
  name?: string;
  /** Only one that the service has verified. */
  email?: string;
};

/** What someone's sign-in to a service gave. */
export interface Grant {
  /** New with each sign-in, and kept by a renewal. */
  id: string;
  /** Rises with each renewal. */
  revision: number;
  secret: JsonObject;
  account: Account;
  /** The service has refused it for good, it is for another server, or no key opens it. Its `secret` is then empty. */
  lapsed: boolean;
}

/** How people sign in to a service through a browser. Deskhand sends the link, takes the callback and keeps the grant. */
export interface SignIn {
  mode: SignInMode;
  /** Stands for the service's address, and holds no secret. A grant whose realm has another counts as lapsed. */
  server?: string;
  /**
   * The address to send someone to. `attempt` is kept encrypted until `finish`. `userId` is null for a shared account.
   *
   * @throws an `AppError` that says what the operator should mend.
   */
  begin(
    request: { userId: string | null; state: string; redirectUrl: string; wanted: JsonObject },
    signal: AbortSignal,
  ): Promise<{ url: string; attempt: JsonObject }>;
  /**
   * Trades the callback's query for a grant, and stores nothing. Its `state` has been checked.
   *
   * @throws an `AppError` whose message holds no secret.
   */
  finish(
    attempt: JsonObject,
    query: URLSearchParams,
    signal: AbortSignal,
  ): Promise<{ secret: JsonObject; account: Account; scope?: string }>;
  /** Tells the service that a grant is no longer wanted. If it throws, whoever disconnects is told that the grant remains there. */
  revoke?(secret: JsonObject, signal: AbortSignal): Promise<void>;
}
