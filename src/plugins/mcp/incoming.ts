import type { JSONRPCMessage, RequestId, Result } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, parseJson } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import { capped, eventsOf, MEBIBYTE, type ServerEvent, withBody } from "../../runtime/body.ts";
import { redactor } from "../../text/secrets.ts";
import { MAX_RESULT_BYTES } from "../../tools/tool.ts";
import { Fault } from "./fault.ts";

// What a server sends passes through here before the SDK, whose readers have no limit, round long numbers, and
// refuse a whole result for one malformed item. These keys carry word through the SDK.
const AS_WRITTEN = "deskhand.app/as-written";
const TOO_LARGE = "deskhand.app/too-large";
export const DURING = "deskhand.app/during";

/** Passes the SDK's check as the result of any request that Deskhand makes. */
const BLANK = {
  resultType: "complete",
  ttlMs: 0,
  cacheScope: "private",
  content: [],
  contents: [],
  messages: [],
  prompts: [],
  resources: [],
  resourceTemplates: [],
  tools: [],
};

export function tooLarge({ sessionIntact = true } = {}): Fault {
  const what = `sent a message of more than ${MAX_RESULT_BYTES / MEBIBYTE} MiB`;
  return new Fault(what, { tooLarge: true, sessionIntact, remedy: "Ask it for less at a time." });
}

/** Takes the place of an answer that was not read. */
export function tooLargeAnswer(id: RequestId): JSONRPCMessage {
  return { jsonrpc: "2.0", id, result: { ...BLANK, [TOO_LARGE]: true } };
}

/** A result as the server wrote it, but for the tokens that it echoes. @throws `Fault` when it was too large. */
export function resultOf(result: Result, tokens: readonly string[] = []): Result {
  if (result[TOO_LARGE]) throw tooLarge();
  return parseJson(redactor(tokens)(String(result[AS_WRITTEN]))) as Result;
}

/**
 * The response as the SDK should read it. A stream ends at an event that is too large, with the message that
 * `onTooLarge` returns.
 *
 * @param during marks the server's own requests on this stream as part of that call.
 * @throws `Fault` for a JSON body that is too large.
 */
export async function screened(
  response: Response,
  onTooLarge: () => JSONRPCMessage | undefined,
  during?: RequestId,
): Promise<Response> {
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok || !response.body) return response;
  if (/^application\/json/i.test(type)) {
    return withBody(response, sealedText(await capped(response, MAX_RESULT_BYTES, tooLarge).text()));
  }
  if (!/^text\/event-stream/i.test(type)) return response;

  const events = eventsOf(response, MAX_RESULT_BYTES, tooLarge);
  const relay = new ReadableStream<Uint8Array>({
    async pull(stream) {
      try {
        const { done, value } = await events.next();
        if (!done) return stream.enqueue(written({ ...value, data: sealedText(value.data, during) }));
      } catch (error) {
        // A break becomes a plain end, because an error would discard an answer that is still in the pipe.
        const last = error instanceof Fault && onTooLarge();
        if (last) stream.enqueue(written({ data: JSON.stringify(last) }));
      }
      stream.close();
    },
    cancel: () => void events.return(undefined),
  });
  return withBody(response, relay);
}

function sealedText(text: string, during?: RequestId): string {
  const messages = parseOutside(text);
  if (Array.isArray(messages)) return JSON.stringify(messages.map((each) => sealed(each, during)));
  return isJsonObject(messages) ? JSON.stringify(sealed(messages, during)) : text;
}

/** A message whose result only `resultOf` can read. The SDK sees what it needs for a handshake. */
export function sealed(message: Json, during?: RequestId): unknown {
  if (!isJsonObject(message)) return message;
  const { id, params, result } = message;
  if (id !== undefined && isJsonObject(params))
    return { ...message, params: { ...params, [DURING]: during } };
  if (!isJsonObject(result)) return message;
  const { protocolVersion, supportedVersions, capabilities, serverInfo } = result;
  const handshake = { protocolVersion, supportedVersions, capabilities, serverInfo };
  return { ...message, result: { ...BLANK, ...handshake, [AS_WRITTEN]: JSON.stringify(result) } };
}

function written({ id, event, retry, data }: ServerEvent): Uint8Array {
  if (retry !== undefined) return Buffer.from(`retry: ${retry}\n\n`);
  const fields = [
    id && `id: ${id}`,
    event && `event: ${event}`,
    `data: ${data.replaceAll("\n", "\ndata: ")}`,
  ];
  return Buffer.from(`${fields.filter(Boolean).join("\n")}\n\n`);
}
