import assert from "node:assert/strict";
import type { Channel, Content, IncomingMessage, Sent, Target } from "../../channel-api/channel.ts";
import type { JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { eventually } from "../eventually.ts";
import type { Extra, Feature, Person, Platform, Shown, Timings } from "./platform.ts";
import { type Attempt, queued, type RecordingInbox, recordingInbox } from "./recording.ts";

/** One promise that a channel keeps. */
export interface Clause {
  name: string;
  needs?: Feature;
  extra?: Extra;
  timings?: Timings;
  /** The clause starts the channel itself. */
  unstarted?: boolean;
  check(chat: Chat): Promise<void>;
}

/** Stands where the bot would, between one channel and its platform. */
export class Chat {
  readonly channel: Channel;
  /** Counts only Mei's clicks. */
  readonly inbox: RecordingInbox;

  constructor(
    readonly platform: Platform,
    private readonly patienceMs: number | undefined,
  ) {
    this.channel = platform.channel;
    this.inbox = recordingInbox(platform.ids.mei);
  }

  until<T>(look: () => T | Promise<T>): Promise<T> {
    return eventually(look, this.patienceMs);
  }

  ready(): Promise<void> {
    return this.until(() => {
      const { ready, detail } = this.channel.health();
      assert.ok(ready, `The channel is not ready: ${detail}`);
    });
  }

  async ask(): Promise<IncomingMessage> {
    await this.platform.say("mei", "hello", "ops");
    return this.inbox.messages.at(-1) ?? assert.fail("A message did not reach the inbox.");
  }

  send(target: Target, content: Content, preview?: JsonObject | null): Promise<Sent> {
    return queued(this.channel, target, content, preview)();
  }

  /** Presses a button of the message at this index in the rooms. */
  click(who: Person, index: number, label: string): Promise<{ acked: boolean }> {
    const message = this.shown()[index] ?? assert.fail("The card is not shown.");
    return this.platform.click(who, message, label);
  }

  /** What the bot shows in rooms. */
  shown(): Shown[] {
    return this.platform.shown().filter(({ to }) => to === "ops" || to === "sales");
  }

  allText(): string {
    return this.shown()
      .map(({ text }) => text)
      .join("\n");
  }

  buttons(): string[][] {
    return this.shown().map(({ buttons }) => buttons.map(({ label }) => label));
  }

  toldTo(who: Person): string[] {
    return this.platform.shown().flatMap(({ to, text }) => (to === who ? text : []));
  }

  assertWrites(count: number): void {
    if (this.platform.writes) assert.equal(this.platform.writes(), count, "The number of calls differs.");
  }
}

/** As the outbox does: again after an error that may pass. */
export function untilSent(attempt: Attempt): Promise<Sent> {
  return attempt().catch((error) => {
    assert.notEqual(error.retryable, false, `This may pass, but is not retryable: ${messageOf(error)}`);
    return attempt();
  });
}

export function assertHolds(text: string | undefined, words: string): void {
  assert.ok(text?.includes(words), `"${words.slice(0, 200)}" is missing from "${text?.slice(0, 1000)}".`);
}
