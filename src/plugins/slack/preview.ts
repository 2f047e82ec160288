import { randomUUID } from "node:crypto";
import { type AnyChunk, WebAPIRateLimitedError } from "@slack/web-api";
import type { Activity, Preview, PreviewTarget } from "../../channel-api/channel.ts";
import { Pacer } from "../../channel-api/pacer.ts";
import type { Log } from "../../runtime/log.ts";
import type { Language } from "../../text/language.ts";
import { plain } from "../../text/markdown.ts";
import type { SlackApi } from "./api.ts";
import { plainSections } from "./card.ts";
import { Draft } from "./draft.ts";
import { explain, hadNoEffect } from "./errors.ts";
import { defuse, notification, unlink } from "./markup.ts";
import { post } from "./messages.ts";
import { type Address, type Origin, slackIdOf } from "./place.ts";

const WORKING: Record<Language, string> = { en: "Working on it…", zh: "正在处理…" };

/** Slack takes half as many edits as appends. */
const EDITS_SLOWER = 2;

/** A preview is one message at most. A delivery reads this to finish it. */
export type PreviewState = {
  /** Slack streams only in threads. Elsewhere a line says what is happening, and in a DM it grows into the answer. */
  kind: "stream" | "line" | "nothing";
  /** Missing when the answer to the first call never came: the message may exist all the same. */
  ts?: string;
  /** The mark on a line. */
  id?: string;
  /** Set on closing, if the stream is known to hold this text and nothing else. */
  holds?: string;
};

export interface PreviewOptions {
  api: SlackApi;
  language: Language;
  log: Log;
  delayMs: number;
  intervalMs: number;
}

export class SlackPreview implements Preview {
  readonly #target: PreviewTarget;
  readonly #address: Address;
  readonly #options: PreviewOptions;
  readonly #draft = new Draft();
  readonly #pacer = new Pacer(() => this.#update());
  #state: PreviewState | undefined;
  #line = "";
  /** A call failed, so what Slack holds is unsure. Appends have no offset, and cannot be repeated. */
  #broken = false;

  constructor(target: PreviewTarget, options: PreviewOptions) {
    this.#target = target;
    this.#address = target.address as Address;
    this.#options = options;
    // An interrupted preview stays as it is until the delivery replaces it.
    if (!target.state) this.#pacer.schedule(options.delayMs);
  }

  text(markdown: string): void {
    this.#draft.write(markdown);
  }

  activity(activity: Activity): void {
    this.#draft.note(activity);
  }

  async close(): Promise<void> {
    await this.#pacer.close();
    if (!this.#state) return;
    const holds = this.#broken || this.#state.kind !== "stream" ? undefined : this.#draft.shownTextAlone();
    await this.#save({ ...this.#state, holds }).catch((err) => {
      this.#options.log.warn({ err }, "Could not save a preview");
    });
  }

  async #update(): Promise<void> {
    const { intervalMs, log } = this.#options;
    try {
      if (this.#address.threadTs) await this.#stream(this.#address.threadTs);
      else await this.#showLine();
      this.#pacer.schedule(
        this.#address.chat && !this.#address.threadTs ? intervalMs * EDITS_SLOWER : intervalMs,
      );
    } catch (error) {
      if (!this.#state?.ts && hadNoEffect(error)) this.#state = { kind: "nothing" };
      if (error instanceof WebAPIRateLimitedError) {
        return this.#pacer.schedule(Math.max(intervalMs, error.retryAfter * 1000));
      }
      this.#broken = true;
      log.debug({ err: explain(error) }, "A preview stopped; the reply will come whole");
    }
  }

  async #stream(threadTs: string): Promise<void> {
    const { chat } = this.#options.api.client;
    const { channel } = this.#address;
    const ts = this.#state?.ts;
    if (!this.#draft.hasNews()) return;
    if (ts) return this.#draft.show((chunks) => chat.appendStream({ channel, ts, chunks }));
    const start = (chunks: AnyChunk[]): Promise<{ ts?: string }> =>
      chat.startStream({
        channel,
        thread_ts: threadTs,
        chunks,
        recipient_user_id: slackIdOf(this.#target.user),
        recipient_team_id: (this.#target.origin as Origin).team,
      });
    if (!(await this.#begin({ kind: "stream" }))) return;
    await this.#draft.show(async (chunks) => this.#save({ kind: "stream", ts: (await start(chunks)).ts }));
  }

  async #showLine(): Promise<void> {
    const { api, language } = this.#options;
    const running = this.#draft.running();
    const { chat } = this.#address;
    const working = running && `${WORKING[language]} ${chat ? unlink(defuse(plain(running))) : running}`;
    const line = working || (chat && this.#draft.soFar()) || this.#line || WORKING[language];
    if (line === this.#line) return;
    const part = chat ? { markdown_text: line } : { text: notification(line), blocks: plainSections(line) };
    const ts = this.#state?.ts;
    if (ts) await api.client.chat.update({ channel: this.#address.channel, ts, ...part });
    else {
      const id = randomUUID();
      if (!(await this.#begin({ kind: "line", id }))) return;
      await this.#save({ kind: "line", ts: await post(api, this.#address, part, id) });
    }
    this.#line = line;
  }

  /** Saves the intent first, so that a crash during the first call leaves no stray message. */
  async #begin(state: PreviewState): Promise<boolean> {
    if (!(await this.#target.mayBegin()) || this.#pacer.closed) return false;
    await this.#save(state);
    return true;
  }

  async #save(state: PreviewState): Promise<void> {
    this.#state = state;
    await this.#target.save(state);
  }
}
