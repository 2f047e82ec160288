import { Registry } from "prom-client";
import type { Log } from "../runtime/log.ts";
import { nodeAgentFor } from "../runtime/proxy.ts";
import type { Redact } from "../text/secrets.ts";
import { measuringObserver } from "./metrics.ts";
import type { Observer } from "./observer.ts";

export interface TelemetryOptions {
  /** The address that the standard `OTEL_*` variables name. Without one, no span is made. */
  collector: string | undefined;
  /** Spans also hold messages, arguments and results, after `conceal`. */
  content: boolean;
  conceal: Redact;
  version: string;
  log: Log;
}

export interface Telemetry {
  observer: Observer;
  registry: Registry;
  /** Sends the last spans, waiting only a moment for the collector. Never throws. */
  close(): Promise<void>;
}

export async function createTelemetry(options: TelemetryOptions): Promise<Telemetry> {
  const registry = new Registry();
  const measuring = measuringObserver(registry, options.version);
  if (!options.collector) return { observer: measuring, registry, close: async () => {} };

  // The SDK is slow to load, and most installations never need it.
  const { startExport } = await import("./export.ts");
  const { tracingObserver } = await import("./spans.ts");
  const { tracer, close } = startExport(options.version, await nodeAgentFor(options.collector), options.log);
  const tracing = tracingObserver(tracer, options.content ? options.conceal : null);
  const observer: Observer = {
    run: (run, perform) => tracing.run(run, () => measuring.run(run, perform)),
    model: (model, name) => tracing.model(measuring.model(model, name), name),
    call: (call, perform) => tracing.call(call, () => measuring.call(call, perform)),
  };
  return { observer, registry, close };
}
