import type { Log } from "../../runtime/log.ts";
import type { Tally } from "../../runtime/tally.ts";
import { digest } from "./place.ts";

/**
 * The robot's own organisation, which only a message names. A card that nobody asked for needs it on every
 * replica and after every restart, so it is kept as two counts: that it is known, and one named by its digest.
 */
export class Organisation {
  readonly #tally: Tally;
  readonly #log: Log;
  readonly #name: string;
  #corpId: string | undefined;
  #isStored = false;

  constructor(robotCode: string, { tally, log }: { tally: Tally; log: Log }) {
    this.#tally = tally;
    this.#log = log;
    this.#name = `dingtalk.corp.${digest(robotCode)}`;
  }

  /** Once this process has had a message. */
  get corpId(): string | undefined {
    return this.#corpId;
  }

  /** Never throws. What cannot be stored now is stored with the next message. */
  async learn(corpId: string | undefined): Promise<void> {
    this.#corpId ||= corpId;
    if (this.#isStored || !this.#corpId) return;
    try {
      await this.#tally.add(`${this.#name}.${digest(this.#corpId)}`, 1);
      await this.#tally.add(this.#name, 1);
      this.#isStored = true;
    } catch (err) {
      this.#log.warn({ err }, "Could not store the robot's organisation");
    }
  }

  async isKnown(): Promise<boolean> {
    return Boolean(this.#corpId) || (await this.#tally.add(this.#name, 0)) > 0;
  }

  async is(corpId: string): Promise<boolean> {
    if (this.#corpId) return corpId === this.#corpId;
    return (await this.#tally.add(`${this.#name}.${digest(corpId)}`, 0)) > 0;
  }
}
