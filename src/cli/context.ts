import { logFor } from "../app/log.ts";
import { type Config, loadConfig } from "../config/load.ts";
import type { Log } from "../runtime/log.ts";
import { shutdownDeadlines } from "../runtime/shutdown.ts";

export interface Context {
  config: Config;
  log: Log;
}

export async function loadContext({
  demo,
  format = "text",
  quiet,
}: {
  demo?: boolean;
  format?: "json" | "text";
  /** For a command that itself prints how the servers stand, which their warnings would only repeat. */
  quiet?: boolean;
} = {}): Promise<Context> {
  const config = await loadConfig({ demo });
  const logLevel = config.logLevel ?? (quiet ? "error" : undefined);
  return { config, log: logFor({ ...config, logLevel }, format) };
}

/** Resolves on the first SIGTERM or SIGINT. The process then ends within `limits.shutdown`, or at a second one. */
export function stopRequested({ config, log }: Context): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of ["SIGTERM", "SIGINT"]) process.off(signal, stop);
      setTimeout(leave, shutdownDeadlines(config.limits.shutdown).exit - Date.now());
      resolve();
    };
    const leave = (): void => {
      log.warn({}, "could not finish within limits.shutdown, so the rest is left for the next process");
      process.exit();
    };
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, stop);
  });
}
