import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { ClickAnswer, Inbox, IncomingMessage } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import { backoff } from "../../runtime/backoff.ts";
import { TOPICS } from "./api.ts";
import { drawCard } from "./card.ts";
import { cardUpdate } from "./card-calls.ts";
import type { Context } from "./context.ts";
import { findEmployee } from "./directory.ts";
import { STREAM_QUOTA_SPENT } from "./errors.ts";
import { textMessages } from "./markup.ts";
import { postToPerson } from "./messages.ts";
import { type Press, parseClick, parseMessage } from "./parse.ts";
import { type Address, guest, member, type Origin, ROBOT_NAME, roomOf } from "./place.ts";
import type { Callback } from "./socket.ts";

const COMMIT_ATTEMPTS = 4;
const REMEMBERED = 5000;

/** Hands messages and clicks to the inbox, and acknowledges them. */
export class Receiver {
  readonly #inbox: Inbox;
  readonly #context: Context;
  readonly #stopping = new AbortController();
  readonly #working = new Set<Promise<void>>();
  /** A click names nobody, so names are kept from messages and look-ups. */
  readonly #names = new LRUCache<string, string>({ max: REMEMBERED });
  readonly #toldAt = new LRUCache<string, number>({ max: REMEMBERED });
  readonly #groups = new LRUCache<string, true>({ max: REMEMBERED });

  constructor(inbox: Inbox, context: Context) {
    this.#inbox = inbox;
    this.#context = context;
  }

  take(callback: Callback): void {
    const work = this.#route(callback)
      .catch((err) => this.#context.log.error({ err }, "Could not handle a DingTalk event"))
      .finally(() => this.#working.delete(work));
    this.#working.add(work);
  }

  /** DingTalk may never send an event again, so those that arrive meanwhile are still taken. */
  async drain(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#working);
  }

  async #route(callback: Callback): Promise<void> {
    if (callback.topic === TOPICS.message) await this.#message(callback);
    else if (callback.topic === TOPICS.click) await this.#click(callback);
    else callback.ack(null, 404);
  }

  async #message({ data, ack }: Callback): Promise<void> {
    const { api, organisation, words, problems, log } = this.#context;
    const message = parseMessage(data, {
      robotCode: api.robotCode,
      ownsWebhook: (url) => api.ownsWebhook(url),
      words,
    });
    if (!message) {
      log.debug({}, "Ignored a DingTalk event that is no message to the robot");
      return ack(null);
    }
    this.#learn(message.address as Address, message.user);
    if ((message.origin as Origin).blanked) problems.note("stream", STREAM_QUOTA_SPENT, { grave: true });
    else problems.clear("stream");
    void organisation.learn((message.address as Address).corpId);
    await this.#insist(async () => this.#inbox.message(await this.#withOwnQuote(message)));
    ack(null);
  }

  /** A quote of the robot's own card or answer comes without its words. */
  async #withOwnQuote(message: IncomingMessage): Promise<IncomingMessage> {
    const { quoted } = message.origin as Origin;
    const parts = quoted && (await this.#inbox.recall?.(message.channel, quoted));
    if (!parts) return message;
    return { ...message, parts: message.parts?.with(0, { kind: "quotation", author: ROBOT_NAME, parts }) };
  }

  #learn(address: Address, user: User): void {
    const { staffId } = address;
    if (staffId && user.name !== staffId) this.#names.set(staffId, user.name);
    const { id, direct } = roomOf(address);
    if (direct || this.#groups.has(id)) return;
    this.#groups.set(id, true);
    // DingTalk shows a group's id nowhere, and the config needs it.
    this.#context.log.info({ group: id, user: user.id }, "Heard from a DingTalk group");
  }

  /** Rides out a short database outage, since redelivery cannot be counted on. */
  async #insist(commit: () => Promise<unknown>): Promise<unknown> {
    const { signal } = this.#stopping;
    for (let attempt = 1; ; attempt++) {
      try {
        return await commit();
      } catch (error) {
        if (attempt === COMMIT_ATTEMPTS) throw error;
        const pauseMs = backoff(attempt - 1, { firstMs: this.#context.timings.commitRetryMs });
        await sleep(pauseMs, undefined, { signal }).catch(() => Promise.reject(error));
      }
    }
  }

  async #click({ data, ack }: Callback): Promise<void> {
    const press = parseClick(data, this.#context.organisation.corpId);
    if (!press) return ack({});
    const { counted, partly, notice, card } = await this.#decide(press);
    ack(card ? cardUpdate(drawCard(card, this.#context).params) : {});
    // Another organisation's user id may be that of someone else in ours.
    if ((!counted || partly) && press.sameCorp) await this.#tell(press, notice);
  }

  async #decide(press: Press): Promise<ClickAnswer> {
    const { approvalId, action } = press;
    const deadline = Date.now() + this.#context.timings.clickDeadlineMs;
    try {
      if (press.uncheckedCorpId) press.sameCorp = await this.#context.organisation.is(press.uncheckedCorpId);
      const user = await this.#clicker(press);
      return await this.#inbox.decide({ approvalId, action, user }, Math.max(0, deadline - Date.now()));
    } catch (err) {
      this.#context.log.error({ err, approvalId }, "Could not record a click");
      return { counted: false, notice: this.#context.words.clickFailed, card: null };
    }
  }

  async #clicker({ userId, sameCorp }: Press): Promise<User> {
    if (!sameCorp) return guest(userId);
    const { api, timings, log } = this.#context;
    if (!this.#names.has(userId)) {
      const lookUp = findEmployee(api, userId).then(
        (found) => found?.name && this.#names.set(userId, found.name),
        (err) => log.debug({ err }, "Could not look up a name"),
      );
      await within(timings.clickDeadlineMs / 3, lookUp);
    }
    return member(userId, this.#names.get(userId));
  }

  /** Each DM is billed, so pressing again and again earns the same notice only once in a while. */
  async #tell({ approvalId, userId }: Press, notice: string): Promise<void> {
    const { api, timings } = this.#context;
    const key = JSON.stringify([approvalId, userId, notice]);
    if (Date.now() - (this.#toldAt.get(key) ?? 0) < timings.repeatNoticeMs) return;
    this.#toldAt.set(key, Date.now());
    try {
      for (const message of textMessages(notice)) await postToPerson(api, userId, message);
    } catch (error) {
      this.#toldAt.delete(key);
      throw error;
    }
  }
}

/** Undefined if the work is not done in time. It goes on all the same. */
function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}
