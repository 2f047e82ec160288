export interface AppErrorOptions {
  /** Whether the same attempt may succeed later. */
  retryable?: boolean;
  /** How long the other side asked us to wait. */
  retryAfterMs?: number;
  cause?: unknown;
}

/** A fault whose message names the cause and the remedy, for an operator to read. */
export class AppError extends Error {
  readonly code: string;
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(code: string, message: string, options: AppErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = "AppError";
    this.code = code;
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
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
