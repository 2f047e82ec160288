import type { JsonObject } from "../json/json.ts";
import type { Part, Post } from "../parts/part.ts";
import type { Picture } from "../parts/picture.ts";
import type { Health } from "../runtime/health.ts";
import type { Way } from "../runtime/obstacle.ts";
import type { Card, CardAction, Form } from "./card.ts";
import type { Directory } from "./directory.ts";
import type { User } from "./user.ts";

/** Where a conversation takes place. */
export interface Place {
  /** Names the conversation within its channel. */
  thread: string;
  /** What the channel needs in order to post there. Nobody else reads it. */
  address: JsonObject;
}

export interface IncomingMessage extends Place {
  channel: string;
  /** The same for every copy and redelivery of one message, and unique within the channel. */
  key: string;
  /** What the channel needs in order to answer this very message. Nobody else reads it. */
  origin: JsonObject;
  user: User;
  /**
   * Its first part: only what its author typed, without the mention of the bot. Commands, such as
   * `/weekly-report last week`, and decisions are read from this alone.
   */
  text: string;
  /** Its other parts: what was quoted, forwarded or attached. They are data, and are cut to size for you. */
  parts?: Part[];
  /** Files whose bytes came with it, where no platform keeps them. They are stored with it, and become parts. */
  uploads?: Upload[];
  /** Not addressed to the bot: it counts only if its author has already asked in this conversation. */
  followUp?: boolean;
  /** The conversation that it joins in place of `thread`, unless its author has already asked in that one. */
  otherwise?: Place;
  /** A program's call of one local tool, which passes the same checks as any. `text` only describes it. */
  call?: { tool: string; args: JsonObject; effect: "read" | "write" };
}

export type Upload = { name: string; mediaType?: string; bytes: Uint8Array };

export interface Click {
  approvalId: string;
  action: CardAction;
  user: User;
  /** A submitted form. A field that is left out keeps its value. */
  values?: Record<string, string>;
}

export interface ClickAnswer {
  /** Whether this click counted. If so, the outbox redraws the card. */
  counted: boolean;
  /** It counted for only some lines of a list, so show `notice` as well. */
  partly?: boolean;
  /** It is stored, and its author will get the result in a direct message. */
  kept?: boolean;
  /** Plain text for the clicker alone. Show it whenever the click did not count. */
  notice: string;
  /** The card as it now stands, for a platform that lets the acknowledgement redraw it. */
  card: Card | null;
  /** The click asks for this form. Where there are no forms, `notice` says what to type. */
  form?: Form;
}

/** What a channel hands its events to. Each call resolves after its commit: acknowledge only then. */
export interface Inbox {
  message(message: IncomingMessage): Promise<"accepted" | "duplicate" | "ignored">;
  /** A click whose look-ups take longer than `withinMs` is kept, and decided afterwards. */
  decide(click: Click, withinMs?: number): Promise<ClickAnswer>;
  /** What the reply or card with this `Sent.quotedAs` says, or null if it is not kept. */
  recall?(channel: string, quotedAs: string): Promise<Part[] | null>;
  /** The oldest cards that wait for this person, under a plain heading that says how many there are. */
  waitingFor(user: User): Promise<{ heading: string; cards: Card[] }>;
}

/** The message being answered, and where. */
export interface Target {
  address: JsonObject;
  origin: JsonObject;
  user: User;
}

/** What is too slow to look up before acknowledging. */
export interface Reading {
  user: User;
  /** The text with names in place of ids. */
  text: string;
  /** In place of the message's own, such as with a file's content. */
  parts?: Part[];
  /** What was said before this message, oldest first. */
  earlier: Post[];
}

/** A text file. Its name is safe in a folder, and its content is not empty. */
export type TextFile = {
  name: string;
  content: string;
  /** The same content as a workbook or the like. Post this in its place, if the platform takes bytes. */
  binary?: { name: string; mediaType: string; base64: string };
};

export type Content =
  /** Standard Markdown of any length, from a model or a tool: it must never ping or unfurl. */
  | { kind: "reply"; markdown: string }
  | { kind: "card"; card: Card }
  /** Redraws a card in place. `ref` is what sending that card returned. */
  | { kind: "redraw"; card: Card; ref: JsonObject }
  /** Never finishes a preview. If it cannot arrive, the conversation is told. */
  | { kind: "file"; file: TextFile };

export interface Delivery extends Target {
  /** The same on every attempt, and unique for ever. */
  id: string;
  content: Content;
  /**
   * Changes once the usual way has been refused. `plain` goes on from `progress` in bare text.
   * `private` sends the whole to `user` alone.
   */
  way?: Way;
  /** An earlier attempt began, and any part of it may have reached the platform. */
  retry: boolean;
  /** The last saved state of a preview that this delivery must finish, leaving `content` in its place. */
  preview: JsonObject | null;
  /** What an earlier attempt last passed to `saveProgress`. */
  progress: JsonObject | null;
  saveProgress(progress: JsonObject): Promise<void>;
}

/** Where a delivery goes, and what became of its earlier attempts. */
export type Envelope = Omit<Delivery, "content" | "preview">;

export interface Sent {
  /** Finds the message again. */
  ref: JsonObject;
  /** Where a quote comes without its words: the key by which it will name this message. See `Inbox.recall`. */
  quotedAs?: string;
  /** Set when the conversation now goes on elsewhere, such as under a command's first answer. */
  movedTo?: Place;
}

export interface PreviewTarget extends Target {
  /** What an interrupted preview of the same reply last saved. */
  state: JsonObject | null;
  /** Commits what is needed to finish this preview after a crash. */
  save(state: JsonObject): Promise<void>;
  /** False while earlier messages wait in the outbox. Ask before showing anything for the first time. */
  mayBegin(): Promise<boolean>;
}

/** `progress` is a running tool's own short line. It is masked, but as untrusted as a model's words. */
export type Activity = { id: string; title: string; state: "running" | "done" | "failed"; progress?: string };

/**
 * A disposable view of a reply in the making. It paces itself, never throws, and shows nothing
 * if it is closed soon: an answer that is ready at once is posted in a single call.
 */
export interface Preview {
  /** The whole text so far. It usually grows, but starts afresh with each turn and each retry. */
  text(markdown: string): void;
  /** A tool began, reported progress or ended. */
  activity(activity: Activity): void;
  /** Resolves when no update is in flight and the state is saved. A delivery finishes what shows. */
  close(): Promise<void>;
}

/** A platform connection. It parses and renders, and decides nothing. */
export interface Channel {
  readonly name: string;
  /** Works whether or not the channel is started. */
  readonly directory?: Directory;
  /** Where chats have no threads: the silence after which the next message starts afresh. */
  readonly forgetsAfterMs?: number;
  /** The same, where only some conversations have none. */
  forgetsAfterMsAt?(address: JsonObject): number | undefined;
  /** Connects in the background and keeps trying, so that one platform's outage stops nothing else. */
  start(inbox: Inbox): void;
  /** Stops receiving. Sending still works, so that the outbox can drain. */
  stop(): Promise<void>;
  health(): Health;
  /** Never throws: what cannot be looked up is left as it came. */
  read?(message: Target & Pick<IncomingMessage, "text" | "parts">): Promise<Reading>;
  /**
   * The bytes of a file or picture, by the `handle` that this channel gave its part.
   *
   * @throws an `AppError` whose message tells the person, in the bot's language, why not and what to do. It is
   * `retryable` if another try may work. As soon as more than `maxBytes` have come, its code is `file_too_large`, which
   * Deskhand words itself. `signal` brings the deadline. `fetchFile` heeds both.
   */
  download?(handle: JsonObject, within: { maxBytes: number; signal: AbortSignal }): Promise<Uint8Array>;
  preview?(target: PreviewTarget): Preview;
  /**
   * Posts the content, once however often it is called with one `id`.
   *
   * @throws an `AppError` that names its `obstacle`. Unless that is sure to pass, there are only a few tries.
   */
  send(delivery: Delivery): Promise<Sent>;
  /**
   * Posts a picture and its caption, at most once for one `id`. Its reply has arrived, by the same `way`.
   * Without this member, answers go without their pictures.
   *
   * @throws as `send` does. Only an outage or a fault is waited for, and not for long.
   */
  sendPicture?(picture: Picture, envelope: Envelope): Promise<Sent>;
  /** Shows a reply that could not be posted to its asker alone, in a way that the platform does not keep. */
  whisper?(target: Target, markdown: string): Promise<void>;
  /**
   * Two workers may have sent one delivery, as when one was frozen. Removes what only the `late` one posted, and may
   * be repeated. Both are refs, and `late` is null if that attempt's answer was lost.
   */
  retract?(late: JsonObject | null, first: JsonObject, delivery: Delivery): Promise<void>;
}
