import { randomUUID } from "node:crypto";

export const BOT = { user: "UBOT", id: "BBOT", team: "T1", app: "A1" };

/** What Slack answers with `ok: false`. */
export class Refusal extends Error {}

/** A refusal that a correct client never earns. */
export class Violation extends Refusal {
  readonly detail: string;

  constructor(code: string, detail = "") {
    super(code);
    this.detail = detail;
  }
}

export interface Stored {
  channel: string;
  ts: string;
  thread_ts?: string;
  user?: string;
  bot_id?: string;
  text: string;
  blocks?: any[];
  metadata?: any;
  [field: string]: any;
}

interface Conversation {
  type: "channel" | "group" | "im" | "mpim";
  /** Whether the bot is in it. */
  member: boolean;
  archived?: boolean;
  name?: string;
  /** The people in it. Default: everyone. */
  people?: string[];
  /** Another organisation is in it, by Slack Connect. */
  shared?: boolean;
}

/** A name and an address, and any more fields of `users.info`, such as `deleted` or `team_id`. */
export type Person = { name: string; email?: string; [field: string]: unknown };

/** Sample people, and the conversations and messages that Slack would hold. */
export class Workspace {
  readonly users: Record<string, Person> = {
    U1: { name: "Mei Chen", email: "mei@example.test" },
    U2: { name: "Omar Haddad", email: "omar@example.test" },
    U3: { name: "Lena Vogel" },
    U4: { name: "Priya Nair", email: "priya@example.test" },
    U5: { name: "Tomas Silva", email: "tomas@example.test" },
    U6: { name: "Aiko Mori", email: "aiko@example.test" },
    UGUEST: { name: "Gus Guest", is_restricted: true },
    UOUT: { name: "Olga Outsider", team_id: "T2" },
    [BOT.user]: { name: "Deskhand" },
  };
  /** Set it to put the workspace in an Enterprise Grid organisation. */
  enterprise: string | undefined;
  readonly groups: Record<string, string[]> = {};
  readonly triggers = new Map<string, { user: string; at: number; used: boolean }>();
  /** Each person's open modal and published Home, as the bot sent them. */
  readonly modals = new Map<string, any>();
  readonly homes = new Map<string, any>();
  /** The bot is in C1 and C2, and outside the public COUT and the private GOUT. */
  readonly channels: Record<string, Conversation> = {
    C1: { type: "channel", member: true, name: "ops" },
    C2: { type: "channel", member: true, name: "sales" },
    COUT: { type: "channel", member: false, name: "random" },
    GOUT: { type: "group", member: false, name: "board" },
  };
  readonly stored: Stored[] = [];
  /** The `ts` of each message that was deleted and left no trace. */
  readonly deleted = new Set<string>();
  /** Posts that were meant for a deleted thread, and so went to the top of the channel. */
  readonly strays: Stored[] = [];
  /** Those that have not been shared yet, by file id. */
  readonly uploads = new Map<string, { name: string; length: number; alt?: string; content?: Buffer }>();
  /** What people have attached, by file id. */
  readonly files = new Map<string, { info: any; body: Buffer }>();
  /** Where the stand-in listens. */
  url = "";
  readonly ephemerals: { channel: string; user: string; text: string; via: string }[] = [];
  readonly pings: string[] = [];
  readonly unfurls: string[] = [];
  readonly violations: string[] = [];
  private sequence = 0;

  nextTs() {
    return `${Math.floor(Date.now() / 1000)}.${String(++this.sequence).padStart(6, "0")}`;
  }

  triggerFor(user: string) {
    const id = randomUUID();
    this.triggers.set(id, { user, at: Date.now(), used: false });
    return id;
  }

  dmOf(user: string) {
    this.channels[`D${user}`] ??= { type: "im", member: true, people: [user] };
    return `D${user}`;
  }

  permalink(channel: string, ts: string) {
    return `https://sample.slack.com/archives/${channel}/p${ts.replace(".", "")}`;
  }

  /** Give a `ts` for a message of the past, oldest first. */
  add(message: { channel: string; text: string; [field: string]: any }) {
    const stored: Stored = { ...message, ts: message.ts ?? this.nextTs() };
    this.stored.push(stored);
    return stored;
  }

  /** From the newest back, so that a long benchmark keeps its speed. */
  find(channel: string, ts: string | undefined) {
    if (!ts) return undefined;
    return this.stored.findLast((message) => message.ts === ts && message.channel === channel);
  }

  repliesTo(root: Stored) {
    return this.stored.slice(this.stored.lastIndexOf(root)).filter(({ thread_ts }) => thread_ts === root.ts);
  }

  /** A root with replies leaves a tombstone, which holds the thread open until its last reply is deleted. */
  delete(message: Stored) {
    const hasReplies = (root: Stored) => this.repliesTo(root).length > 0;
    if (hasReplies(message)) {
      const nobody = { user: "USLACKBOT", bot_id: undefined, blocks: undefined, metadata: undefined };
      Object.assign(message, { ...nobody, subtype: "tombstone", text: "This message was deleted." });
      return;
    }
    this.stored.splice(this.stored.indexOf(message), 1);
    this.deleted.add(message.ts);
    const root = this.find(message.channel, message.thread_ts);
    if (root?.subtype === "tombstone" && !hasReplies(root)) this.delete(root);
  }

  /** The conversation, if the bot may use it. */
  enter(channel: string) {
    const conversation = this.channels[channel];
    if (conversation?.member) return conversation;
    throw new Refusal(conversation?.type === "channel" ? "not_in_channel" : "channel_not_found");
  }
}

export function unescaped(text: string) {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

export function textObjects(block: any): any[] {
  if (block.type === "markdown") return [block];
  if (block.type === "context") return block.elements ?? [];
  return [block.text, block.label, ...(block.fields ?? [])].filter(Boolean);
}

/** What a reader sees: the blocks if there are any, with no zero-width spaces. */
export function visibleText(message: { text?: string; blocks?: any[] }) {
  const text = message.blocks?.length
    ? message.blocks
        .flatMap(textObjects)
        .map((object) => (object.type === "mrkdwn" ? unescaped(object.text) : object.text))
        .join("\n")
    : unescaped(message.text ?? "");
  return text.replaceAll("\u200b", "");
}

export type SeenButton = { label: string; actionId: string; value: string };

export function buttonsOf(blocks: any[] = []): SeenButton[] {
  return blocks.flatMap((block) =>
    block.type === "actions"
      ? block.elements.map((button: any) => ({
          label: button.text.text,
          actionId: button.action_id,
          value: button.value,
        }))
      : [],
  );
}

export function view(message: Stored) {
  return {
    channel: message.channel,
    ts: message.ts,
    /** The root of its thread: its own `ts` if it is the root. */
    thread: message.thread_ts ?? message.ts,
    text: visibleText(message),
    buttons: buttonsOf(message.blocks),
    link: message.blocks?.find((block) => block.accessory?.url)?.accessory.url as string | undefined,
    tasks: Object.values(message.tasks ?? {}) as { title: string; status: string }[],
    streaming: message.streaming === true,
    blocks: message.blocks ?? [],
    file: message.files?.[0] as { name: string; content: string; bytes: Buffer } | undefined,
    picture: (message.files?.[0] as any)?.picture as
      | { bytes: Buffer; caption: string; alt: string }
      | undefined,
  };
}

export type SeenMessage = ReturnType<typeof view>;
