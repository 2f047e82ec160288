import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate as tick } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { AppError } from "../../src/runtime/errors.ts";
import { useProxies } from "../../src/runtime/proxy.ts";
import { failure } from "../../src/store/records/run.ts";
import type { Telemetry } from "../../src/telemetry/telemetry.ts";
import { behindProxy, startForwardProxy } from "../support/forward-proxy.ts";
import { silentLog } from "../support/log.ts";
import { answering, callOf, REQUEST, runOf, SUCCESS, startTelemetry } from "./support.ts";

type Pairs = { key: string; value: object }[];
type Span = { name: string; kind: number; traceId: string; spanId: string; parentSpanId?: string };
type Sent = Span & { status: { code: number }; attributes: Pairs };
type Batch = { resource: { attributes: Pairs }; scopeSpans: { spans: Sent[] }[] };

const flatten = (pairs: Pairs) =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, Object.values(value)[0]]));

async function startCollector(answer: number | "never" = 200, known = (address: string) => address) {
  const batches: Batch[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url !== "/v1/traces") return void response.writeHead(404).end();
    batches.push(...((await json(request)) as { resourceSpans: Batch[] }).resourceSpans);
    if (answer !== "never") response.writeHead(answer, { "content-type": "application/json" }).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.stubEnv(
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    known(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
  );
  vi.stubEnv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  const spans = () =>
    batches
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans))
      .map((span) => ({ ...span, attributes: flatten(span.attributes) }));
  return { batches, spans, named: (name: string) => spans().find((span) => span.name === name)! };
}

const startTracing = (options = {}) =>
  startTelemetry({ collector: process.env.OTEL_EXPORTER_OTLP_ENDPOINT, ...options });

function converse({ observer }: Telemetry, id: string, args?: unknown) {
  const run = runOf(id);
  return observer.run(run, async () => {
    await tick();
    await observer.model(answering, "small").reply(REQUEST);
    await tick();
    await observer.call(callOf("pay", args), async () => SUCCESS);
    Object.assign(run, { skill: "payments", end: "answered" });
  });
}

test("runs side by side each get a trace of their own, with nobody's words or name in it", async () => {
  const collector = await startCollector();
  const telemetry = await startTracing();
  await Promise.all([converse(telemetry, "one"), converse(telemetry, "two")]);
  await telemetry.close();
  await expect.poll(collector.spans).toHaveLength(6);

  for (const id of ["one", "two"]) {
    const [chat, call, run] = collector.spans().filter((span) => span.attributes["deskhand.run.id"] === id);
    const child = { traceId: run!.traceId, parentSpanId: run!.spanId };
    expect(run!.parentSpanId).toBeUndefined();
    expect(run).toMatchObject({
      name: "invoke_agent deskhand",
      attributes: {
        "gen_ai.conversation.id": `in-${id}`,
        "deskhand.skill": "payments",
        "deskhand.run.end": "answered",
      },
    });
    expect(chat).toMatchObject({
      ...child,
      name: "chat small",
      attributes: {
        "gen_ai.operation.name": "chat",
        "gen_ai.usage.input_tokens": 12,
        "gen_ai.usage.output_tokens": 5,
        "gen_ai.usage.cache_read.input_tokens": 8,
      },
    });
    expect(call).toMatchObject({
      ...child,
      name: "execute_tool pay",
      attributes: { "gen_ai.tool.call.id": "call-pay" },
    });
  }
  expect(JSON.stringify(collector.batches)).not.toMatch(/private|slack:U1|Mei/);
  expect(flatten(collector.batches[0]!.resource.attributes)).toMatchObject({
    "service.name": "deskhand",
    "service.version": "1.2.3",
  });
  expect(await telemetry.registry.metrics()).toContain('skill="payments",end="answered"} 2');
});

test("content, when it is asked for, is concealed first", async () => {
  const collector = await startCollector();
  const conceal = (text: string) => text.replace(/private|4111111111111111/g, "[hidden]");
  const telemetry = await startTracing({ content: true, conceal });
  await converse(telemetry, "one", { note: "private", card: 4111111111111111, amount: 5 });
  await telemetry.close();
  await expect.poll(collector.spans).toHaveLength(3);

  const chat = collector.named("chat small").attributes;
  expect(JSON.parse(chat["gen_ai.input.messages"])).toEqual([
    { role: "user", parts: [{ type: "text", content: "[hidden] question" }] },
  ]);
  expect(JSON.parse(chat["gen_ai.output.messages"])).toEqual([
    { role: "assistant", parts: [{ type: "text", content: "[hidden] answer" }], finish_reason: "stop" },
  ]);
  expect(collector.named("execute_tool pay").attributes).toMatchObject({
    "gen_ai.tool.call.arguments": '{"note":"[hidden]","card":"[hidden]","amount":5}',
    "gen_ai.tool.call.result": '"[hidden] result"',
  });
});

test("a failure is named by its kind, never by its message", async () => {
  const collector = await startCollector();
  const { observer, close } = await startTracing();
  const fault = new AppError("model_silent", "private detail");
  const working = observer.run(runOf("one"), async () => {
    await observer.call(callOf("slow"), async () => failure("timeout", "private why", "private hint"));
    await observer.call(callOf("lost"), async () => null);
    await observer.model({ reply: () => Promise.reject(fault) }, "small").reply(REQUEST);
  });
  await expect(working).rejects.toBe(fault);
  await close();
  await expect.poll(collector.spans).toHaveLength(4);

  expect(collector.spans().map((span) => [span.status.code, span.attributes["error.type"]])).toEqual([
    [2, "timeout"],
    [2, "unknown"],
    [2, "model_silent"],
    [2, "model_silent"],
  ]);
  expect(JSON.stringify(collector.batches)).not.toContain("private");
});

test("closing does not wait for a collector that never answers", async () => {
  const collector = await startCollector("never");
  vi.stubEnv("OTEL_EXPORTER_OTLP_TIMEOUT", "600000");
  vi.stubEnv("OTEL_BSP_EXPORT_TIMEOUT", "600000");
  const telemetry = await startTracing();
  await converse(telemetry, "one");
  await expect(telemetry.close()).resolves.toBeUndefined();
  await expect.poll(collector.spans).toHaveLength(3);
});

test("a collector that refuses spans costs one warning", async () => {
  const collector = await startCollector(400);
  vi.stubEnv("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "1");
  const warnings: string[] = [];
  const log = Object.assign(silentLog.child({}), {
    warn: (_: object, text: string) => void warnings.push(text),
  });
  const telemetry = await startTracing({ log });
  await converse(telemetry, "one");
  await telemetry.close();
  await expect.poll(collector.spans).toHaveLength(3);
  await expect.poll(() => warnings).toEqual([expect.stringContaining("OTEL_EXPORTER_OTLP_ENDPOINT")]);
});

test("spans reach a collector that is behind a proxy", async () => {
  await useProxies({ http: (await startForwardProxy()).url });
  const collector = await startCollector(200, behindProxy);
  const telemetry = await startTracing();
  await converse(telemetry, "one");
  await telemetry.close();
  await expect.poll(() => collector.spans().length).toBe(3);
});
