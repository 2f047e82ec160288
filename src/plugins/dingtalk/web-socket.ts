import type { Agent } from "node:http";
import { WebSocket } from "ws";
import type { KeptSocket } from "../../channel-api/keep-connected.ts";
import type { Log } from "../../runtime/log.ts";
import { unreachable } from "./errors.ts";

const CLOSE_TIMEOUT_MS = 1000;

export interface SocketOptions {
  pingIntervalMs: number;
  pingTimeoutMs: number;
  requestTimeoutMs: number;
  log: Log;
}

/** One WebSocket, which closes itself if the other side goes silent. */
export class Socket implements KeptSocket {
  readonly opened: Promise<void>;
  readonly outlived: Promise<void>;
  readonly closed: Promise<void>;
  readonly #ws: WebSocket;
  readonly #options: SocketOptions;
  #receiving = false;
  #outlive = (): void => {};
  #timer: NodeJS.Timeout | undefined;

  constructor(
    url: URL,
    agent: Agent | undefined,
    onFrame: (text: string, socket: Socket) => void,
    options: SocketOptions,
  ) {
    const ws = new WebSocket(url, { agent });
    this.#ws = ws;
    this.#options = options;
    this.closed = new Promise((resolve) => ws.once("close", () => resolve()));
    this.outlived = new Promise((resolve) => {
      this.#outlive = resolve;
    });
    this.opened = new Promise((resolve, reject) => {
      ws.once("open", () => {
        this.#receiving = true;
        this.#pingLater();
        resolve();
      });
      ws.once("error", (error) => reject(unreachable(error)));
      ws.once("close", () => reject(unreachable(new Error("the socket closed at once"))));
      this.#timer = setTimeout(() => {
        reject(unreachable(new Error("the socket did not open in time")));
        ws.terminate();
      }, options.requestTimeoutMs);
    });
    ws.on("message", (text) => onFrame(String(text), this));
    ws.on("error", (error) => options.log.debug({}, unreachable(error).message));
    ws.on("close", () => {
      clearTimeout(this.#timer);
      this.retire();
    });
  }

  get receiving(): boolean {
    return this.#receiving;
  }

  /** Nothing more will be pushed here. Acknowledgements may still go out. */
  retire(): void {
    this.#receiving = false;
    this.#outlive();
  }

  send(frame: object): void {
    if (this.#ws.readyState === WebSocket.OPEN) this.#ws.send(JSON.stringify(frame));
  }

  async close(): Promise<void> {
    this.retire();
    const impatience = setTimeout(() => this.#ws.terminate(), CLOSE_TIMEOUT_MS);
    this.#ws.close();
    await this.closed;
    clearTimeout(impatience);
  }

  /** A dead socket can stay open for days, and only a missed pong shows it. */
  #pingLater(): void {
    const { pingIntervalMs, pingTimeoutMs, log } = this.#options;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#ws.once("pong", () => this.#pingLater()).ping();
      this.#timer = setTimeout(() => {
        log.warn({}, "DingTalk did not answer a ping; reconnecting");
        this.#ws.terminate();
      }, pingTimeoutMs).unref();
    }, pingIntervalMs).unref();
  }
}
