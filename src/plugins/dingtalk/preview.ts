import { randomUUID } from "node:crypto";
import type { Activity, Preview, PreviewTarget } from "../../channel-api/channel.ts";
import { Pacer } from "../../channel-api/pacer.ts";
import { plain } from "../../text/markdown.ts";
import { createCard, takesCards, updateCard } from "./card-calls.ts";
import type { Context } from "./context.ts";
import { isFault } from "./errors.ts";
import { divideReply, PARAM_LIMIT } from "./markup.ts";
import type { Address } from "./place.ts";
import { type PreviewState, streamParams } from "./stream-card.ts";

const MOST_PROGRESS_UPDATES = 3;

/** Whether streaming is worth its calls just now. All previews share one. */
export interface StreamGate {
  isOpen(): boolean;
  /** DingTalk refused something that it would refuse for the next answer too. */
  rest(): void;
}

/**
 * Spends two calls at most: the card, and one look at the text. That leaves two to finish the
 * card, and two for the rest of a long answer or for an approval. A tool that reports its
 * progress gets a few more, ever further apart.
 */
export class DingTalkPreview implements Preview {
  readonly #target: PreviewTarget;
  readonly #context: Context;
  readonly #gate: StreamGate;
  readonly #running = new Map<string, Activity>();
  readonly #pacer = new Pacer(() => this.#update());
  #text = "";
  #shownLine = "";
  #progressUpdates = 0;
  /** Intervals since the card last changed. */
  #idle = 0;
  #state: PreviewState = {};

  constructor(target: PreviewTarget, context: Context, gate: StreamGate) {
    this.#target = target;
    this.#context = context;
    this.#gate = gate;
    // An interrupted preview has spent calls already, and stays as it is until the delivery.
    if (!target.state && takesCards(target.address as Address))
      this.#pacer.schedule(context.timings.previewDelayMs);
  }

  text(markdown: string): void {
    this.#text = markdown;
  }

  activity(activity: Activity): void {
    if (activity.state === "running") this.#running.set(activity.id, activity);
    else this.#running.delete(activity.id);
  }

  async close(): Promise<void> {
    await this.#pacer.close();
  }

  async #update(): Promise<void> {
    try {
      if (!this.#gate.isOpen()) return;
      if (!this.#state.outTrackId) await this.#begin();
      if (this.#state.reached !== "typing") await this.#look();
      await this.#showProgress();
      this.#pacer.schedule(this.#context.timings.previewIntervalMs);
    } catch (err) {
      if (isFault(err, "permission", "template", "quota")) this.#gate.rest();
      this.#context.log.debug({ err }, "A preview stopped; the reply will come whole");
    }
  }

  /** Saves the card's id first, so that a crash during the call leaves no card spinning. */
  async #begin(): Promise<void> {
    const { config } = this.#context;
    if (!(await this.#target.mayBegin()) || this.#pacer.closed) return;
    const outTrackId = `re_${randomUUID()}`;
    await this.#save({ outTrackId });
    this.#shownLine = this.#workingLine();
    let carrierId: string | undefined;
    try {
      carrierId = await createCard(this.#context, this.#target.address as Address, {
        cardTemplateId: config.streamTemplate,
        outTrackId,
        params: streamParams("processing", opening(this.#shownLine)),
      });
    } catch (error) {
      if (!isFault(error, "unreachable")) await this.#save({});
      throw error;
    }
    await this.#save({ outTrackId, reached: "delivered", ...(carrierId && { carrierId }) });
  }

  /** Shows the text so far, if there is any. */
  async #look(): Promise<void> {
    const { outTrackId } = this.#state;
    const text = opening(this.#text);
    if (!outTrackId || !text || this.#pacer.closed) return;
    await updateCard(this.#context.api, outTrackId, streamParams("typing", text));
    await this.#save({ ...this.#state, reached: "typing" });
    this.#shownLine = "";
    this.#idle = 0;
  }

  async #showProgress(): Promise<void> {
    const { outTrackId, reached } = this.#state;
    const line = this.#workingLine();
    const isNews = line !== this.#shownLine && [...this.#running.values()].some(({ progress }) => progress);
    const isDue = this.#idle++ >= 3 ** this.#progressUpdates && this.#progressUpdates < MOST_PROGRESS_UPDATES;
    if (!outTrackId || !isNews || !isDue || this.#pacer.closed) return;
    this.#shownLine = line;
    this.#progressUpdates++;
    this.#idle = 1;
    const flow = reached === "typing" ? "typing" : "processing";
    await updateCard(this.#context.api, outTrackId, streamParams(flow, opening(line)));
  }

  #workingLine(): string {
    const running = [...this.#running.values()];
    const { title = "", progress = "" } = running.find((each) => each.progress) ?? running[0] ?? {};
    return `${this.#context.words.working} ${plain(progress ? `${title} (${progress})` : title)}`;
  }

  async #save(state: PreviewState): Promise<void> {
    this.#state = state;
    await this.#target.save(state);
  }
}

function opening(markdown: string): string {
  return divideReply(markdown.slice(0, PARAM_LIMIT * 2)).head;
}
