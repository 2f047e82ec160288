import { onTestFinished } from "vitest";
import { mcpServerConfig } from "../../src/plugins/mcp/config.ts";
import { createMcpSource } from "../../src/plugins/mcp/create-source.ts";
import { type ShopKind, startShop } from "../support/mcp/index.ts";
import { memoryVault } from "../support/sign-in/vault.ts";

export const REFUND_ARGS = { order: "A1", amount: 5 };

export function context(signal = new AbortController().signal) {
  const user = { id: "slack:U1", name: "Mei" };
  return {
    user,
    message: "",
    language: "en",
    timezone: "UTC",
    callId: "c1",
    idempotencyKey: "k1",
    signal,
  } as const;
}

export function sourceFor(
  entry: object,
  { timings = {}, baseDir = process.cwd(), vault = memoryVault(), mostSessions = undefined } = {},
) {
  const warnings: string[] = [];
  const warn = (_: object, message: string) => void warnings.push(message);
  const log = { debug() {}, info() {}, warn, error: warn, child: () => log };
  const source = createMcpSource("shop", mcpServerConfig.parse(entry), {
    baseDir,
    vault,
    mostSessions,
    log,
    timings: { firstRetryMs: 20, lastRetryMs: 200, graceMs: 100, pollMs: 600_000, ...timings },
  });
  onTestFinished(() => source.close());
  const tool = (name: string) => source.tools()!.find((tool) => tool.name === `shop__${name}`)!;
  return {
    source,
    warnings,
    tool,
    names: () => source.tools()?.map((tool) => tool.name),
    run: (name: string, args: any = REFUND_ARGS, signal?: AbortSignal) =>
      tool(name).run(args, context(signal)),
  };
}

export async function shopFor(kind: ShopKind) {
  const shop = await startShop(kind);
  onTestFinished(() => shop.close());
  return shop;
}

export async function connected(kind: ShopKind, entry = {}, timings = {}) {
  const shop = await shopFor(kind);
  const client = sourceFor({ ...shop.config, ...entry }, { timings });
  await client.source.connect();
  return { shop, ...client };
}

/** The error's class and message, or "ok". */
export const outcome = (call: Promise<unknown>) => call.then(() => "ok", String);
