import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type JSONRPCMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/core";
import { parseOutside } from "../../json/outside.ts";
import { LineReader } from "../../json/rpc-lines.ts";
import type { Log } from "../../runtime/log.ts";
import { proxyVariables } from "../../runtime/proxy.ts";
import { MAX_RESULT_BYTES } from "../../tools/tool.ts";
import type { LocalServerConfig } from "./config.ts";
import { Fault } from "./fault.ts";
import { sealed, tooLarge, tooLargeAnswer } from "./incoming.ts";
import { HAS_PROCESS_GROUPS, superviseGroup } from "./process-group.ts";
import { hideSecrets } from "./secrets.ts";

const STDERR_KEPT = 8_000;
const STDERR_SHOWN = 800;
const PIPE_DRAIN_MS = 250;

export interface ChildOptions {
  baseDir: string;
  graceMs: number;
  skipMs: number;
  log: Log;
}

/** MCP over stdio. The SDK's own transport ends only its direct child, which `npx` and `sh -c` outwit. */
export class ChildTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Why the server went away by itself. */
  fault: Fault | undefined;

  private readonly config: LocalServerConfig;
  private readonly options: ChildOptions;
  private readonly lines = new LineReader(MAX_RESULT_BYTES);
  private skipTimer: NodeJS.Timeout | undefined;
  private child: ChildProcessWithoutNullStreams | undefined;
  private endGroup: (() => Promise<void>) | undefined;
  private closing: Promise<void> | undefined;
  private stderr = "";

  constructor(config: LocalServerConfig, options: ChildOptions) {
    this.config = config;
    this.options = options;
  }

  /** By this and `stderr` the SDK knows stdio, where it takes silence for an old server's answer to its probe. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, env } = this.config;
    const { baseDir, graceMs, log } = this.options;
    const cwd = resolve(baseDir, this.config.cwd ?? ".");
    if (!existsSync(cwd)) {
      throw new Fault(`cannot start in ${cwd}, which does not exist`, { remedy: "Correct its cwd." });
    }
    const child = spawn(basename(command) === command ? command : resolve(baseDir, command), args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...proxyVariables(), ...env },
      detached: HAS_PROCESS_GROUPS,
      windowsHide: true,
    });
    if (child.pid === undefined) throw spawnFault(command, (await once(child, "error"))[0]);

    this.child = child;
    this.endGroup = superviseGroup(child, child.pid, graceMs, log);
    child.stdin.on("error", () => this.lose(new Fault("stopped reading its input")));
    child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT);
    });
    child.on("exit", (code, signal) => {
      if (this.closing) return;
      this.fault = new Fault(signal ? `was ended by ${signal}` : `exited with code ${code}`, {
        remedy: "Run its command by hand to see why, and check its args and env.",
      });
      this.lose(this.fault);
    });
    child.on("close", () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.child?.stdin.writable) throw new Fault("is not running", { unseen: true });
    this.child.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.closing ??= Promise.resolve().then(async () => {
      this.onclose?.();
      await this.endGroup?.();
      for (const pipe of this.child?.stdio ?? []) pipe?.destroy();
    });
    return this.closing;
  }

  /** The end of what the server wrote to standard error, on one line. */
  lastWords(): string {
    return hideSecrets(this.stderr, this.config)
      .split("\n")
      .filter((line) => line.trim() && !/^\s+at /.test(line))
      .map((line) => line.trim())
      .slice(-10)
      .join(" | ")
      .slice(-STDERR_SHOWN);
  }

  /** Closes once the last answers have been read. A grandchild may hold the pipes open, hence the timer. */
  private lose(fault: Fault): void {
    this.fault ??= fault;
    setTimeout(() => void this.close(), PIPE_DRAIN_MS).unref();
  }

  private receive(chunk: Buffer): void {
    for (const line of this.lines.read(chunk)) {
      clearTimeout(this.skipTimer);
      this.skipTimer = undefined;
      if (line.kind === "long_answer") {
        if (line.id === undefined) this.restartOverLongLine();
        else this.onmessage?.(tooLargeAnswer(line.id));
        continue;
      }
      const written = line.kind === "text" && parseOutside(line.text);
      const message = written && JSONRPCMessageSchema.safeParse(sealed(written)).data;
      if (message) this.onmessage?.(message);
      else this.options.log.debug({}, "Skipped a line of an MCP server's output that is not a message");
    }
    // Skipping to the line's end spares the server's other calls, and whatever it holds in memory.
    if (this.lines.skipping) {
      this.skipTimer ??= setTimeout(() => this.restartOverLongLine(), this.options.skipMs).unref();
    }
  }

  private restartOverLongLine(): void {
    this.fault ??= tooLarge({ sessionIntact: false });
    void this.close();
  }
}

function spawnFault(command: string, error: NodeJS.ErrnoException): Fault {
  // A whole command line may hold a secret.
  const [program, ...rest] = command.split(" ");
  const shown = rest.length > 0 ? `${program} …` : program;
  if (error.code !== "ENOENT") {
    return new Fault(`cannot start "${shown}" (${error.code})`, { remedy: "Check that it is executable." });
  }
  return new Fault(`cannot start: there is no program "${shown}"`, {
    remedy:
      rest.length > 0
        ? "Put only the program in command, and the rest in args."
        : "Install it, or give its full path as command.",
  });
}
