import type { ZodError } from "zod";
import type { Obstacle } from "./obstacle.ts";

export interface AppErrorOptions {
  /** Whether the same attempt may succeed later. */
  retryable?: boolean;
  /** How long the other side asked us to wait. */
  retryAfterMs?: number;
  /** For a platform's failure, what it means for a message. */
  obstacle?: Obstacle;
  cause?: unknown;
}

/** A fault whose message names the cause and the remedy, for an operator to read. */
export class AppError extends Error {
  readonly code: string;
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;
  readonly obstacle: Obstacle | undefined;

  constructor(code: string, message: string, options: AppErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = "AppError";
    this.code = code;
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
    this.obstacle = options.obstacle;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error and what caused it, outermost first. */
export function causesOf(error: unknown): unknown[] {
  const chain = [error];
  for (let link = error; link instanceof Error && link.cause && chain.length < 10; link = link.cause) {
    chain.push(link.cause);
  }
  return chain;
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof AppError && error.code === code;
}

export function obstacleOf(error: unknown): Obstacle {
  if (!(error instanceof AppError)) return "unknown";
  return error.obstacle ?? (error.retryable ? "outage" : "unknown");
}

/** Whether a look-up that failed so may work later, with nothing changed by the operator. */
export function mayWorkLater(error: unknown): error is AppError {
  return ["outage", "fault", "token"].includes(obstacleOf(error));
}

/** The innermost cause: a wrapper's message is "fetch failed", or a whole SQL statement. */
export function reasonOf(error: unknown): string {
  // Node gives no message when it was refused at each of a host's addresses.
  const causes = causesOf(error).map(
    (cause) => (cause instanceof AggregateError && cause.errors[0]) || cause,
  );
  return causes.map((cause) => issuesOf(cause) ?? messageOf(cause)).findLast(Boolean) ?? String(error);
}

/** For others' code, where either the outermost message or the innermost may be the one that helps. */
export function messageWithReason(error: unknown): string {
  const [message, reason] = [issuesOf(error) ?? messageOf(error), reasonOf(error)];
  return error instanceof AppError || message.includes(reason)
    ? message
    : `${message.split("\n")[0]}: ${reason}`;
}

/** A Zod error's own message is its issues as JSON. It is known by name, as a ToolError is. */
function issuesOf(error: unknown): string | undefined {
  if (!(error instanceof Error) || !error.name.endsWith("ZodError")) return undefined;
  const { issues } = error as Partial<ZodError>;
  return issues
    ?.map(({ path, message }) => (path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message))
    .join("; ");
}
