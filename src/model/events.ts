import { APIError } from "openai";
import { type Json, objectOf } from "../json/json.ts";
import { parseOutside } from "../json/outside.ts";
import { eventsOf, MEBIBYTE } from "../runtime/body.ts";
import { ProviderFault } from "./faults.ts";

/** Some servers send a whole reply as one event. */
const LARGEST_EVENT = 10 * MEBIBYTE;

/**
 * The chunks of a streamed reply. The SDK's own reader rounds long numbers, and has no limit on a line.
 *
 * @throws `ProviderFault`, or `APIError` for an error that the provider sends.
 */
export async function* chunksOf(response: Response): AsyncIterable<Json> {
  const type = response.headers.get("content-type") ?? "no content type";
  let isStream = type.includes("event-stream");
  let done = false;
  const tooLarge = (): Error =>
    new ProviderFault("too_large", `more than ${LARGEST_EVENT / MEBIBYTE} MiB in one piece of ${type}`);
  // Reading on to the end lets the connection serve the next request.
  for await (const { data } of eventsOf(response, LARGEST_EVENT, tooLarge)) {
    done ||= data.startsWith("[DONE]");
    if (done || data === "") continue;
    const chunk = parseOutside(data);
    if (chunk === undefined) throw new ProviderFault("broken", "a chunk was not JSON");
    // Gemini wraps its errors in an array.
    const { error } = objectOf(Array.isArray(chunk) ? chunk[0] : chunk);
    if (error) throw new APIError(undefined, { error }, undefined, response.headers);
    isStream = true;
    yield chunk;
  }
  if (!isStream) throw new ProviderFault("not_a_stream", type);
}
