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
  type: "channel" | "group" | "im";
  member: boolean;
  archived?: boolean;
}

/** Sample people, and the conversations and messages that Slack would hold. */
export class Workspace {
  readonly users: Record<string, { name: string; email?: string }> = {
    U1: { name: "Mei Chen", email: "mei@example.test" },
    U2: { name: "Omar Haddad", email: "omar@example.test" },
    U3: { name: "Lena Vogel" },
    [BOT.user]: { name: "Deskhand" },
  };
  /** The bot is in C1 and C2, and outside the public COUT and the private GOUT. */
  readonly channels: Record<string, Conversation> = {
    C1: { type: "channel", member: true },
    C2: { type: "channel", member: true },
    COUT: { type: "channel", member: false },
    GOUT: { type: "group", member: false },
  };
  readonly stored: Stored[] = [];
  readonly ephemerals: { channel: string; user: string; text: string; via: string }[] = [];
  readonly pings: string[] = [];
  readonly unfurls: string[] = [];
  readonly violations: string[] = [];
  private sequence = 0;

  nextTs() {
    return `${Math.floor(Date.now() / 1000)}.${String(++this.sequence).padStart(6, "0")}`;
  }

  dmOf(user: string) {
    this.channels[`D${user}`] ??= { type: "im", member: true };
    return `D${user}`;
  }

  add(message: { channel: string; text: string; [field: string]: any }) {
    const stored: Stored = { ...message, ts: this.nextTs() };
    this.stored.push(stored);
    return stored;
  }

  find(channel: string, ts: string) {
    return this.stored.find((message) => message.channel === channel && message.ts === ts);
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
  return [block.text, ...(block.fields ?? [])].filter(Boolean);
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

export function view(message: Stored) {
  const buttons = (message.blocks ?? []).flatMap((block) =>
    block.type === "actions"
      ? block.elements.map((button: any) => ({
          label: button.text.text,
          actionId: button.action_id,
          value: button.value,
        }))
      : [],
  );
  return {
    channel: message.channel,
    ts: message.ts,
    /** The root of its thread: its own `ts` if it is the root. */
    thread: message.thread_ts ?? message.ts,
    text: visibleText(message),
    buttons: buttons as { label: string; actionId: string; value: string }[],
    tasks: Object.values(message.tasks ?? {}) as { title: string; status: string }[],
    streaming: message.streaming === true,
    blocks: message.blocks ?? [],
  };
}

export type SeenMessage = ReturnType<typeof view>;
