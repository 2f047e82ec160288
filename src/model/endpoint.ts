import OpenAI, { APIConnectionError, APIError } from "openai";
import type { Json } from "../json/json.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { OPENAI_URL } from "./config.ts";
import { chunksOf } from "./events.ts";
import { ProviderFault, type Role, remedyFor } from "./faults.ts";
import { lightFetch } from "./light-fetch.ts";
import { readRefusal } from "./refusal.ts";

export interface EndpointConfig {
  /** OpenAI's own, if absent. */
  baseUrl?: string;
  apiKey?: string;
  name: string;
  role?: Role;
}

/** One model at one OpenAI-compatible address. */
export interface Endpoint {
  /** Safe to show. */
  address: string;
  role: Role | undefined;
  /** Posts JSON. Ends quietly or throws when the signal aborts. @throws `ProviderFault`, which holds no secret. */
  stream(path: string, body: string, signal: AbortSignal): AsyncIterable<Json>;
  /** For an error that a format finds in its stream. */
  faultOf(error: Json): ProviderFault;
  /** The answer as it came. @throws as `stream` does. */
  embed(input: string[], signal: AbortSignal): Promise<unknown>;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Or the SDK would encode the text again. */
const IS_JSON = { "content-type": "application/json" };

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` key, which many providers do not use. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

export function openEndpoint(config: EndpointConfig): Endpoint {
  const { name, role } = config;
  const url = parseBaseUrl(config.baseUrl?.trim() || OPENAI_URL, role);
  const address =
    url.origin + url.pathname.replace(/(\/chat\/completions|\/responses|\/embeddings)?\/*$/, "");
  const key = parseKey(config.apiKey ?? "", role);
  const secrets = [key, ...url.searchParams.values()].filter((secret) => secret.length >= 8);

  const client = new Client({
    baseURL: address,
    defaultQuery: Object.fromEntries(url.searchParams),
    // The SDK insists on a key. Our `fetch` sends the real one, if there is one.
    apiKey: "unused",
    fetch: lightFetch(key),
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
  });

  async function* stream(path: string, body: string, signal: AbortSignal): AsyncIterable<Json> {
    try {
      yield* chunksOf(await client.post(path, { body, headers: IS_JSON, signal }).asResponse());
    } catch (error) {
      throw toFault(error, secrets);
    }
  }

  async function embed(input: string[], signal: AbortSignal): Promise<unknown> {
    try {
      // Left alone, the SDK asks for base64, which many servers do not know.
      return await client.embeddings.create({ model: name, input, encoding_format: "float" }, { signal });
    } catch (error) {
      throw toFault(error, secrets);
    }
  }

  const faultOf = (error: Json): ProviderFault =>
    toFault(new APIError(undefined, { error }, undefined, undefined), secrets);
  return { address, role, stream, faultOf, embed };
}

function parseBaseUrl(text: string, role: Role | undefined): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new AppError(
    "config_invalid",
    remedyFor(
      role,
      `OPENAI_BASE_URL must be an http or https URL with no user name or password, such as ${OPENAI_URL}.`,
    ),
  );
}

function parseKey(text: string, role: Role | undefined): string {
  const key = text.trim();
  if (/^[!-~]*$/.test(key)) return key;
  throw new AppError(
    "config_invalid",
    remedyFor(role, "OPENAI_API_KEY holds a space or a non-ASCII character. Copy it again."),
  );
}

/** The SDK's error is not kept as a cause, since a provider may echo the key in it. */
function toFault(error: unknown, secrets: readonly string[]): ProviderFault {
  if (error instanceof ProviderFault) return error;
  const redact = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
  if (error instanceof APIConnectionError) return new ProviderFault("unreachable", redact(rootCause(error)));
  if (error instanceof SyntaxError) return new ProviderFault("broken", "its answer was not JSON");
  if (!(error instanceof APIError)) return new ProviderFault("broken", redact(rootCause(error)));
  const refusal = readRefusal(error.error);
  return new ProviderFault("refused", redact(refusal.message), {
    status: error.status ?? refusal.status,
    retryAfterMs: retryAfterMs(error.headers) ?? refusal.retryAfterMs,
  });
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error);
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") || "none";
  const readings = [
    Number(headers?.get("retry-after-ms") || "none"),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
