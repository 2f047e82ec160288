import { randomUUID } from "node:crypto";
import type { Preview } from "../channel-api/channel.ts";
import { REQUESTER } from "../gate/policy/config.ts";
import type { JsonObject } from "../json/json.ts";
import type { ModelCall, Usage } from "../model/model.ts";
import { deliverCarried, isClear } from "../outbox/deliver.ts";
import type { Courier } from "../outbox/undelivered.ts";
import type { Picture } from "../parts/picture.ts";
import type { Log } from "../runtime/log.ts";
import type { AuditEvent } from "../store/audit/event.ts";
import type { Db } from "../store/database.ts";
import { startLease } from "../store/lease.ts";
import type { Direct } from "../store/outbox.ts";
import type { Round } from "../store/records/dialogue.ts";
import {
  approvalOf,
  type Call,
  failure,
  isShortfall,
  midwayOf,
  type Outcome,
  planOf,
  type Run,
  type RunEnd,
  type Turn,
} from "../store/records/run.ts";
import { lockRun, type RunChanges, savePreview, saveProgress, saveRun } from "../store/runs.ts";
import { addOtherTokens } from "../store/token-use.ts";
import type { NewWait } from "../store/waits.ts";
import { AS_TYPED, type Composer, inConversation } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { DIALOGUE_WORDING } from "../text/wording/dialogue.ts";
import { FILE_WORDING } from "../text/wording/files.ts";
import { gatherCards } from "../waits/gather.ts";
import { WAIT_KINDS } from "../waits/kinds/index.ts";
import { summaryOf } from "./calls/turn-receipt.ts";
import { takeOwed } from "./content/owed.ts";

const SAVE_EVERY_MS = 3_000;

const REFUSAL_HINTS = {
  refused: "It did not run. Explain why. Do not look for a way round it, such as splitting it up.",
  repeated: "Do not repeat it.",
  voided: "It did not run. Explain why, and call it again only if it is still offered and still wanted.",
};

/** What a run has done and said since its last commit. Turns and reads can be done again, so they wait here for the next effect. */
export class RunDraft {
  readonly log: Log;
  #changes = noChanges();
  #preview: Preview | undefined;
  #countedAt = Date.now();
  #savedAt = Date.now();
  #hasSpoken = false;
  #hasPosted: boolean;

  constructor(
    readonly run: Run,
    private readonly courier: Courier,
  ) {
    this.log = courier.log.child({ runId: run.id });
    this.#hasPosted = run.replies.length > 0 || run.calls.some(({ waits }) => waits.length > 0);
  }

  /** How commands are typed where the run's next message will show. */
  get composer(): Composer {
    const composer = this.courier.channel.directory?.composerAt(this.run.address) ?? AS_TYPED;
    // The address may be from before the first message, which the rest follow into its thread.
    const isFirst = !this.#hasSpoken && !this.run.calls.some(({ waits, write }) => waits.length > 0 || write);
    return isFirst ? composer : inConversation(composer);
  }

  /** A command in Markdown, for the run's next message. */
  instruction(command: string): string {
    return this.courier.words.instruction(command, this.composer);
  }

  get hasMessages(): boolean {
    return this.#changes.outgoing.length > 0;
  }

  /** Whether anything of it shows in the chat, or is about to. */
  get hasPosted(): boolean {
    return this.#hasPosted || this.hasMessages;
  }

  /** Whether it holds anything that could not simply be done again. */
  get hasEffects(): boolean {
    return effectsIn(this.#changes) > 0;
  }

  get changed(): boolean {
    return this.hasEffects || this.#changes.turns.length + this.#changes.calls.size > 0;
  }

  get preview(): Preview | undefined {
    const { run } = this;
    const { channel, store } = this.courier;
    // Nobody waits for these, and a preview could come before their heading.
    if (run.user.trigger || run.unasked?.quiet) return undefined;
    this.#preview ??= channel.preview?.({
      ...{ address: run.address, origin: run.origin, user: run.user, state: run.preview },
      save: (state) => savePreview(store.db, run, state),
      mayBegin: () => isClear(store.db, run.conversationId),
    });
    return this.#preview;
  }

  async closePreview(): Promise<void> {
    await this.#preview?.close();
    this.#preview = undefined;
  }

  countTime(): void {
    const now = Date.now();
    this.run.workedMs += Math.max(0, now - this.#countedAt);
    this.#countedAt = now;
  }

  addTurn(content: Omit<Turn, "index">, requests: readonly ModelCall[]): void {
    const turn = { ...content, index: this.run.turns.length };
    this.run.turns.push(turn);
    this.#changes.turns.push(turn);
    for (const [position, request] of requests.entries()) {
      const unchecked = { state: "proposed" as const, plan: null, outcome: null, waits: [], write: null };
      const call: Call = { id: randomUUID(), turn: turn.index, position, request, ...unchecked };
      this.run.calls.push(call);
      this.#changes.calls.add(call);
    }
  }

  /** Counts tokens that belong to no turn. They are stored at once, since the run may never commit again. */
  async spend(usage: Usage): Promise<void> {
    this.run.otherTokens += usage.input + usage.output;
    this.run.otherCachedTokens += usage.cached ?? 0;
    await addOtherTokens(this.courier.store.db, this.run.id, usage);
  }

  update(call: Call, change: Partial<Pick<Call, "state" | "plan" | "outcome" | "notice">>): void {
    this.#changes.calls.add(Object.assign(call, change));
  }

  settle(call: Call, outcome: Outcome): void {
    if (call.plan?.dialogue) this.#changeRound(call, () => undefined);
    this.update(call, {
      state: "settled",
      outcome: isShortfall(outcome) ? { ...outcome, need: undefined } : outcome,
    });
    const tool = call.plan?.tool ?? call.request.name;
    this.log.info({ tool, outcome: outcome.kind === "success" ? "success" : outcome.code }, "call settled");
  }

  /** Its write has reported that it stopped short. From the next commit on, it is one that has yet to be sent. */
  unsend(call: Call): void {
    call.write = null;
    this.#changes.unsent.push(call.id);
  }

  /** Ends a call that will not run, and tells the chat and the audit record why. */
  refuse(call: Call, code: keyof typeof REFUSAL_HINTS, why: string, { quietly = false } = {}): void {
    const { words } = this.courier;
    this.record(call, "refusal", { args: call.plan?.args, why });
    if (midwayOf(call)) {
      // It has been sent, so only its answer can be refused.
      this.say(DIALOGUE_WORDING[words.language].withheld(summaryOf(call), plain(why)));
      this.#changeRound(call, (round) => round && { ...round, withheld: true });
      return;
    }
    if (!quietly) this.sayAbout(call, (summary) => words.receipt[code](summary, plain(why)));
    this.settle(call, { ...failure(code, why, REFUSAL_HINTS[code]), told: !quietly });
  }

  #changeRound(call: Call, change: (round: Round | undefined) => Round | undefined): void {
    const plan = planOf(call);
    const dialogue = { given: [], ...plan.dialogue, round: change(plan.dialogue?.round) };
    this.update(call, { plan: { ...plan, dialogue } });
  }

  /** Holds the call until the wait ends, and shows nothing. */
  waitUnseen(call: Call, wait: NewWait): void {
    call.waits.push(wait);
    this.update(call, { state: "waiting" });
    this.#changes.waits.push(wait);
  }

  /** For a conversation that its asker alone fetches. No model, timeline or backup gets it. */
  showLink({ id: waitId }: NewWait, markdown: string): void {
    this.#changes.outgoing.push({ kind: "link", markdown, waitId, recipient: this.run.user });
  }

  /** Holds the call until the wait ends, and posts its card if it has one. */
  wait(call: Call, wait: NewWait, copies: readonly Direct[] = []): void {
    const { id, kind, args, summary, terms, facts, code, tool } = wait;
    this.waitUnseen(call, wait);
    const { card } = WAIT_KINDS[kind];
    if (!card) return;
    // Whoever decides should first learn what was not read.
    this.#sayOwed();
    this.#changes.outgoing.push({ kind: "card", waitId: id });
    this.#changes.direct.push(...copies);
    this.record(
      call,
      "request",
      { kind: card.auditedAs, name: this.run.user.name, args, summary, terms, facts, code },
      id,
    );
    this.log.info({ approvalId: id, tool, kind }, "card posted");
  }

  record(call: Call | null, event: AuditEvent["event"], details: JsonObject, waitId?: string): void {
    const about = call && {
      callId: call.id,
      approvalId: waitId ?? approvalOf(call)?.id,
      tool: call.plan?.tool,
    };
    // The audit can forget nothing, so it gets none of a note's or a reminder's words.
    const { args, summary, facts, ungrounded, ...wordless } = details;
    const kept = call?.plan?.personal ? wordless : details;
    this.#changes.audit.push({ event, actor: this.run.user.id, runId: this.run.id, ...about, details: kept });
  }

  /** What the run owes goes with it. The pictures follow the text, where the channel takes them. */
  say(markdown: string, pictures: Picture[] = []): void {
    const { redact, channel } = this.courier;
    const { notes, pictures: owedPictures, files } = takeOwed(this.run);
    this.#hasSpoken = true;
    this.#changes.outgoing.push({
      kind: "reply",
      markdown: redact([markdown, ...notes].filter(Boolean).join("\n\n")),
      ...(channel.sendPicture && { pictures: [...pictures, ...owedPictures] }),
    });
    for (const { file, name, size } of files) {
      this.#changes.outgoing.push({ kind: "file", taskId: file });
      this.record(null, "file", { sent: { name, size } });
    }
  }

  #sayOwed(): void {
    const { owed, stopped, end } = this.run;
    if (stopped || end === "silent") return;
    const { channel, words } = this.courier;
    const { fileFollows, pictureFollows } = FILE_WORDING[words.language];
    if (owed.some((each) => "note" in each)) this.say("");
    // A file or a picture cannot finish a preview, so it needs words before it.
    else if (owed.some((each) => "file" in each)) this.say(fileFollows);
    else if (owed.length > 0 && channel.sendPicture) this.say(pictureFollows);
  }

  /** For what holds for each of several calls. */
  sayOnce(markdown: string): void {
    if (!this.#changes.outgoing.some((each) => each.kind === "reply" && each.markdown === markdown))
      this.say(markdown);
  }

  /**
   * `write` is given the call's summary as Markdown. Where the turn has several calls, this is stored with the call
   * until `report`, so that one message covers them all whatever crashes.
   */
  sayAbout(call: Call, write: (summary: string) => string): void {
    const markdown = write(summaryOf(call));
    if (this.run.calls.some((other) => other !== call && other.turn === call.turn))
      this.update(call, { notice: { kind: "news", markdown } });
    else this.report([call], markdown);
  }

  /** Says what became of these calls, ahead of any card that follows from it, and shows it on approvers' copies. */
  report(calls: readonly Call[], markdown: string): void {
    const { outgoing, concluded } = this.#changes;
    const firstCard = outgoing.findIndex(({ kind }) => kind === "card");
    const later = firstCard < 0 ? [] : outgoing.splice(firstCard);
    this.say(markdown);
    outgoing.push(...later);
    for (const call of calls) if (call.notice) this.update(call, { notice: null });
    const approvals = calls.flatMap(({ waits }) => waits.filter(({ verdict }) => verdict === "approved"));
    concluded.push(...approvals.filter(({ terms }) => terms.approvers.some((name) => name !== REQUESTER)));
  }

  end(end: RunEnd, markdown: string): void {
    this.say(markdown);
    this.run.end = end;
  }

  /** As `/stop` would. `why` is for the console. */
  stop(why: string): void {
    this.run.stopped = true;
    this.run.error = why;
  }

  async commit(): Promise<void> {
    const { db, queue } = this.courier.store;
    if (this.hasMessages) await this.closePreview();
    const changes = this.#take();
    if (effectsIn(changes) === 0) await saveProgress(db, this.run, changes);
    else await db.transaction((tx) => saveRun(tx, queue, this.run, changes));
  }

  /** Commits whatever `decide` does to the run together with what it read. It must not wait on the network. */
  async commitDeciding<T>(decide: (tx: Db) => Promise<T>): Promise<T> {
    const { db, queue } = this.courier.store;
    await this.closePreview();
    return db.transaction(async (tx) => {
      await lockRun(tx, this.run);
      const decided = await decide(tx);
      await saveRun(tx, queue, this.run, this.#take());
      return decided;
    });
  }

  /** The last commit. A lone reply is then sent from here: if that is cut short, the run's job comes back for it. */
  async commitAndReply(): Promise<void> {
    const { db, queue } = this.courier.store;
    await this.closePreview();
    if (this.run.end) this.#sayOwed();
    const [reply] = this.#changes.outgoing;
    if (reply?.kind !== "reply" || reply.pictures?.length || effectsIn(this.#changes) > 1 || this.#heading)
      return this.commit();
    const lease = startLease();
    const carried = await saveProgress(db, this.run, this.#take(), reply.markdown);
    await (carried
      ? deliverCarried(this.courier, this.run, carried, lease)
      : queue.enqueue(db, "deliver", this.run));
  }

  /** Saves the run's progress beside a step that takes long, so that a crash costs little. The step must post nothing. */
  async savingMeanwhile<T>(slow: () => Promise<T>): Promise<T> {
    let saving: Promise<void> | undefined;
    const timer = setTimeout(
      () => {
        if (this.changed) saving = this.commit();
        saving?.catch(() => {});
      },
      Math.max(1, this.#savedAt + SAVE_EVERY_MS - Date.now()),
    );
    try {
      return await slow();
    } finally {
      clearTimeout(timer);
      await saving;
    }
  }

  get #heading(): RunChanges["heading"] {
    return this.hasMessages && !this.#hasPosted ? this.run.unasked?.heading : undefined;
  }

  #take(): RunChanges {
    const changes = { ...gatherCards(this.run, this.#changes), heading: this.#heading };
    this.#hasPosted = this.hasPosted;
    this.countTime();
    this.#savedAt = Date.now();
    this.#changes = noChanges();
    return changes;
  }
}

function noChanges(): RunChanges {
  return {
    turns: [],
    calls: new Set(),
    waits: [],
    outgoing: [],
    direct: [],
    audit: [],
    lists: [],
    concluded: [],
    unsent: [],
  };
}

function effectsIn({ waits, outgoing, direct, audit, concluded, unsent }: RunChanges): number {
  return waits.length + outgoing.length + direct.length + audit.length + concluded.length + unsent.length;
}
