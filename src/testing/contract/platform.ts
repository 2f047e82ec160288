import type { Channel, TextFile, Upload } from "../../channel-api/channel.ts";

export type Person = "mei" | "omar";

/** Two group chats that the bot and both people are in. */
export type Room = "ops" | "sales";

/** What a platform may lack. The tests of each need the members that are listed with it. */
export const FEATURES = {
  previews: [],
  splitting: ["throttle"],
  permissions: ["forbidFiles"],
  outages: ["goDown", "recover"],
  sockets: ["dropSocket", "silenceSocket", "goDown", "recover"],
} as const satisfies Record<string, (keyof Platform)[]>;

export type Feature = keyof typeof FEATURES;

/** What a channel may add. These tests run only when they are asked for, and need the members listed with them. */
export const EXTRAS = {
  attachments: ["attach"],
  workbooks: [],
  choices: [],
  forms: ["submitForm"],
  links: [],
  readers: [],
} as const satisfies Record<string, (keyof Platform)[]>;

export type Extra = keyof typeof EXTRAS;

export interface Said {
  acked: boolean;
  /** Sends the same event again, and resolves to whether it was acknowledged. */
  redeliver(): Promise<boolean>;
}

/** One of the bot's messages, as people see it. */
export interface Shown {
  /** The room, or the one person who can see it. */
  to: Room | Person;
  text: string;
  buttons: readonly { label: string }[];
  /** `bytes` are only for the test of `workbooks`. */
  file?: TextFile & { bytes?: Uint8Array };
  /** The addresses that it leads to, where `text` does not spell them out. */
  links?: readonly string[];
  /** Only for a channel that has `sendPicture`. */
  picture?: { bytes: Uint8Array };
  /** It still streams or spins. */
  unfinished?: boolean;
}

/** What a test of `previews` or `sockets` asks the channel to be made with. */
export interface Timings {
  previewDelayMs?: number;
  pingIntervalMs?: number;
  pingTimeoutMs?: number;
}

/** A channel, and a stand-in for its platform in words that every platform shares. Each test has its own. */
export interface Platform<Message extends Shown = Shown> {
  /** Not yet started. The suite starts and stops it. */
  channel: Channel;
  /** Another channel with the same keys and no memory, as after a crash. It only sends. */
  create(): Channel;
  /** As `User.id` gives them. */
  ids: Record<Person, string>;
  /** Addresses the bot in a room or, with none, in a direct chat. Resolves once the platform has its answer. */
  say(who: Person, text: string, room?: Room): Promise<Said>;
  click(who: Person, message: NoInfer<Message>, label: string): Promise<{ acked: boolean }>;
  /** Oldest first. */
  shown(): Message[];
  /** The next such message is stored, and the platform's answer does not reach the channel. */
  loseAnswer(to: "card" | "file"): void;
  /** Ends the stand-in, after the channel has stopped. */
  stop?(): unknown;

  /** Markup that would ping, unfurl or act here, if it were sent as it is. */
  loudMarkup?: string;
  /** Invalid calls, pings, unfurls and links that act. Every test fails on any. */
  violations?(): string[];
  /** How many calls have posted or changed a message, where they must be few. */
  writes?(): number;

  /** Sends a file with no text, in a direct chat. */
  attach?(who: Person, file: Required<Upload>): Promise<{ acked: boolean }>;
  /** Picks options in the form that is open, and submits it. Fields and options go by their labels. */
  submitForm?(who: Person, picks: Record<string, string[]>): Promise<unknown>;

  /** Refuses one post for now, after letting this many through. */
  throttle?(after: number): void;
  /** Takes away the permission that files need, and returns its name. */
  forbidFiles?(): string;
  /** Fails every call, and returns the setting that the channel's health must then name. Sockets stay. */
  goDown?(): string;
  recover?(): void;
  dropSocket?(): void;
  /** The socket stays open, and answers nothing. */
  silenceSocket?(): void;
}

export type StartPlatform<Message extends Shown = Shown> = (timings: Timings) => Promise<Platform<Message>>;
