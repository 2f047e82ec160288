import { type Client, SdkErrorCode, type Transport } from "@modelcontextprotocol/client";
import { type ChildOptions, ChildTransport } from "./child-transport.ts";
import type { McpServerConfig } from "./config.ts";
import { type Fault, faultOf } from "./fault.ts";
import { createSseTransport, HttpTransport } from "./http-transport.ts";
import { type Greeting, LateAnswer, type Negotiator, Stuck } from "./negotiate.ts";
import type { Credentials } from "./oauth/credentials.ts";

// The SDK's timeout cannot be turned off; this is the longest that a timer takes.
export const NEVER_MS = 2 ** 31 - 1;
/** An HTTP server seldom ignores the probe, but may have to wake up, or want a token first. */
const HTTP_PATIENCE = 4;
const SSE_FALLBACK_STATUSES = new Set([400, 404, 405]);

export type Link = Transport & { fault?: Fault };

export interface HandshakeOptions extends ChildOptions {
  credentials: Credentials | undefined;
  /** One for each server, since it remembers across sessions. */
  negotiator: Negotiator;
  stuckMs: number;
  /** The list of tools or prompts may have changed. */
  onStale(): void;
}

/** Ends the attempt before, and makes the client and the link of the next. */
type Begin = (link: () => Link, probeMs?: number) => Promise<{ client: Client; transport: Link }>;

/** Tries transports and revisions until one attempt connects. @throws `Fault` */
export async function shakeHands(
  config: McpServerConfig,
  options: HandshakeOptions,
  begin: Begin,
): Promise<unknown> {
  const attempt = async (link: () => Link, probeMs?: number): Promise<Greeting> =>
    greet(await begin(link, probeMs), options.stuckMs, probeMs);
  const negotiate = (link: () => Link, patience = 1): Promise<void> =>
    options.negotiator.connect((probeMs) => attempt(link, probeMs && probeMs * patience));
  if (config.type === "stdio") return negotiate(() => new ChildTransport(config, options));
  // The 2026 revision does not have this transport.
  const overSse = (): Promise<Greeting> => attempt(() => createSseTransport(config, options.credentials));
  if (config.type === "sse") return overSse();
  try {
    return await negotiate(
      () => new HttpTransport(config, options.credentials, options.onStale),
      HTTP_PATIENCE,
    );
  } catch (error) {
    if (!SSE_FALLBACK_STATUSES.has(faultOf(error).facts.status ?? 0)) throw error;
    return overSse().catch(() => Promise.reject(error));
  }
}

async function greet(
  { client, transport }: Awaited<ReturnType<Begin>>,
  stuckMs: number,
  probeMs?: number,
): Promise<Greeting> {
  // The SDK keeps this handler from the probe's answer only while it still waits for that.
  let late: "result" | "error" | undefined;
  const { onmessage } = transport;
  transport.onmessage = (message) => {
    if (!("method" in message) && typeof message.id === "string")
      late ??= "result" in message ? "result" : "error";
    onmessage?.(message);
  };
  const began = performance.now();
  const isHurried = probeMs !== undefined && probeMs < Infinity;
  const mayStick = isHurried && transport instanceof ChildTransport;
  const failure = await client.connect(transport, { timeout: mayStick ? stuckMs : NEVER_MS }).then(
    () => undefined,
    (error) =>
      mayStick && error?.code === SdkErrorCode.RequestTimeout
        ? new Stuck("did not answer")
        : (transport.fault ?? faultOf(error)),
  );
  if (late === "result" && isHurried) throw new LateAnswer();
  if (failure) throw failure;
  const isModern = client.getProtocolEra() === "modern";
  const answeredProbe = isModern || late !== undefined || performance.now() - began < (probeMs ?? 0);
  return { identity: JSON.stringify(client.getServerVersion()), answeredProbe };
}
