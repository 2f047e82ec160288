import { randomUUID } from "node:crypto";
import { userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Card } from "../channel-api/card.ts";
import type { TextFile } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import type { Chat, ChatMessage, ChatView } from "../intake/chat.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { commandsFor, type OpenCard, type Press } from "../terminal/answers.ts";
import type { Attachments } from "../terminal/attachments.ts";
import { TERMINAL, type TerminalPreview } from "../terminal/channel.ts";
import { inert, painter, renderCard, renderMarkdown } from "../terminal/render.ts";
import { saveFile } from "../terminal/save-file.ts";
import type { Wording } from "../text/wording/wording.ts";

const POLL_MS = 80;
const CLEAR_LINE = "\r\x1b[2K";

/** One sitting at the terminal: a conversation of its own, plus what still waits from earlier ones. */
export class ChatSession {
  failed = false;
  readonly #user: User = { ...localUser(), timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  readonly #thread = randomUUID();
  readonly #paint = painter(process.stdout.isTTY && process.stdout.hasColors());
  readonly #seen: string[] = [];
  readonly #open = new Map<string, OpenCard>();
  readonly #putOff = new Set<string>();
  #also: string[] = [];
  #waitsForTasks = false;
  #closed = false;

  constructor(
    private readonly chat: Chat,
    readonly words: Wording,
    readonly attachments: Attachments,
  ) {}

  async begin({ showWaiting }: { showWaiting: boolean }): Promise<void> {
    // Only a person at the prompt will still be there when a result comes by itself.
    this.#waitsForTasks = !showWaiting || !process.stdin.isTTY;
    this.#also = await this.chat.awaiting(this.#user.id);
    const { messages } = await this.#view();
    const waiting = messages.filter(
      (message) => message.uncollected || (message.kind === "card" && message.card.buttons.length > 0),
    );
    if (showWaiting) await this.#showAll(waiting);
  }

  async say(text: string): Promise<void> {
    const place = { channel: TERMINAL, thread: this.#thread, address: {}, origin: {} };
    const message = { ...place, key: randomUUID(), user: this.#user, text };
    const files = this.attachments.take();
    await (files.length > 0 ? this.chat.messageWith(files, message) : this.chat.message(message));
    await this.catchUp();
  }

  async decide({ approvalId }: Card, press: Press): Promise<void> {
    const { counted, partly, notice } = await this.chat.decide({ approvalId, ...press, user: this.#user });
    if (!counted || partly) this.note(notice);
    // This person has had their say, unless what they typed needs mending. A redraw tells whether it is still open.
    if (counted || !press.values) this.#putOff.add(approvalId);
    await this.catchUp();
  }

  /** Prints messages until the bot has nothing more to do by itself. Returns whether there were any. */
  async catchUp(): Promise<boolean> {
    const before = this.#seen.length;
    while (!this.#closed) {
      const { messages, busy, tasksRunning, preview, failed } = await this.#view();
      await this.#showAll(messages);
      this.failed = failed;
      if (!busy && !(tasksRunning && this.#waitsForTasks)) break;
      this.#showProgress(preview as TerminalPreview | null);
      await sleep(POLL_MS);
    }
    return this.#seen.length > before;
  }

  /** A skill of the same name keeps `/attach`, and files then come by `--file`. */
  async offersAttach(): Promise<boolean> {
    return !(await this.chat.hasSkill("attach"));
  }

  openCards(): OpenCard[] {
    return [...this.#open.values()];
  }

  /** The card to ask about next. */
  nextCard(): OpenCard | undefined {
    return this.openCards().find(({ approvalId }) => !this.#putOff.has(approvalId));
  }

  putOff(card: Card): void {
    this.#putOff.add(card.approvalId);
    this.note(this.words.terminal.putOff(commandsFor(card)));
  }

  note(text: string): void {
    this.#print(this.#paint("dim", inert(text)));
  }

  close(): void {
    this.#closed = true;
  }

  async #view(): Promise<ChatView> {
    const view = await this.chat.view({
      channel: TERMINAL,
      thread: this.#thread,
      also: this.#also,
      seen: this.#seen,
    });
    this.#seen.push(...view.messages.map(({ id }) => id));
    return view;
  }

  async #showAll(messages: ChatMessage[]): Promise<void> {
    for (const message of messages) {
      if (message.kind === "file") this.#print(inert(await save(message.file)));
      else this.#show(message);
    }
    const taskIds = messages.flatMap(({ uncollected }) => uncollected ?? []);
    if (taskIds.length > 0) await this.chat.collect(taskIds);
  }

  #show(message: Exclude<ChatMessage, { kind: "file" }>): void {
    if (message.kind === "reply") {
      this.#print(renderMarkdown(message.markdown, this.#paint));
      return;
    }
    const { card, elsewhere } = message;
    if (card.buttons.length > 0) this.#open.set(card.approvalId, { ...card, elsewhere });
    else this.#open.delete(card.approvalId);
    if (message.kind === "card") this.#print(renderCard(card, this.#paint));
    else this.note(card.status);
  }

  #showProgress(preview: TerminalPreview | null): void {
    if (!process.stdout.isTTY) return;
    const doing = preview?.running.join(", ") || preview?.text || "";
    // Half the width, since a Chinese character takes two columns.
    const tail = inert(doing)
      .replace(/\s+/g, " ")
      .slice(-Math.floor(process.stdout.columns / 2) + 2);
    process.stdout.write(CLEAR_LINE + this.#paint("dim", `… ${tail}`));
  }

  #print(text: string): void {
    process.stdout.write(`${process.stdout.isTTY ? CLEAR_LINE : ""}${text}\n\n`);
  }
}

function save(file: TextFile): Promise<string> {
  return saveFile(process.cwd(), file).catch((cause: unknown) => {
    const remedy = "Run `deskhand chat` in a folder that you can write to, and it will be saved there.";
    throw new AppError("file_not_saved", `Cannot save ${file.name} (${messageOf(cause)}). ${remedy}`);
  });
}

export function localUser(): User {
  let name: string;
  try {
    name = userInfo().username;
  } catch {
    // A container may run under a number that has no account.
    name = `uid${process.getuid?.()}`;
  }
  return { id: `${TERMINAL}:${name}`, name };
}
