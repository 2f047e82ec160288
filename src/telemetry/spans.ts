import { AsyncLocalStorage } from "node:async_hooks";
import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { metered } from "../model/meter.ts";
import type { Run } from "../store/records/run.ts";
import type { Redact } from "../text/secrets.ts";
import { concealedJson, finishReason, inputMessages, outputMessages } from "./content.ts";
import type { Observer } from "./observer.ts";
import { faultName, outcomeName } from "./outcomes.ts";

const AGENT = "deskhand";
/** The protocol spoken, whoever serves it. */
const PROVIDER = "openai";

interface Tracing {
  tracer: Tracer;
  /** The run being worked on, and its span. */
  current: AsyncLocalStorage<{ run: Run; span: Span }>;
  /** Adds what people, the model or a tool wrote, if that is wanted. */
  addContent(span: Span, attribute: string, value: unknown): void;
}

/** Spans under the OpenTelemetry GenAI conventions. With no `conceal` they hold no content. */
export function tracingObserver(tracer: Tracer, conceal: Redact | null): Observer {
  const tracing: Tracing = {
    tracer,
    current: new AsyncLocalStorage(),
    addContent(span, attribute, value) {
      if (conceal && span.isRecording()) span.setAttribute(attribute, concealedJson(value, conceal));
    },
  };
  return { run: traceRuns(tracing), model: traceModel(tracing), call: traceCalls(tracing) };
}

function traceRuns({ tracer, current }: Tracing): Observer["run"] {
  return (run, perform) => {
    const attributes = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": PROVIDER,
      "gen_ai.agent.name": AGENT,
      "deskhand.channel": run.channel,
      ...idsOf(run),
    };
    const span = tracer.startSpan(`invoke_agent ${AGENT}`, { attributes }, ROOT_CONTEXT);
    return within(span, async () => {
      try {
        await current.run({ run, span }, perform);
        span.setAttribute("deskhand.run.end", run.end ?? "waiting");
        if (run.end === "failed") markFailed(span, run.end);
      } finally {
        if (run.skill) span.setAttribute("deskhand.skill", run.skill);
      }
    });
  };
}

function traceModel(tracing: Tracing): Observer["model"] {
  return (model, name) => ({
    reply(request) {
      const span = startChild(tracing, `chat ${name}`, SpanKind.CLIENT, {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": PROVIDER,
        "gen_ai.request.model": name,
      });
      return within(span, async () => {
        tracing.addContent(span, "gen_ai.input.messages", inputMessages(request.messages));
        const meter = metered(model);
        const reply = await meter.reply(request).finally(() => {
          const { input, output, cached } = meter.spent;
          if (input + output === 0) return;
          span.setAttributes({
            "gen_ai.usage.input_tokens": input,
            "gen_ai.usage.output_tokens": output,
            "gen_ai.usage.cache_read.input_tokens": cached,
          });
        });
        span.setAttribute("gen_ai.response.finish_reasons", [finishReason(reply)]);
        tracing.addContent(span, "gen_ai.output.messages", outputMessages(reply));
        return reply;
      });
    },
  });
}

function traceCalls(tracing: Tracing): Observer["call"] {
  return ({ id, tool, args }, perform) => {
    const span = startChild(tracing, `execute_tool ${tool.name}`, SpanKind.INTERNAL, {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool.name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": id,
      "deskhand.tool.effect": tool.effect,
    });
    return within(span, async () => {
      tracing.addContent(span, "gen_ai.tool.call.arguments", args);
      const outcome = await perform();
      if (outcome?.kind === "success")
        tracing.addContent(span, "gen_ai.tool.call.result", outcome.output.text);
      else markFailed(span, outcomeName(outcome));
      return outcome;
    });
  };
}

function startChild(
  { tracer, current }: Tracing,
  name: string,
  kind: SpanKind,
  attributes: Attributes,
): Span {
  const parent = current.getStore();
  if (!parent) return tracer.startSpan(name, { kind, attributes }, ROOT_CONTEXT);
  const context = trace.setSpan(ROOT_CONTEXT, parent.span);
  return tracer.startSpan(name, { kind, attributes: { ...attributes, ...idsOf(parent.run) } }, context);
}

function idsOf(run: Run): Attributes {
  return { "deskhand.run.id": run.id, "gen_ai.conversation.id": run.conversationId };
}

async function within<T>(span: Span, perform: () => Promise<T>): Promise<T> {
  try {
    return await perform();
  } catch (error) {
    markFailed(span, faultName(error));
    throw error;
  } finally {
    span.end();
  }
}

function markFailed(span: Span, type: string): void {
  span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
}
