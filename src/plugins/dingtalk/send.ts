import type { Card } from "../../channel-api/card.ts";
import type { Delivery, Envelope, Sent } from "../../channel-api/channel.ts";
import type { JsonObject } from "../../json/json.ts";
import { AppError } from "../../runtime/errors.ts";
import { besideCard, cardAsText, drawCard, requestLines, statusMessages } from "./card.ts";
import { createCard, takesCards, updateCard } from "./card-calls.ts";
import type { Context } from "./context.ts";
import { isFault, isPassing } from "./errors.ts";
import { sendFile } from "./file.ts";
import { divideReply, type Message, replyMessages } from "./markup.ts";
import { post } from "./messages.ts";
import { type Address, approvalTrackId, digest, type Origin } from "./place.ts";
import { finishCard, type PreviewState } from "./stream-card.ts";

/** Empty for a reply. */
type Ref = {
  /** Missing for a card that went out as text. */
  outTrackId?: string;
  /** Digests of the request's lines and the facts, as they stand in messages. No redraw need post them again. */
  posted?: string[];
  /** Whether the request went ahead of the card. */
  above?: boolean;
  /** In place of both, for a card that an earlier release posted: its facts. Its request never changes. */
  ahead?: string[];
};

/** DingTalk cannot look a message up, so this is all that a later attempt knows. */
type Progress = {
  /** Whether the preview's card took its last text. */
  preview?: "finished" | "failed";
  card?: "shown" | "refused";
  /** How many messages have been posted before the card, and how many after or instead of it. */
  before?: number;
  after?: number;
  /** All of this is about the asker's own chat, and not the group. */
  private?: true;
  /** The key of the card, or else of the first message that has one. */
  quotedAs?: string;
};

export async function send(context: Context, given: Delivery): Promise<Sent> {
  const delivery = given.way === "private" ? { ...toAsker(given), preview: null } : given;
  const attempt = new Attempt(context, delivery);
  const { content } = delivery;
  if (content.kind === "file") return sendFile(context, delivery, content.file);
  try {
    if (content.kind === "card") return attempt.sent(await attempt.card(content.card));
    if (content.kind === "redraw") return { ref: await attempt.redraw(content.card, content.ref) };
    await attempt.reply(content.markdown);
    return attempt.sent({});
  } catch (error) {
    if (isFault(error, "content")) await attempt.explainSilence();
    throw error;
  }
}

/** The same delivery from its start, in the asker's own chat, which only the robot API reaches. */
export function toAsker<T extends Envelope>(delivery: T): T {
  const { group, staffId, corpId } = delivery.address as Address;
  if (!group || !staffId) {
    throw new AppError("dingtalk_closed", "There is no other way to this person.", { obstacle: "closed" });
  }
  const { webhook: _, ...origin } = delivery.origin as Origin;
  return {
    ...delivery,
    ...{ address: { group: false, staffId, corpId }, origin },
    progress: delivery.progress?.private ? delivery.progress : null,
    saveProgress: (progress: JsonObject) => delivery.saveProgress({ ...progress, private: true }),
  };
}

class Attempt {
  readonly #context: Context;
  readonly #delivery: Delivery;
  readonly #preview: PreviewState;
  #progress: Progress;

  constructor(context: Context, delivery: Delivery) {
    this.#context = context;
    this.#delivery = delivery;
    this.#preview = delivery.preview ?? {};
    this.#progress = { ...delivery.progress };
  }

  sent(ref: Ref): Sent {
    const { quotedAs } = this.#progress;
    return { ref, ...(quotedAs && { quotedAs }) };
  }

  async reply(markdown: string): Promise<void> {
    const { words } = this.#context;
    // An answer is entrusted only to a card that is known to be in the chat.
    if (this.#preview.reached) {
      const { head, rest } = divideReply(markdown);
      const finished = await this.#finishPreview(
        head || (rest.length > 0 ? words.answerBelow : words.finished),
      );
      if (finished) this.#progress.quotedAs ??= this.#preview.carrierId;
      if (finished) return this.#post("after", rest);
    } else await this.#finishPreview(words.answerBelow);
    const messages = replyMessages(markdown);
    await this.#post("after", messages.length > 0 ? messages : replyMessages(words.finished));
  }

  async card(card: Card): Promise<Ref> {
    const { config, words } = this.#context;
    const address = this.#delivery.address as Address;
    await this.#finishPreview(card.kind === "question" ? words.questionBelow : words.requestBelow);
    const asText = async (above: boolean): Promise<Ref> => {
      await this.#post("after", cardAsText(card, words, above));
      return { posted: requestLines(card, words).map(digest) };
    };
    if (!config.cards || this.#delivery.way === "plain" || !(await this.#canCheckClicks()))
      return asText(false);
    const { params, request, overflow } = drawCard(card, this.#context);
    const [ahead, above] = [[...request, ...overflow], request.length > 0];
    const outTrackId = approvalTrackId(card.approvalId, address, this.#delivery.id);
    await this.#post("before", besideCard(card, words, ahead));
    const create = async (): Promise<void> => {
      const made = { cardTemplateId: config.approvalTemplate, outTrackId, params };
      this.#progress.quotedAs = await createCard(this.#context, address, made);
    };
    return (await this.#showCard(create)) ? { outTrackId, posted: ahead.map(digest), above } : asText(above);
  }

  /** Messages cannot be edited, so what the card has no room for follows it when it changes. */
  async redraw(card: Card, ref: Ref): Promise<Ref> {
    const { api, words } = this.#context;
    const lines = requestLines(card, words);
    const { outTrackId, ahead = [], posted = [...lines, ...ahead].map(digest), above = true } = ref;
    await this.#finishPreview(words.finished);
    const { params, request, overflow } = drawCard(card, this.#context, above);
    const redrawn = outTrackId && (await this.#showCard(() => updateCard(api, outTrackId, params)));
    // Once all is decided, the status and the receipt say what came of a list, and it is not posted over again.
    const isOver = card.buttons.length === 0 && (above || !redrawn);
    const apart = redrawn ? [...(isOver ? [] : request), ...overflow] : isOver ? [] : lines;
    const news = apart.filter((line) => !posted.includes(digest(line)));
    await this.#post("after", redrawn ? besideCard(card, words, news) : statusMessages(card, words, news));
    return { ...(outTrackId && { outTrackId }), posted: [...posted, ...news.map(digest)], above };
  }

  async explainSilence(): Promise<void> {
    const { api, words, log } = this.#context;
    await post(api, this.#delivery, { kind: "text", content: words.contentRefused }, true).catch((err) =>
      log.debug({ err }, "Could not say that a message was refused"),
    );
  }

  async #canCheckClicks(): Promise<boolean> {
    const address = this.#delivery.address as Address;
    if (takesCards(address)) return true;
    // What an earlier attempt began as text goes on as text.
    const beganAsText = this.#progress.after !== undefined && !this.#progress.card;
    return address.group && !beganAsText && this.#context.organisation.isKnown();
  }

  /** False if DingTalk will not have the card, so that text must do. */
  async #showCard(call: () => Promise<void>): Promise<boolean> {
    if (!this.#progress.card) {
      const card = await call().then(
        () => "shown" as const,
        (err) => {
          if (isPassing(err) || isFault(err, "keys")) throw err;
          this.#context.log.warn({ err }, "DingTalk refused a card; sending text instead");
          return "refused" as const;
        },
      );
      await this.#save({ card });
    }
    return this.#progress.card === "shown";
  }

  /** Whether the preview's card now holds `text`. */
  async #finishPreview(text: string): Promise<boolean> {
    const { outTrackId, reached } = this.#preview;
    if (outTrackId && !this.#progress.preview) {
      const preview = await finishCard(this.#context.api, outTrackId, reached, text).then(
        () => "finished" as const,
        (err) => {
          // A card that keeps failing must not hold back the answer.
          if (isFault(err, "throttled", "keys") || (isPassing(err) && !this.#delivery.retry)) throw err;
          this.#context.log.warn({ err }, "Could not finish a streaming card; sending a message instead");
          return "failed" as const;
        },
      );
      await this.#save({ preview });
    }
    return this.#progress.preview === "finished";
  }

  async #post(stage: "before" | "after", messages: Message[]): Promise<void> {
    for (const [index, message] of messages.entries()) {
      if (index < (this.#progress[stage] ?? 0)) continue;
      const ends = stage === "after" && index === messages.length - 1;
      const key = await post(
        this.#context.api,
        this.#delivery,
        this.#delivery.way === "plain" && message.kind === "markdown"
          ? { kind: "text", content: message.text }
          : message,
        ends && this.#delivery.content.kind !== "redraw",
      );
      this.#progress.quotedAs ??= key;
      await this.#save({ [stage]: index + 1 });
    }
  }

  async #save(change: Progress): Promise<void> {
    this.#progress = { ...this.#progress, ...change };
    await this.#delivery.saveProgress(this.#progress);
  }
}
