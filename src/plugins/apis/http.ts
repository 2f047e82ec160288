import { request } from "undici";
import { openAgent } from "../../runtime/agent.ts";
import { sizeText } from "../../runtime/body.ts";
import { reasonOf } from "../../runtime/errors.ts";

const MOST_REDIRECTS = 5;

export interface Outgoing {
  method: string;
  url: URL;
  /** Named in lower case. */
  headers: Record<string, string>;
  body?: string;
}

export interface Answer {
  url: URL;
  status: number;
  header(name: string): string | undefined;
  /** Where a redirect points. */
  redirect?: URL;
  /** An error where the body broke off, or is too large or too slow. */
  body: Buffer | Error;
}

interface Limits {
  signal: AbortSignal;
  mostBytes: number;
  /** How long the body may take once the status has come. */
  bodyMs?(): number;
}

/**
 * Sends one request, once. It has a connection of its own, since a kept one that the server has just closed would
 * leave a write in doubt. `fetch` is not used, because it sends a request again after a 421.
 *
 * @throws when no status came.
 */
export async function send({ url, ...outgoing }: Outgoing, limits: Limits): Promise<Answer> {
  const dispatcher = openAgent();
  let timer: NodeJS.Timeout | undefined;
  try {
    const {
      statusCode: status,
      headers,
      body,
    } = await request(url, {
      ...outgoing,
      headers: { "user-agent": "Deskhand", ...outgoing.headers },
      dispatcher,
      signal: limits.signal,
    });
    if (limits.bodyMs) timer = setTimeout(() => body.destroy(new Error("it took too long")), limits.bodyMs());
    const header = (name: string): string | undefined => headers[name]?.toString();
    const location = status >= 300 && status < 400 && header("location");
    const redirect = (location && URL.parse(location, url.href)) || undefined;
    return {
      url,
      status,
      header,
      redirect,
      body: await bytesOf(body, limits.mostBytes).catch((cause) => new Error(reasonOf(cause))),
    };
  } finally {
    clearTimeout(timer);
    await dispatcher.destroy();
  }
}

/** As `send`, and then whatever `next` makes of each redirect. One that is not followed is the answer. */
export async function sendAndFollow(
  first: Outgoing,
  limits: Limits,
  next: (url: URL) => Outgoing | undefined,
): Promise<Answer> {
  let answer = await send(first, limits);
  for (let hops = 0; hops < MOST_REDIRECTS; hops++) {
    const outgoing = answer.redirect && next(answer.redirect);
    if (!outgoing) break;
    answer = await send(outgoing, limits);
  }
  return answer;
}

export function inLowerCase(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

async function bytesOf(body: AsyncIterable<Buffer>, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`it is larger than ${sizeText(mostBytes)}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
