import { Counter, collectDefaultMetrics, Gauge, Histogram, type Registry } from "prom-client";
import { metered } from "../model/meter.ts";
import type { Observer } from "./observer.ts";
import { faultName, outcomeName } from "./outcomes.ts";

const SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];
const MAX_LABEL_VALUES = 200;

/** Counts this process's work in `registry`. No label names a person. */
export function measuringObserver(registry: Registry, version: string): Observer {
  collectDefaultMetrics({ register: registry });
  new Gauge({
    name: "deskhand_build_info",
    help: "Always 1, labelled with the running version.",
    labelNames: ["version"],
    registers: [registry],
  }).set({ version }, 1);
  return { run: measureRuns(registry), model: measureModel(registry), call: measureCalls(registry) };
}

function measureRuns(registry: Registry): Observer["run"] {
  const ended = counter(registry, "runs", "Runs that ended.", ["channel", "skill", "end"]);
  const faults = counter(registry, "run_faults", "Faults that interrupted work on a run.", ["channel"]);
  const worked = histogram(registry, "run", "Work on a run that ended, without its waits.", ["skill"]);
  const skillLabel = boundedLabel();
  return async (run, perform) => {
    try {
      await perform();
    } catch (error) {
      faults.inc({ channel: run.channel });
      throw error;
    }
    if (!run.end) return;
    const skill = skillLabel(run.skill ?? "");
    ended.inc({ channel: run.channel, skill, end: run.end });
    worked.observe({ skill }, run.workedMs / 1000);
  };
}

function measureModel(registry: Registry): Observer["model"] {
  const requests = counter(registry, "model_requests", "Turns asked of the model.", ["model", "outcome"]);
  const tokens = counter(registry, "model_tokens", "Tokens that the model read and wrote.", [
    "model",
    "type",
  ]);
  // Not a third type, which a sum over the types would count twice.
  const cached = counter(
    registry,
    "model_cached_tokens",
    "Input tokens that came from the provider's cache.",
    ["model"],
  );
  const took = histogram(registry, "model_request", "One turn, with its retries.", ["model"]);
  return (inner, model) => ({
    async reply(request) {
      const stopTimer = took.startTimer({ model });
      const meter = metered(inner);
      try {
        const reply = await meter.reply(request);
        requests.inc({ model, outcome: reply.cutShort ? "cut_short" : "success" });
        return reply;
      } catch (error) {
        requests.inc({ model, outcome: request.signal.aborted ? "interrupted" : faultName(error) });
        throw error;
      } finally {
        stopTimer();
        for (const type of ["input", "output"] as const) tokens.inc({ model, type }, meter.spent[type]);
        cached.inc({ model }, meter.spent.cached);
      }
    },
  });
}

function measureCalls(registry: Registry): Observer["call"] {
  const calls = counter(registry, "tool_calls", "Calls sent to a tool.", ["tool", "effect", "outcome"]);
  const took = histogram(registry, "tool_call", "One call to a tool.", ["tool"]);
  const toolLabel = boundedLabel();
  return async ({ tool: { name, effect } }, perform) => {
    const tool = toolLabel(name);
    const stopTimer = took.startTimer({ tool });
    let outcome = "interrupted";
    try {
      const result = await perform();
      outcome = outcomeName(result);
      return result;
    } finally {
      stopTimer();
      calls.inc({ tool, effect, outcome });
    }
  };
}

/** Skills reload and servers rename their tools, while a series lives as long as the process. */
function boundedLabel(): (value: string) => string {
  const seen = new Set<string>();
  return (value) => {
    if (seen.size < MAX_LABEL_VALUES) seen.add(value);
    return seen.has(value) ? value : "_other";
  };
}

function counter<L extends string>(
  registry: Registry,
  name: string,
  help: string,
  labelNames: L[],
): Counter<L> {
  return new Counter({ name: `deskhand_${name}_total`, help, labelNames, registers: [registry] });
}

function histogram<L extends string>(
  registry: Registry,
  name: string,
  help: string,
  labelNames: L[],
): Histogram<L> {
  return new Histogram({
    name: `deskhand_${name}_duration_seconds`,
    help,
    labelNames,
    buckets: SECONDS,
    registers: [registry],
  });
}
