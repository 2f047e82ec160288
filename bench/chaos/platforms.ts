import type { SeenMessage as DingTalkMessage } from "../../test/support/dingtalk/organisation.ts";
import { startDingTalk } from "../../test/support/dingtalk-stand-in.ts";
import { type Stored, view } from "../../test/support/slack/workspace.ts";
import { type SeenMessage, startSlack } from "../../test/support/slack-stand-in.ts";

export interface Shown {
  text: string;
  buttons: { label: string }[];
}

/** One person's side of one conversation. */
export interface Chat {
  acked: boolean;
  /** Delivers the same event again. Resolves to whether it was acknowledged. */
  redeliver(): Promise<boolean>;
  /** What the bot has said, as it stands now. */
  shown(): Shown[];
  click(message: Shown, label: string, by?: "stranger"): Promise<unknown>;
}

export interface Platform {
  name: "Slack" | "DingTalk";
  env: Record<string, string>;
  violations: string[];
  /** Speaks as a new person. */
  open(person: string, text: string): Promise<Chat>;
  /** Arranges a fault for the next call of some kind. `pick` is in [0, 1). */
  dropResponse(pick: number): void;
  rateLimit(pick: number): void;
}

const oneOf = <T>(items: readonly T[], pick: number): T => items[Math.floor(pick * items.length)]!;

/** Each delivery goes to the URL that `nextReplica` gives, as behind a load balancer with no health checks. */
export async function openSlack(nextReplica: () => string): Promise<Platform & { withdrawn(): number }> {
  const threads = new Map<string, Set<Stored>>();
  const slack = await startSlack({
    transport: "http",
    onShown(message) {
      const thread = message.thread_ts ?? "";
      threads.set(thread, (threads.get(thread) ?? new Set()).add(message));
    },
  });
  slack.deliverTo(nextReplica);
  const methods = ["chat.postMessage", "chat.postMessage", "chat.update", "conversations.replies"];
  return {
    name: "Slack",
    env: slack.env,
    violations: slack.violations,
    async open(person, text) {
      const user = `U${person}`;
      slack.setUser(user, {});
      const { acked, redeliver, thread } = await slack.mention(user, text);
      return {
        acked,
        redeliver,
        shown: () =>
          [...(threads.get(thread) ?? [])]
            .filter((message) => slack.workspace.stored.includes(message))
            .map(view),
        click: (message, label, by) => slack.click(by ? "U1" : user, message as SeenMessage, label),
      };
    },
    dropResponse: (pick) => slack.loseResponse(oneOf(methods, pick)),
    rateLimit: (pick) => slack.rateLimit(oneOf(methods, pick), 1, { times: 2 }),
    withdrawn: () => slack.callsTo("chat.delete").length,
  };
}

export async function openDingTalk(): Promise<Platform> {
  const dingtalk = await startDingTalk({ ackWithinMs: 3000, spread: true });
  const { organisation } = dingtalk;
  const chats = new Map<string, (() => DingTalkMessage)[]>();
  let sorted = 0;
  const endpoints = ["webhook", "webhook", "createCard", "updateCard"] as const;
  return {
    name: "DingTalk",
    env: dingtalk.env,
    violations: dingtalk.violations,
    async open(person, text) {
      const user = `u${person}`;
      organisation.users[user] = { name: user, roles: [] };
      chats.set(user, []);
      const { acked, redeliver } = await dingtalk.dm(user, text);
      return {
        acked,
        redeliver,
        shown() {
          for (const look of organisation.shown.slice(sorted)) chats.get(look().to)?.push(look);
          sorted = organisation.shown.length;
          return chats.get(user)!.map((look) => look());
        },
        click: (message, label, by) => dingtalk.click(by ? "u100" : user, message as DingTalkMessage, label),
      };
    },
    dropResponse: (pick) => dingtalk.loseResponse(oneOf(endpoints, pick)),
    rateLimit: (pick) => dingtalk.throttle(oneOf(endpoints, pick), { times: 2 }),
  };
}
