import type { AnyChunk } from "@slack/web-api";
import type { Activity } from "../../channel-api/channel.ts";
import { defuse, MESSAGE_LIMIT, sizeOf, unlink, withoutUnfinishedWord } from "./markup.ts";

const STATUS = { running: "in_progress", done: "complete", failed: "error" } as const;
const TITLE_LIMIT = 120;
const MAX_TASKS = 20;

/** A reply in the making, as chunks for a stream, which can only grow. */
export class Draft {
  #turn = "";
  /** Whether a tool has begun since the text last changed, so that its last word is whole. */
  #turnEnded = false;
  /** What earlier turns left in the stream. */
  #earlier = "";
  /** What the stream holds, with what is on its way. */
  #shown = "";
  readonly #activities = new Map<string, Activity>();
  readonly #shownActivities = new Map<string, Activity>();

  write(markdown: string): void {
    if (markdown === this.#turn) return;
    if (this.#turnEnded || !markdown.startsWith(this.#turn)) {
      this.#earlier = this.#shown && !this.#shown.endsWith("\n\n") ? `${this.#shown}\n\n` : this.#shown;
    }
    this.#turn = markdown;
    this.#turnEnded = false;
  }

  note(activity: Activity): void {
    if (activity.state === "running") this.#turnEnded = true;
    if (this.#activities.has(activity.id) || this.#activities.size < MAX_TASKS) {
      this.#activities.set(activity.id, activity);
    }
  }

  /** The title of the newest tool that is running. */
  running(): string | undefined {
    const activity = [...this.#activities.values()].findLast(({ state }) => state === "running");
    return activity && titleOf(activity);
  }

  /** The whole words of this turn so far, for a message that is edited. Nothing once they have outgrown it. */
  soFar(): string {
    const text = this.#turnEnded ? this.#turn : withoutUnfinishedWord(this.#turn);
    const shown = text.length > MESSAGE_LIMIT ? "" : unlink(defuse(text.trim()));
    return sizeOf(shown) > MESSAGE_LIMIT ? "" : shown;
  }

  hasNews(): boolean {
    return this.#newText() !== "" || this.#newActivities().length > 0;
  }

  /** Hands what is new to `send`. If that throws, it counts as not shown. */
  async show(send: (chunks: AnyChunk[]) => Promise<unknown>): Promise<void> {
    const text = this.#newText();
    const activities = this.#newActivities();
    const chunks: AnyChunk[] = activities.map((activity) => ({
      type: "task_update",
      id: activity.id,
      title: unlink(defuse(titleOf(activity))),
      status: STATUS[activity.state],
    }));
    if (text) chunks.unshift({ type: "markdown_text", text });
    if (chunks.length === 0) return;
    const before = this.#shown;
    this.#shown += text;
    try {
      await send(chunks);
    } catch (error) {
      this.#shown = before;
      throw error;
    }
    for (const activity of activities) this.#shownActivities.set(activity.id, activity);
  }

  /** The stream's text, unless it shows tools too. */
  shownTextAlone(): string | undefined {
    return this.#shownActivities.size === 0 ? this.#shown : undefined;
  }

  /** Nothing once the text has outgrown one message: the delivery posts the rest. */
  #newText(): string {
    if (this.#turn.length > MESSAGE_LIMIT) return "";
    const finished = this.#turnEnded ? `${this.#turn}\n\n` : withoutUnfinishedWord(this.#turn);
    if (!finished.trim()) return "";
    const whole = this.#earlier + defuse(finished);
    return sizeOf(whole) > MESSAGE_LIMIT ? "" : whole.slice(this.#shown.length);
  }

  #newActivities(): Activity[] {
    return [...this.#activities.values()].filter(({ id, state, progress }) => {
      const shown = this.#shownActivities.get(id);
      return shown?.state !== state || shown.progress !== progress;
    });
  }
}

function titleOf({ title, id, progress }: Activity): string {
  const name = (title.trim() || id).slice(0, TITLE_LIMIT).toWellFormed();
  return progress ? `${name} (${progress})` : name;
}
