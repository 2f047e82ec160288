import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { serveShop } from "./http-shop.ts";

/** `http` has sessions; `stateless` answers in JSON and cannot notify; `resumable` can replay a stream.
 * The `modern` ones speak only 2026-07-28. */
export type ShopKind = "stdio" | "http" | "stateless" | "resumable" | "sse" | "modern" | "modern-stdio";

export type ShopFault =
  // After the call is in the ledger:
  | "crash"
  | "isError"
  | "internalError"
  | "badResult"
  | "pauseStream" // resumable only
  // Before it; all but the first need HTTP:
  | "invalidParams"
  | "expireSession"
  | "revokeToken"
  | "http401"
  | "http502"
  | "http429";

interface Switches {
  /** Changes the list without a notification. */
  tools?: unknown[];
  pageSize?: number;
  /** Leaves `tools/list` unanswered. */
  hang?: boolean;
  /** What every call returns. */
  result?: object;
  /** HTTP: the bearer token to demand. */
  token?: string;
  /** HTTP: the authorisation server that its 401 points to, and the address that it claims. */
  issuer?: string;
  resource?: string;
  /** Offered only if set before connecting. A resource's `text` or `blob` is its content. */
  resources?: { uri: string; text?: string; blob?: string; mimeType?: string }[];
  /** Offered only if set before connecting. Anything but a list makes `prompts/list` fail. */
  prompts?: unknown;
  /** HTTP: the answer to every request. */
  refuse?: { status: number; body?: string };
  /** stdio: the next child ignores end of input and SIGTERM. */
  stubborn?: boolean;
}

const order = { type: "string" };
const refundInput = {
  type: "object",
  properties: { order, amount: { type: "number" } },
  required: ["order", "amount"],
  additionalProperties: false,
};

export const GET_ORDER = {
  name: "get_order",
  description: "Look up an order.",
  inputSchema: { type: "object", properties: { order }, required: ["order"] },
  annotations: { readOnlyHint: true },
};
export const REFUND = { name: "refund", description: "Refund an order.", inputSchema: refundInput };
/** Enters the ledger at once, and answers after `release()`. */
export const SLOW_REFUND = { name: "slow_refund", description: "Refund slowly.", inputSchema: refundInput };

export type Shop = Awaited<ReturnType<typeof startShop>>;

/** A real MCP server with `get_order({order})`, `refund({order, amount})` and `slow_refund({order, amount})`. */
export async function startShop(kind: ShopKind = "http") {
  const dir = mkdtempSync(join(tmpdir(), "deskhand-shop-"));
  const lines = (file: string) => readFileSync(join(dir, file), "utf8").split("\n").filter(Boolean);
  let switches: any = { tools: [GET_ORDER, REFUND, SLOW_REFUND], hold: true, announcements: 0 };
  function set(changes: object) {
    switches = { ...switches, ...changes };
    writeFileSync(join(dir, "next.json"), JSON.stringify(switches));
    renameSync(join(dir, "next.json"), join(dir, "switches.json"));
  }
  set({});
  for (const file of ["ledger.jsonl", "pids"]) writeFileSync(join(dir, file), "");

  const http = kind === "stdio" || kind === "modern-stdio" ? undefined : await serveShop(dir, kind);
  const script = fileURLToPath(new URL("stdio-shop.mjs", import.meta.url));
  const address = http ? { url: http.url } : { command: process.execPath, args: [script, dir, kind] };
  const running = () => lines("pids").map(Number).filter(isRunning);

  async function stop() {
    set({ down: true });
    await http?.stop();
    for (const pid of running()) process.kill(pid, "SIGKILL");
    while (running().length > 0) await sleep(10);
  }
  async function start() {
    set({ down: false });
    await http?.start();
  }

  return {
    /** An entry for `mcpServers`. */
    config: { ...address, readOnly: ["get_order"] },
    /** Every call that reached a tool, across restarts. */
    calls: (tool?: string): { tool: string; args: any; user: string; idempotencyKey: string }[] =>
      lines("ledger.jsonl")
        .map((line) => JSON.parse(line))
        .filter((call) => !tool || call.tool === tool),
    /** Replaces the list and notifies clients. */
    setTools: (tools: unknown[]) => set({ tools, announcements: switches.announcements + 1 }),
    setPrompts: (prompts: unknown) => set({ prompts, promptAnnouncements: Math.random() }),
    set: (changes: Switches) => set(changes),
    failNext: (fault: ShopFault) => writeFileSync(join(dir, `fault-${fault}`), ""),
    /** Lets `slow_refund` answer, now and until `hold()`. */
    release: () => set({ hold: false }),
    hold: () => set({ hold: true }),
    /** Live child processes, or sessions. */
    connections: () => http?.sessions.size ?? running().length,
    stop,
    start,
    restart: () => stop().then(start),
    async close() {
      await stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // Where no init process reaps orphans, a dead one stays as a zombie.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
