import { AppError } from "../core/errors.ts";
import type { Demand } from "./request.ts";

type FaultKind = "unreachable" | "refused" | "not_a_stream" | "broken" | "leaked_call";

/** Why one attempt failed. For `refused`, the message is the provider's own. */
export class ProviderFault extends Error {
  readonly kind: FaultKind;
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(kind: FaultKind, message = "", http: { status?: number; retryAfterMs?: number } = {}) {
    super(message);
    this.kind = kind;
    this.status = http.status;
    this.retryAfterMs = http.retryAfterMs;
  }
}

interface Diagnosis {
  what: string;
  remedy: string;
  retryable?: boolean;
  code?: "model_overflow";
}

const LONGEST_QUOTE = 400;
const CHECK_URL = "Check OPENAI_BASE_URL, which usually ends in /v1";
const ENABLE_TOOLS =
  "Set OPENAI_MODEL to a model that calls tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser; llama.cpp needs --jinja.";

/** The first match decides. Providers disagree on statuses, so their words count whatever the status. */
const REFUSALS: readonly (Diagnosis & { words?: RegExp; statuses?: readonly number[] })[] = [
  {
    words: /does not support tools|--enable-auto-tool-choice|unsupported param: tools|--jinja/i,
    what: "cannot call tools",
    remedy: ENABLE_TOOLS,
  },
  {
    words:
      /context_length_exceeded|maximum context length|exceeds the (context window|available context size)|prompt is too long|input token count|range of input length|exceeded model token limit/i,
    statuses: [413],
    code: "model_overflow",
    what: "cannot take a request this long",
    remedy: "Start a new conversation, or use a model with a larger context.",
  },
  {
    words: /insufficient[_ ](quota|balance|credit)|credit balance|arrearage|余额不足|\(1113\b/i,
    statuses: [402],
    what: "has no credit left",
    remedy: "Top up the account, or set OPENAI_API_KEY to the key of another.",
  },
  {
    words: /invalid[_ ]api[_ -]key|incorrect api key|api key not valid/i,
    statuses: [401, 403],
    what: "refused access",
    remedy: "Set OPENAI_API_KEY to a key of this provider that may use this model.",
  },
  {
    words: /reasoning_effort/i,
    what: "refused the reasoning effort",
    remedy:
      "Remove any reasoning_effort from the extra body. If the model calls tools only through the Responses API, set OPENAI_MODEL to another.",
  },
  {
    words: /model_not_found/i,
    statuses: [404, 405],
    what: "was not found",
    remedy: `${CHECK_URL}, and that OPENAI_MODEL is a name that this provider lists.`,
  },
  {
    statuses: [429],
    what: "is limiting requests",
    remedy: "Try again later, or ask the provider for a higher rate limit.",
    retryable: true,
  },
];

const DEMANDS: readonly [RegExp, Demand][] = [
  [/reasoning_effort/i, "no_reasoning_effort"],
  [/reasoning_content/i, "reasoning_on_every_turn"],
  [/thought[_ ]signature/i, "signature_on_every_call"],
];

/** The change to the request that this refusal asks for, if any. */
export function demandIn(fault: ProviderFault): Demand | undefined {
  return fault.kind === "refused" ? DEMANDS.find(([words]) => words.test(fault.message))?.[1] : undefined;
}

export function explain(fault: ProviderFault, model: string, { address }: { address: string }): AppError {
  const { what, remedy, retryable, code = "model_failed" } = diagnose(fault);
  const { status, retryAfterMs } = fault;
  const details = [
    status && `HTTP ${status}`,
    fault.message.replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE),
    retryAfterMs && `retry after ${Math.ceil(retryAfterMs / 1000)} s`,
  ].filter(Boolean);
  const evidence = details.length > 0 ? ` [${details.join("; ")}]` : "";
  return new AppError(code, `${model} at ${address} ${what}${evidence}. ${remedy}`, {
    retryable,
    retryAfterMs,
  });
}

function diagnose(fault: ProviderFault): Diagnosis {
  switch (fault.kind) {
    case "unreachable":
      return {
        what: "cannot be reached",
        remedy: `${CHECK_URL}, and that the server is up.`,
        retryable: true,
      };
    case "not_a_stream":
      return {
        what: "did not answer with a stream",
        remedy: `${CHECK_URL}, and that the server can stream.`,
      };
    case "broken":
      return {
        what: "broke off its reply",
        remedy: "Try again, or check any proxy in between.",
        retryable: true,
      };
    case "leaked_call":
      return { what: "wrote a tool call as text, which is never run", remedy: ENABLE_TOOLS, retryable: true };
    case "refused":
      return diagnoseRefusal(fault);
  }
}

function diagnoseRefusal({ message, status = 500 }: ProviderFault): Diagnosis {
  const known = REFUSALS.find(({ words, statuses }) => words?.test(message) || statuses?.includes(status));
  if (known) return known;
  if (status >= 500 || status === 408 || status === 409) {
    return { what: "failed", remedy: "Try again later, or check the provider's status.", retryable: true };
  }
  return {
    what: "refused the request",
    remedy: "Check OPENAI_MODEL and any extra body against that answer.",
  };
}
