import { randomUUID } from "node:crypto";
import { pause } from "../../runtime/abort.ts";
import { createCeiling } from "../../runtime/concurrency.ts";
import type { Log } from "../../runtime/log.ts";
import type { RunRef } from "../../store/messages.ts";
import { collectReply, loseMidway, openMidway, underWay } from "../../store/midway.ts";
import type { Store } from "../../store/queue.ts";
import type { Write } from "../../store/writes.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import type { AnswerValues, Posed, Question } from "../../tools/question.ts";
import { poseFromRun } from "./dialogue.ts";
import { conceal, type Tidying } from "./outcomes.ts";

/** How long a write that is under way waits for one answer, and for its approval. */
const MIDWAY_MS = 10 * 60_000;

/** For the run to notice that the card has expired, and to decline in good order. */
const GRACE_MS = 20_000;
const POLL_MS = 300;
const LAST_WORD_MS = 2_000;

type Needs = Tidying & { store: Store; run: RunRef; log: Log };

/** Keeps one sent write waiting for its answers. It holds no worker: the run goes on, on any replica, from the row. */
export class MidwayAsker {
  /** Resolves once a question is stored, and the worker that sent the write need not wait any longer. */
  readonly asked: Promise<"asked">;
  /** Fires when the write has had all its time, which begins anew with each question and each reply. */
  readonly signal: AbortSignal;
  readonly #deadline: NodeJS.Timeout;
  readonly #ended = new AbortController();
  readonly #oneAtATime = createCeiling(1);
  #letGo = (): void => {};
  #hasAsked = false;
  #mayAsk = true;

  constructor(
    private readonly needs: Needs,
    private readonly sent: Write,
    lifeMs: number,
  ) {
    this.asked = new Promise((resolve) => {
      this.#letGo = () => resolve("asked");
    });
    const overdue = new AbortController();
    this.signal = overdue.signal;
    const giveUp = (): void => overdue.abort(new DOMException("The write timed out.", "TimeoutError"));
    this.#deadline = setTimeout(giveUp, lifeMs + GRACE_MS).unref();
  }

  async ask(question: Question, withdrawn: AbortSignal): Promise<AnswerValues | null> {
    const posed = poseFromRun(this.needs, question);
    const signal = AbortSignal.any([withdrawn, this.#ended.signal]);
    return this.#oneAtATime(this.#ended.signal, async () => {
      if (!this.#mayAsk || signal.aborted) return null;
      // Unless this one is answered, the person is asked no more.
      this.#mayAsk = false;
      this.#deadline.refresh();
      const reply = await this.#hold(posed, signal);
      this.#deadline.refresh();
      this.#mayAsk = reply !== null;
      return reply;
    });
  }

  /** The tool has returned or thrown. With a `doubt`, no result is coming, and the run must not wait for one. */
  async end(doubt?: string): Promise<void> {
    clearTimeout(this.#deadline);
    this.#ended.abort();
    if (this.#hasAsked && doubt !== undefined) await this.#lose(doubt);
  }

  async #hold(posed: Posed, signal: AbortSignal): Promise<AnswerValues | null> {
    const { store, run, words, log } = this.needs;
    const until = Date.now() + MIDWAY_MS;
    this.#hasAsked = true;
    if (!(await openMidway(store, run, this.sent, { id: randomUUID(), posed, until }))) return null;
    this.#letGo();
    for (; !signal.aborted && Date.now() < until + GRACE_MS; await pause(POLL_MS, signal)) {
      try {
        const reply = await collectReply(store.db, this.sent);
        if (reply !== undefined) return reply;
      } catch (err) {
        log.warn({ err }, "could not look for the answer to a write's question yet");
      }
    }
    const say = DIALOGUE_WORDING[words.language];
    // A tool that withdraws its question is about to report, as a rule, and that says more.
    if (signal.aborted) await pause(LAST_WORD_MS, this.#ended.signal);
    if (!this.#ended.signal.aborted)
      await this.#lose(signal.aborted ? say.withdrawn : say.overdue(words.duration(MIDWAY_MS)));
    return null;
  }

  /** If this fails, the hold lapses by itself. */
  async #lose(why: string): Promise<void> {
    const { store, log } = this.needs;
    await loseMidway(store, underWay(this.sent), conceal(this.needs, why)).catch((err) =>
      log.warn({ err }, "could not store that a write has stopped waiting"),
    );
  }
}
