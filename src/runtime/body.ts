import sizes from "bytes";
import { createParser, type EventSourceMessage } from "eventsource-parser";

// Limits on what another server answers, checked as the bytes arrive. Passing one ends the download.

export const MEBIBYTE = 1024 * 1024;

/** A size as people read it, such as "20 MB". */
export function sizeText(size: number): string {
  return sizes.format(size, { unitSeparator: " " }) ?? "";
}

/** Enough for any error that a person will read. */
const LONGEST_ERROR = 64 * 1024;

/** The same response, whose body fails past `mostBytes`. */
export function capped(response: Response, mostBytes: number, tooLarge: () => Error): Response {
  return limited(response, mostBytes, (stream) => stream.error(tooLarge()));
}

/** The same response with only the start of its body, for an error. */
export function shortened(response: Response): Response {
  return limited(response, LONGEST_ERROR, (stream) => stream.terminate());
}

function limited(
  response: Response,
  mostBytes: number,
  stop: (stream: TransformStreamDefaultController) => void,
): Response {
  if (!response.body) return response;
  let room = mostBytes;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, stream) {
      stream.enqueue(bytes.subarray(0, room));
      room -= bytes.length;
      if (room < 0) stop(stream);
    },
  });
  return withBody(response, response.body.pipeThrough(counter));
}

export function withBody({ status, headers }: Response, body: ReadableStream | string): Response {
  return new Response(body, { status, headers: [...headers] });
}

/** A pause that the server asks for before a reconnection comes as an event with `retry` and no data. */
export type ServerEvent = EventSourceMessage & { retry?: number };

export async function* eventsOf(
  { body }: Response,
  mostCharacters: number,
  tooLarge: () => Error,
): AsyncGenerator<ServerEvent> {
  const events: ServerEvent[] = [];
  let overflowed = false;
  const parser = createParser({
    maxBufferSize: mostCharacters,
    onEvent: (event) => events.push(event),
    onRetry: (retry) => events.push({ data: "", retry }),
    onError: ({ type }) => {
      overflowed ||= type === "max-buffer-size-exceeded";
    },
  });
  const decoder = new TextDecoder();
  for await (const bytes of body ?? []) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* events.splice(0);
    if (overflowed) throw tooLarge();
  }
}
