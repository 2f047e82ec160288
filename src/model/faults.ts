import { AppError } from "../runtime/errors.ts";

type FaultKind = "unreachable" | "refused" | "not_a_stream" | "broken" | "too_large" | "leaked_call";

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

export function tooLarge(limit: number, unit: string): ProviderFault {
  return new ProviderFault("too_large", `more than ${limit.toLocaleString("en")} ${unit}`);
}

/** The provider cannot serve now, whatever is asked of it, so another may. */
export class Outage extends AppError {}

/** Which of the configured endpoints this is. */
export type Role = "main" | "fallback" | "embeddings";

const KEYS: Record<Role, Record<string, string>> = {
  main: {},
  fallback: {
    OPENAI_MODEL: "model.fallback.name",
    OPENAI_BASE_URL: "model.fallback.baseUrl",
    OPENAI_API_KEY: "model.fallback.apiKey",
    "model.api": "model.fallback.api",
    "model.toolCalling": "model.fallback.toolCalling",
    "model.vision": "model.fallback.vision",
  },
  embeddings: {
    OPENAI_MODEL: "embeddings.model",
    OPENAI_BASE_URL: "embeddings.baseUrl",
    OPENAI_API_KEY: "embeddings.apiKey",
    " and any extra body": "",
  },
};

/** Remedies name the main model's settings. This names another endpoint's in their place. */
export function remedyFor(role: Role | undefined, remedy: string): string {
  return Object.entries(KEYS[role ?? "main"]).reduce(
    (text, [main, own]) => text.replaceAll(main, own),
    remedy,
  );
}

interface Diagnosis {
  what: string;
  remedy: string;
  retryable?: boolean;
  outage?: boolean;
  /** It will outlast any delay that the provider names. */
  lasting?: boolean;
  code?: "model_overflow" | "model_blind";
}

const LONGEST_QUOTE = 400;
const CHECK_URL = "Check OPENAI_BASE_URL, which usually ends in /v1";
export const ENABLE_TOOLS =
  "Set model.toolCalling to json in deskhand.yaml, set OPENAI_MODEL to a model that calls tools, or turn on tool calling in its server (vLLM: --enable-auto-tool-choice and --tool-call-parser; llama.cpp: --jinja).";

const THROTTLED: Diagnosis = {
  what: "is limiting requests",
  remedy: "Try again later, or ask the provider for a higher rate limit.",
  outage: true,
  retryable: true,
};

/** The first match decides. Providers disagree on statuses, so their words count whatever the status. */
const REFUSALS: readonly (Diagnosis & { words?: RegExp; statuses?: readonly number[] })[] = [
  {
    words: /does not support tools|--enable-auto-tool-choice|unsupported param: tools|--jinja/i,
    what: "cannot call tools",
    remedy: ENABLE_TOOLS,
  },
  {
    words:
      /image_url is only supported|unknown variant .image_url|not a multimodal model|support (image input|images|vision)|image input is not supported|required for image input|不支持图[片像]输入/i,
    code: "model_blind",
    what: "cannot see pictures",
    remedy: "Set model.vision to false, or set OPENAI_MODEL to a model that can.",
  },
  {
    words:
      /context_length_exceeded|maximum context length|exceeds the (context window|available context size)|prompt (is )?too long|prompt exceeds max length|more than max tokens allowed|\(1261\b|input token count|range of input length|exceeded model token limit/i,
    statuses: [413],
    code: "model_overflow",
    what: "cannot take a request this long",
    remedy: "Start a new conversation, or use a model with a larger context.",
  },
  // Qwen calls its limit on tokens a minute `insufficient_quota`, as OpenAI does an empty account.
  { words: /error-code#token-limit|allocated quota exceeded|throttling\./i, ...THROTTLED },
  {
    words: /PerDay/,
    what: "has used up its quota for the day",
    remedy: "Wait until the quota is renewed, or ask the provider for a higher one.",
    outage: true,
    lasting: true,
  },
  {
    words: /insufficient[_ ](quota|balance|credit)|credit balance|arrearage|余额不足|\(1113\b/i,
    statuses: [402],
    what: "has no credit left",
    remedy: "Top up the account, or set OPENAI_API_KEY to the key of another.",
    outage: true,
  },
  {
    words: /invalid[_ ]api[_ -]key|incorrect api key|api key not valid/i,
    statuses: [401, 403],
    what: "refused access",
    remedy: "Set OPENAI_API_KEY to a key of this provider that may use this model.",
  },
  {
    words: /\b(use|in) \/?v1\/responses/,
    what: "needs the Responses API",
    remedy:
      "Set model.api to responses, and check that OPENAI_BASE_URL and OPENAI_API_KEY give access to it.",
  },
  {
    words: /reasoning_effort/i,
    what: "refused the reasoning effort",
    remedy:
      "Remove any reasoning_effort from the extra body. If the model calls tools only through the Responses API, set model.api to responses.",
  },
  {
    words: /model_not_found/i,
    statuses: [301, 302, 303, 307, 308, 404, 405],
    what: "was not found",
    remedy: `${CHECK_URL}, and that OPENAI_MODEL is a name that this provider lists.`,
  },
  { statuses: [429], ...THROTTLED },
];

/** Whether this is a refusal that may be asking for a change to the request. */
export function isNegotiable(fault: unknown): fault is ProviderFault {
  return (
    fault instanceof ProviderFault && fault.kind === "refused" && diagnose(fault).code !== "model_overflow"
  );
}

export function explain(
  fault: ProviderFault,
  model: string,
  { address, role }: { address: string; role?: Role },
): AppError {
  const { what, remedy, retryable, outage, lasting, code = "model_failed" } = diagnose(fault);
  const { status } = fault;
  const retryAfterMs = lasting ? undefined : fault.retryAfterMs;
  const details = [
    status && `HTTP ${status}`,
    fault.message.replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE),
    retryAfterMs && `retry after ${Math.ceil(retryAfterMs / 1000)} s`,
  ].filter(Boolean);
  const evidence = details.length > 0 ? ` [${details.join("; ")}]` : "";
  return new (outage ? Outage : AppError)(
    code,
    `${model} at ${address} ${what}${evidence}. ${remedyFor(role, remedy)}`,
    {
      retryable,
      retryAfterMs,
    },
  );
}

function diagnose(fault: ProviderFault): Diagnosis {
  switch (fault.kind) {
    case "unreachable":
      return {
        what: "cannot be reached",
        remedy: `${CHECK_URL}, and that the server is up.`,
        outage: true,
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
        outage: true,
        retryable: true,
      };
    case "too_large":
      return {
        what: "sent a reply that is too large",
        remedy: `${CHECK_URL}. If the model runs on without end, set its maxTokens.`,
        outage: true,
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
  if (/response_format|json_schema|text\.format/.test(message)) {
    return { what: "cannot hold a reply to a grammar", remedy: "Set model.toolCalling to json." };
  }
  if (status >= 500 || status === 408 || status === 409) {
    return {
      what: "failed",
      remedy: "Try again later, or check the provider's status.",
      retryable: true,
      outage: true,
    };
  }
  return {
    what: "refused the request",
    remedy: "Check OPENAI_MODEL and any extra body against that answer.",
  };
}
