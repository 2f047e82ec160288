import { backoff } from "../../runtime/backoff.ts";
import { AppError, messageOf } from "../../runtime/errors.ts";
import { partsOf } from "../../runtime/findings.ts";
import type { Log } from "../../runtime/log.ts";
import type { SourceHealth, ToolSource, UnusableTool } from "../../tools/source.ts";
import type { Tool } from "../../tools/tool.ts";
import { type Api, hideSettings } from "./call.ts";
import { loadDocument } from "./document.ts";
import { type Offer, offerOf } from "./tools.ts";

const PACE = { firstMs: 500, longestMs: 30_000 };
/** Reading a large document costs time, and its flaw stays until someone mends it. */
const FLAWED_PACE = { firstMs: 30_000, longestMs: 600_000 };

/** One entry of `apis`. Nothing is read until `connect`; from then on it tries until it has the document. */
export class ApiSource implements ToolSource, Api {
  private readonly listeners: (() => void)[] = [];
  private readonly closed = new AbortController();
  private offer: Offer | undefined;
  private loading: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private failures = 0;
  private fault = "has not been read yet.";

  constructor(
    readonly name: string,
    readonly config: Api["config"],
    private readonly host: { baseDir: string; log: Log },
  ) {}

  tools(): readonly Tool[] | null {
    return this.offer?.tools ?? null;
  }

  unusable(): readonly UnusableTool[] {
    return this.offer?.unusable ?? [];
  }

  /** The origins that its tools call. */
  origins(): string[] {
    return [...new Set(this.offer?.bases.map(({ origin }) => origin))];
  }

  health(): SourceHealth {
    if (this.offer) return { ready: true };
    const detail = `The document of the API "${this.name}" ${this.fault}`;
    const [cause, remedy] = partsOf(detail, `Correct apis.${this.name} in deskhand.yaml, or its document.`);
    return { ready: false, detail, cause, remedy };
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  async connect(): Promise<void> {
    if (this.offer || this.closed.signal.aborted) return;
    this.loading ??= this.load().finally(() => {
      this.loading = undefined;
    });
    await this.loading;
  }

  async close(): Promise<void> {
    this.closed.abort();
    clearTimeout(this.timer);
    await this.loading;
  }

  private async load(): Promise<void> {
    const { signal } = this.closed;
    const { baseDir, log } = this.host;
    clearTimeout(this.timer);
    try {
      this.offer = await offerOf(this, await loadDocument(this.config, baseDir, signal), signal);
    } catch (error) {
      if (!signal.aborted) this.tryLater(error);
      return;
    }
    log.info({ api: this.name, tools: this.offer.tools.length }, "Read an API's document");
    for (const { name, reason } of this.offer.unusable)
      log.warn({ api: this.name }, `API "${this.name}": "${name}" cannot be used. ${reason}`);
    for (const listener of this.listeners) {
      try {
        listener();
      } catch (err) {
        log.error({ err, api: this.name }, "Could not apply an API's tools");
      }
    }
  }

  private tryLater(error: unknown): void {
    const isOurs = error instanceof AppError;
    const fault = hideSettings(
      this.config,
      isOurs ? error.message : `cannot be read: ${messageOf(error)}. Correct it.`,
    );
    const level = fault === this.fault ? "debug" : "warn";
    this.fault = fault;
    const retryMs = backoff(this.failures++, isOurs && error.retryable ? PACE : FLAWED_PACE);
    this.host.log[level]({ api: this.name, retryMs }, this.health().detail ?? "");
    this.timer = setTimeout(() => this.connect(), retryMs).unref();
  }
}
