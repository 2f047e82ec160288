import { randomUUID } from "node:crypto";
import type { Preview } from "../core/channel.ts";
import type { Log } from "../core/log.ts";
import type { ModelCall } from "../core/model.ts";
import type { Call, Outcome, PastRun, Run, Turn } from "../core/run.ts";
import type { Skill } from "../core/skill.ts";
import type { ToolContext } from "../core/tool.ts";
import type { NewApproval } from "../store/approvals.ts";
import { nextPending } from "../store/outbox.ts";
import { loadHistory, type RunChanges, savePreview, saveRun } from "../store/runs.ts";
import { sinceFreshStart } from "./history.ts";
import type { Services } from "./services.ts";

const HISTORY_RUNS = 30;

/** A run in one worker's hands. Steps change it in memory, and `commit` stores their changes together. */
export class Work {
  readonly log: Log;
  #changes = noChanges();
  #preview: Preview | undefined;
  #history: Promise<PastRun[]> | undefined;
  #countedAt = Date.now();

  constructor(
    readonly run: Run,
    readonly services: Services,
    /** Aborts when a shutdown can wait no longer. */
    readonly signal: AbortSignal,
  ) {
    this.log = services.log.child({ runId: run.id });
  }

  get skill(): Skill | undefined {
    return this.services.skills.find(({ name }) => name === this.run.skill);
  }

  /** Whether anything has happened that repeating the steps would not reproduce cheaply. */
  get changed(): boolean {
    const { turns, calls, outgoing } = this.#changes;
    return turns.length + calls.size + outgoing.length > 0;
  }

  get preview(): Preview | undefined {
    const { run } = this;
    const { channel, store } = this.services;
    this.#preview ??= channel.preview?.({
      address: run.address,
      origin: run.origin,
      user: run.user,
      state: run.preview,
      save: (state) => savePreview(store.db, run, state),
      mayBegin: async () => (await nextPending(store.db, run.conversationId)) === null,
    });
    return this.#preview;
  }

  history(): Promise<PastRun[]> {
    const { store, channel } = this.services;
    this.#history ??= loadHistory(store.db, this.run, HISTORY_RUNS).then((history) =>
      sinceFreshStart(history, this.run, channel.forgetsAfterMs),
    );
    return this.#history;
  }

  contextFor(call: Call, signal: AbortSignal): ToolContext {
    const { language, timezone } = this.services;
    const { user, text } = this.run;
    return {
      user: { ...user },
      message: text,
      language,
      timezone,
      callId: call.id,
      idempotencyKey: call.id,
      signal,
    };
  }

  addTurn(content: Omit<Turn, "index">, requests: readonly ModelCall[]): void {
    const turn = { ...content, index: this.run.turns.length };
    this.run.turns.push(turn);
    this.#changes.turns.push(turn);
    for (const [position, request] of requests.entries()) {
      const call: Call = {
        ...{ id: randomUUID(), turn: turn.index, position, request, state: "proposed", attempts: 0 },
        ...{ plan: null, outcome: null, reported: null, approval: null },
      };
      this.run.calls.push(call);
      this.#changes.calls.add(call);
    }
  }

  update(call: Call, change: Partial<Pick<Call, "state" | "plan" | "attempts" | "outcome">>): void {
    this.#changes.calls.add(Object.assign(call, change));
  }

  settle(call: Call, outcome: Outcome): void {
    this.update(call, { state: "settled", outcome });
    const tool = call.plan?.tool ?? call.request.name;
    this.log.info({ tool, outcome: outcome.kind === "success" ? "success" : outcome.code }, "call settled");
  }

  ask(call: Call, approval: NewApproval): void {
    this.update(call, { state: "awaiting", plan: approval.plan });
    call.approval = { id: approval.id, verdict: null, reason: null };
    this.#changes.approvals.push(approval);
    this.#changes.outgoing.push({ kind: "card", approvalId: approval.id });
  }

  say(markdown: string): void {
    this.#changes.outgoing.push({ kind: "reply", markdown: this.services.redact(markdown) });
  }

  async commit(): Promise<void> {
    if (this.#changes.outgoing.length > 0) await this.closePreview();
    const now = Date.now();
    this.run.workedMs += Math.max(0, now - this.#countedAt);
    this.#countedAt = now;
    await saveRun(this.services.store, this.run, this.#changes);
    this.#changes = noChanges();
  }

  /** Only a message can finish a preview, so one is posted if a preview shows and none is queued. */
  async finishPreviewWith(markdown: string): Promise<void> {
    await this.closePreview();
    if (this.run.preview && this.#changes.outgoing.length === 0) this.say(markdown);
  }

  async closePreview(): Promise<void> {
    await this.#preview?.close();
    this.#preview = undefined;
  }
}

function noChanges(): RunChanges {
  return { turns: [], calls: new Set(), approvals: [], outgoing: [] };
}
