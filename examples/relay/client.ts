import { AppError, isOutageStatus, type Obstacle } from "deskhand";

export type RelayOptions = { url: string; token: string };

const TIMEOUT_MS = 10_000;
const REFUSALS: Record<number, [Obstacle, remedy: string]> = {
  400: ["format", "Check the chat server's version."],
  401: ["token", "Check the plugin's token."],
  403: ["permission", "Grant it on the chat server."],
  404: ["closed", "Add the bot to the room."],
};

/** Counts the bytes as they come, since a file may be larger than its event said. */
export async function download(
  relay: RelayOptions,
  id: string,
  { maxBytes, signal }: { maxBytes: number; signal: AbortSignal },
): Promise<Uint8Array> {
  const response = await fetch(`${relay.url.replace(/\/$/, "")}/files/${encodeURIComponent(id)}`, {
    headers: { authorization: `Bearer ${relay.token}` },
    redirect: "error",
    signal,
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const retryable = isOutageStatus(response.status);
    throw new AppError("file_unavailable", "Relay did not give me the file. Send it again.", { retryable });
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > maxBytes) throw new AppError("file_too_large", "The file is too large. Send a part of it.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Never retries. The obstacle tells the outbox whether to wait, to go another way or to give up. */
export async function call(relay: RelayOptions, method: string, path: string, body?: object): Promise<void> {
  const { status, text } = await fetch(relay.url.replace(/\/$/, "") + path, {
    method,
    headers: { authorization: `Bearer ${relay.token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch((cause) => {
      const message = "Cannot reach Relay. Check the plugin's url.";
      throw new AppError("relay_unreachable", message, { obstacle: "outage", retryable: true, cause });
    });
  if (status === 200) return;
  const [obstacle, remedy] = REFUSALS[status] ?? [
    isOutageStatus(status) ? "outage" : "unknown",
    "Check the chat server, and the plugin's url.",
  ];
  const message = `Relay answered ${status} (${text.slice(0, 200)}). ${remedy}`;
  throw new AppError("relay_refused", message, { obstacle, retryable: obstacle === "outage" });
}
