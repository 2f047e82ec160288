import { reasonOf } from "../../runtime/errors.ts";
import { unreachedIn } from "../../runtime/unreached.ts";
import { TRY_LATER } from "../../tools/remote/hints.ts";
import { hiding, secretsOfAddress } from "../../tools/remote/secrets.ts";
import {
  MAX_RESULT_BYTES,
  type ToolContext,
  ToolError,
  type ToolOutput,
  UnknownOutcome,
} from "../../tools/tool.ts";
import { complaintIn, outputOf } from "./answer.ts";
import { type ApiConfig, settingsOf } from "./config.ts";
import { type Answer, type Outgoing, send, sendAndFollow } from "./http.ts";

export interface Api {
  name: string;
  config: ApiConfig & { timeout: number };
}

const SHORTEST_BODY_MS = 250;
/** A 409 may mean that a request under the same key is under way, or has been carried out. */
const ABOUT_THE_KEY = /idempoten|in progress|being processed|outstanding|duplicate request/i;

/** @throws `ToolError` */
export async function read(
  api: Api,
  outgoing: Outgoing,
  base: URL,
  { signal }: ToolContext,
): Promise<ToolOutput> {
  const onward = (url: URL): Outgoing | undefined => {
    if (url.origin !== base.origin || !["GET", "HEAD"].includes(outgoing.method)) return undefined;
    for (const [key, value] of base.searchParams)
      if (url.searchParams.get(key) !== value) url.searchParams.set(key, value);
    return { ...outgoing, url };
  };
  const answer = await sendAndFollow(outgoing, { signal, mostBytes: MAX_RESULT_BYTES }, onward).catch(
    (error) => {
      signal.throwIfAborted();
      throw new ToolError(silence(api, error), TRY_LATER);
    },
  );
  signal.throwIfAborted();
  if (answer.status >= 300) throw refusal(api, answer);
  if (answer.body instanceof Error)
    throw new ToolError(
      said(api, `gave an answer that cannot be read: ${answer.body.message}`),
      "Ask for less at a time, or try again.",
    );
  return outputOf(answer, hidingCredentials(api));
}

/** Sends a write once, and follows no redirect. @throws `ToolError` if it surely did nothing, else `UnknownOutcome`. */
export async function write(api: Api, outgoing: Outgoing, context: ToolContext): Promise<ToolOutput> {
  const { signal, idempotencyKey, beforeSend, repeat } = context;
  // A success must be reported before the call's time is up, even if its body never ends.
  const dueAt = Date.now() + api.config.timeout * 0.8;
  const bodyMs = (): number => Math.max(dueAt - Date.now(), SHORTEST_BODY_MS);
  const headers = { ...outgoing.headers, "idempotency-key": idempotencyKey };
  await beforeSend?.();
  const answer = await send({ ...outgoing, headers }, { signal, mostBytes: MAX_RESULT_BYTES, bodyMs }).catch(
    (error) => {
      throw unreachedIn(error)
        ? new ToolError(silence(api, error), TRY_LATER)
        : new UnknownOutcome(silence(api, error));
    },
  );
  const { status, body } = answer;
  if (status < 300) return outputOf(answer, hidingCredentials(api));
  const refused = refusal(api, answer);
  const mayBeOwnConflict =
    status === 409 && (repeat || body instanceof Error || ABOUT_THE_KEY.test(refused.message));
  if (status >= 400 && status < 500 && status !== 408 && !mayBeOwnConflict) throw refused;
  throw new UnknownOutcome(refused.message);
}

function silence(api: Api, error: unknown): string {
  const unreached = unreachedIn(error);
  return said(
    api,
    unreached ? `cannot be reached (${unreached.reason})` : `did not answer: ${reasonOf(error)}`,
  );
}

function refusal(api: Api, answer: Answer): ToolError {
  const { status } = answer;
  const message = said(api, `answered ${complaintIn(answer, (text) => hideSettings(api.config, text))}`);
  if (status === 401 || status === 403)
    return new ToolError(
      message,
      `Tell whoever runs this bot to check apis.${api.name}.headers and what they permit.`,
    );
  const isAboutRequest = status >= 400 && status < 500 && status !== 408 && status !== 429;
  return new ToolError(message, isAboutRequest ? "Check what was asked for." : TRY_LATER);
}

function said({ name, config }: Api, what: string): string {
  return `The API "${name}" ${hideSettings(config, what).replace(/\.$/, "")}.`;
}

/** For an error, where any setting may be a secret and none is missed. */
export function hideSettings({ headers, url }: ApiConfig, text: string): string {
  return hiding([...Object.values(headers), ...(url ? secretsOfAddress(url) : [])])(text);
}

/** For a result, which must keep a date that happens to be the API's version too. */
function hidingCredentials({ config }: Api): (text: string) => string {
  const secrets = settingsOf(config).secrets.flatMap((secret) => [secret, encodeURIComponent(secret)]);
  return hiding(secrets);
}
