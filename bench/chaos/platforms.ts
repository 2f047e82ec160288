import type { SeenMessage as DingTalkMessage } from "../../test/support/dingtalk/organisation.ts";
import { startDingTalk } from "../../test/support/dingtalk-stand-in.ts";
import { type Stored, view, visibleText } from "../../test/support/slack/workspace.ts";
import { type SeenMessage, startSlack } from "../../test/support/slack-stand-in.ts";
import { ORDER } from "../rig/script.ts";

export interface Shown {
  id: string;
  text: string;
  buttons: { label: string }[];
  /** When it first appeared, by the wall clock. */
  at: number;
  /** A Slack card's text before any redraw, by which its copy is known. */
  postedAs?: string;
  /** Its root, in Slack. */
  thread?: string;
}

/** One person's side of all that is said about one order. */
export interface Chat {
  /** What the bot has said, as it stands now. */
  shown(): Shown[];
  /** Resolves when the bot next shows or redraws something here. */
  nextChange(): Promise<void>;
  /** Resolves to whether it was acknowledged. */
  click(message: Shown, label: string, by?: "stranger"): Promise<boolean>;
}

interface Opened {
  chat: Chat;
  acked: boolean;
  /** Delivers the same event again. Resolves to whether it was acknowledged. */
  redeliver(): Promise<boolean>;
}

/** The trigger that takes an order's alerts, its `to` and `as`, and what that person sees of this order there. */
type AlertRoom = Record<"trigger" | "to" | "as", string> & { chat: Chat };

export interface Platform {
  name: "Slack" | "DingTalk";
  env: Record<string, string>;
  violations: string[];
  /** Speaks as a new person, who is named after the order in the text. */
  open(person: string, text: string): Promise<Opened>;
  alertRoom(order: string): AlertRoom;
  /** Arranges a fault for the next call of some kind. `pick` is in [0, 1). */
  dropResponse(pick: number): void;
  rateLimit(pick: number): void;
  /** Cuts every socket, or asks for each to be replaced. */
  unplug(politely: boolean): void;
  sockets(): number;
}

const ALERTS = "C2";
const ON_DUTY = "U2";

const oneOf = <T>(items: readonly T[], pick: number): T => items[Math.floor(pick * items.length)]!;

/**
 * Each delivery goes to the URL that `nextReplica` gives, as behind a load balancer with no health checks, or
 * without one to the next socket.
 */
export async function openSlack(
  nextReplica: () => string | undefined,
): Promise<Platform & { withdrawn(): number }> {
  const messages = new Map<string, Set<Stored>>();
  const watchers = new Map<string, () => void>();
  const cards = new Map<string, string>();
  const shownAt = new Map<string, number>();
  /** Each thread's order, which its root names, whether a person or the bot posted that. */
  const orders = new Map<string, string>();
  function orderOf({ channel, ts, thread_ts: root = ts }: Stored): string {
    if (!orders.has(root))
      orders.set(root, ORDER.exec(visibleText(slack.workspace.find(channel, root) ?? {}))?.[0] ?? "");
    return orders.get(root)!;
  }
  const slack = await startSlack({
    transport: "both",
    onShown(message) {
      const order = orderOf(message);
      messages.set(order, (messages.get(order) ?? new Set()).add(message));
      if (!shownAt.has(message.ts)) shownAt.set(message.ts, Date.now());
      if (!cards.has(message.ts) && view(message).buttons.length > 0)
        cards.set(message.ts, view(message).text);
      watchers.get(order)?.();
      slack.calls.length = 0;
    },
  });
  slack.deliverTo(nextReplica);
  const chatIn = (order: string, user: string): Chat => ({
    shown: () =>
      [...(messages.get(order) ?? [])]
        .filter((message) => !slack.workspace.deleted.has(message.ts))
        .map((message) => ({
          ...view(message),
          id: message.ts,
          at: shownAt.get(message.ts)!,
          postedAs: cards.get(message.ts),
        })),
    nextChange: () => new Promise((changed) => watchers.set(order, changed)),
    click: async (message, label, by) =>
      (await slack.click(by ? "U1" : user, message as Shown & SeenMessage, label)).acked,
  });
  const methods = ["chat.postMessage", "chat.postMessage", "chat.update", "conversations.replies"];
  return {
    name: "Slack",
    env: slack.env,
    violations: slack.violations,
    async open(person, text) {
      const user = `U${person}`;
      slack.setUser(user, {});
      const { acked, redeliver } = await slack.mention(user, text);
      return { acked, redeliver, chat: chatIn(person, user) };
    },
    alertRoom: (order) => ({
      ...{ trigger: "alerts", to: `slack:${ALERTS}`, as: `slack:${ON_DUTY}` },
      chat: chatIn(order, ON_DUTY),
    }),
    dropResponse: (pick) => slack.loseResponse(oneOf(methods, pick)),
    rateLimit: (pick) => slack.rateLimit(oneOf(methods, pick), 1, { times: 2 }),
    unplug: (politely) => (politely ? slack.sendDisconnect("refresh_requested") : slack.dropSocket()),
    sockets: slack.openSockets,
    withdrawn: () => slack.workspace.deleted.size,
  };
}

export async function openDingTalk(): Promise<Platform> {
  const dingtalk = await startDingTalk({ ackWithinMs: 3000, spread: true });
  const { organisation } = dingtalk;
  const chats = new Map<string, { look: () => DingTalkMessage; at: number }[]>();
  // Drawing a card renders its Markdown, so a chat is drawn once for each change.
  const drawn = new Map<string, Shown[]>();
  const watchers = new Map<string, () => void>();
  organisation.onShown = (to) => {
    // A message is stored just after this call.
    queueMicrotask(sort);
    drawn.delete(to);
    watchers.get(to)?.();
    dingtalk.calls.length = 0;
  };
  let sorted = 0;
  function sort(): void {
    const at = Date.now();
    for (const look of organisation.shown.slice(sorted)) chats.get(look().to)?.push({ look, at });
    sorted = organisation.shown.length;
  }
  function draw(user: string): Shown[] {
    sort();
    return chats.get(user)!.map(({ look, at }, index) => ({ ...look(), at, id: String(index) }));
  }
  function chatWith(user: string): Chat {
    organisation.users[user] = { name: user, roles: [] };
    if (!chats.has(user)) chats.set(user, []);
    return {
      shown: () => drawn.get(user) ?? drawn.set(user, draw(user)).get(user)!,
      nextChange: () => new Promise((changed) => watchers.set(user, changed)),
      click: async (message, label, by) =>
        (await dingtalk.click(by ? "u100" : user, message as Shown & DingTalkMessage, label)).acked,
    };
  }
  const endpoints = ["webhook", "webhook", "createCard", "updateCard"] as const;
  return {
    name: "DingTalk",
    env: dingtalk.env,
    violations: dingtalk.violations,
    async open(person, text) {
      const user = `u${person}`;
      const chat = chatWith(user);
      const { acked, redeliver } = await dingtalk.dm(user, text);
      return { acked, redeliver, chat };
    },
    // A chat has no threads, so each alert has a person and a trigger to itself.
    alertRoom: (order) => ({
      ...{ trigger: order, to: `dingtalk:u${order}`, as: `dingtalk:u${order}` },
      chat: chatWith(`u${order}`),
    }),
    dropResponse: (pick) => dingtalk.loseResponse(oneOf(endpoints, pick)),
    rateLimit: (pick) => dingtalk.throttle(oneOf(endpoints, pick), { times: 2 }),
    unplug: (politely) => (politely ? dingtalk.sendDisconnect() : dingtalk.dropSocket()),
    sockets: dingtalk.openSockets,
  };
}
