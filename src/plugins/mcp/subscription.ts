import type { Client } from "@modelcontextprotocol/client";
import { backoff } from "../../runtime/backoff.ts";

const ACKNOWLEDGE_MS = 2_000;
const RETRY = { firstMs: 500, longestMs: 30_000 };

/**
 * Asks a 2026 server to announce changes to its lists, and asks again whenever it stops, until the client closes.
 * Never throws: a server that refuses is still polled.
 *
 * @param onDeaf called when an announcement may have been missed.
 */
export async function subscribe(client: Client, onDeaf: () => void, failures = 0): Promise<void> {
  const { tools, prompts } = client.getServerCapabilities() ?? {};
  const filter = { toolsListChanged: tools?.listChanged, promptsListChanged: prompts?.listChanged };
  if (!client.transport || !Object.values(filter).includes(true)) return;

  const began = performance.now();
  const again = (): void => {
    const count = performance.now() - began > RETRY.longestMs ? 0 : failures;
    setTimeout(() => subscribe(client, onDeaf, count + 1), backoff(count, RETRY)).unref();
  };
  const subscription = await client.listen(filter, { timeout: ACKNOWLEDGE_MS }).catch(again);
  if (subscription && failures > 0) onDeaf();
  void subscription?.closed.then(() => {
    if (client.transport) onDeaf();
    again();
  });
}
