import type { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Tracer } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider, type SpanExporter } from "@opentelemetry/sdk-trace-node";
import type { Log } from "../runtime/log.ts";

const LAST_EXPORT_MS = 500;

/** Sends spans in the background. Nothing is registered globally, so a user's tool may run an SDK of its own. */
export function startExport(
  version: string,
  proxy: Agent | undefined,
  log: Log,
): { tracer: Tracer; close(): Promise<void> } {
  const exporter = new OTLPTraceExporter({ httpAgentOptions: proxy && (() => proxy) });
  const provider = new NodeTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "deskhand", "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(warnOfOutages(exporter, log))],
  });
  return {
    tracer: provider.getTracer("deskhand", version),
    async close() {
      // A failed export has been logged already.
      const sent = provider.shutdown().catch(() => {});
      await Promise.race([sent, sleep(LAST_EXPORT_MS, undefined, { ref: false })]);
    },
  };
}

/** One warning for each outage: the SDK alone drops spans in silence. */
function warnOfOutages(exporter: SpanExporter, log: Log): SpanExporter {
  let failing = false;
  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        if (result.error && !failing) {
          log.warn(
            { err: result.error },
            "spans are being dropped; check that OTEL_EXPORTER_OTLP_ENDPOINT names a collector's OTLP/HTTP port, usually 4318",
          );
        }
        failing = Boolean(result.error);
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}
