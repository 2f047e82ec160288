import { isJsonObject, type JsonObject, listOf, objectOf, textOf } from "../json/json.ts";

/** What a provider's error says, whether it came as a response or inside a stream. */
interface Refusal {
  /** With its codes in brackets. */
  message: string;
  /** The one that its codes stand for, since an error inside a stream has none. */
  status?: number;
  retryAfterMs?: number;
}

export function readRefusal(body: unknown): Refusal {
  if (Array.isArray(body)) return readRefusal(body[0]);
  if (!isJsonObject(body)) return { message: String(body ?? "") };
  if (body.error && (isJsonObject(body.error) || !body.message)) return readRefusal(body.error);
  const said = body.message ?? body.msg ?? body.detail ?? body;
  const text = typeof said === "string" ? said : JSON.stringify(said);
  // Gemini names the quota, and the delay, only among its details.
  const details = listOf(body.details).map(objectOf);
  const quotas = details.flatMap(({ violations }) =>
    listOf(violations).map((each) => objectOf(each).quotaId),
  );
  const labels = new Set([body.code, body.type, body.param, ...quotas].filter(Boolean));
  return {
    message: labels.size > 0 ? `${text} (${[...labels].join(", ")})` : text,
    status: statusOf(body),
    retryAfterMs: delayIn(details),
  };
}

function statusOf({ code, type }: JsonObject): number | undefined {
  if (/^[45]\d\d$/.test(`${code}`)) return Number(code);
  const name = textOf(code) || textOf(type);
  if (/rate_limit/.test(name)) return 429;
  return /^invalid_|image|_policy|_mismatch/.test(name) ? 400 : undefined;
}

function delayIn(details: readonly JsonObject[]): number | undefined {
  const advice = details.find((detail) => textOf(detail["@type"]).endsWith("RetryInfo"));
  const [, seconds] = /^(\d+(?:\.\d+)?)s$/.exec(textOf(advice?.retryDelay)) ?? [];
  return seconds === undefined ? undefined : Math.ceil(Number(seconds) * 1000);
}
