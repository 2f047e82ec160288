import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Extra, fieldsOf } from "./content.ts";
import type { Attempt } from "./transport.ts";
import type { Hook } from "./web-api.ts";
import { BOT, type SeenMessage, type Workspace } from "./workspace.ts";

export interface Where {
  /** Default: C1. */
  channel?: string;
  /** The root's `ts`. Default: a new thread. */
  thread?: string;
}

interface Saying extends Where {
  /** Files, forwards and tables. */
  with?: Extra[];
  /** More fields for the event, such as `files` or `bot_id`. */
  fields?: object;
  /** Which copy of a mention comes first. Default: they race. */
  first?: "app_mention" | "message";
}

type AppPosting = { app?: string; botUser?: boolean };

interface Wiring {
  workspace: Workspace;
  attempt: Attempt;
  retryDelaysMs: number[];
  responseUrl(hook: Hook): string;
}

export function envelope(event: object) {
  return {
    type: "event_callback",
    team_id: BOT.team,
    api_app_id: BOT.app,
    event_id: `Ev${randomUUID()}`,
    event_time: Math.floor(Date.now() / 1000),
    authorizations: [{ team_id: BOT.team, user_id: BOT.user, is_bot: true }],
    event,
  };
}

/** What people do in Slack. Text is as Slack sends it, so `<@U2>` is a mention and `&lt;` a bracket. */
export function people({ workspace, attempt, retryDelaysMs, responseUrl }: Wiring) {
  async function deliver(payload: object) {
    if (await attempt("events_api", payload, 0)) return true;
    for (const [index, delay] of retryDelaysMs.entries()) {
      await sleep(delay);
      if (await attempt("events_api", payload, index + 1)) return true;
    }
    return false;
  }

  async function say(user: string | undefined, text: string, saying: Saying = {}) {
    const { channel = "C1", thread, first } = saying;
    const extras = fieldsOf(saying.with);
    const fields = { ...extras, ...(extras.files && { subtype: "file_share" }), ...saying.fields };
    const stored = workspace.add({ channel, thread_ts: thread, user, text, team: BOT.team, ...fields });
    const { type } = workspace.enter(channel);
    const copies = [envelope({ ...stored, type: "message", channel_type: type })];
    if (type !== "im" && text.includes(`<@${BOT.user}>`)) {
      copies[first === "message" ? "push" : "unshift"](envelope({ ...stored, type: "app_mention" }));
    }
    const send = async () => {
      if (!first) return (await Promise.all(copies.map(deliver))).every(Boolean);
      let acked = true;
      for (const copy of copies) acked = (await deliver(copy)) && acked;
      return acked;
    };
    return { channel, ts: stored.ts, thread: thread ?? stored.ts, acked: await send(), redeliver: send };
  }

  return {
    say,
    /** Another app posts: by default through an incoming webhook, which has no user, or else as its bot user. */
    appPost(text: string, { app = "Monitor", botUser = false, ...saying }: Saying & AppPosting = {}) {
      const name = app.toUpperCase();
      const [bot_id, app_id] = [`B${name}`, `A${name}`];
      const author = botUser
        ? { bot_profile: { id: bot_id, app_id, name: app } }
        : { subtype: "bot_message", username: app };
      const fields = { bot_id, app_id, ...author, ...saying.fields };
      return say(botUser ? `U${name}` : undefined, text, { ...saying, fields });
    },
    /** Delivers any envelope, with Slack's retries. */
    deliver,
    mention: (user: string, text: string, where?: Saying) => say(user, `<@${BOT.user}> ${text}`, where),
    dm: (user: string, text: string, where?: Saying) =>
      say(user, text, { ...where, channel: workspace.dmOf(user) }),
    /** Writes in the thread of something said or seen, without mentioning the bot. */
    reply: (user: string, text: string, { channel, thread }: Where) => say(user, text, { channel, thread }),

    /** Deletes something said or seen. The event that would tell the bot is not sent. */
    deleteMessage: ({ channel, ts }: { channel: string; ts: string }) =>
      workspace.delete(workspace.find(channel, ts)!),

    /** Runs a line such as `/ticket T-7`. Slack never retries it. Sendings with one `triggerId` are one command. */
    async command(
      user: string,
      line: string,
      { channel = "C1", triggerId }: Where & { triggerId?: string } = {},
    ) {
      const [, command, text] = /^(\S+)\s*(.*)$/s.exec(line)!;
      const payload = {
        command,
        text,
        team_id: BOT.team,
        api_app_id: BOT.app,
        channel_id: channel,
        user_id: user,
        user_name: user.toLowerCase(),
        trigger_id: triggerId ?? workspace.triggerFor(user),
        response_url: responseUrl({ channel, user, usesLeft: 5, click: false }),
      };
      return { channel, acked: await attempt("slash_commands", payload, 0) };
    },

    /** Presses a button as `message` showed it, even if it has been redrawn since. Never retried. */
    async click(user: string, message: SeenMessage, label: string) {
      const button = message.buttons.find((button) => button.label === label);
      if (!button) throw new Error(`No button "${label}" on: ${message.text}`);
      const { channel, ts, thread } = message;
      const payload = {
        type: "block_actions",
        team: { id: BOT.team },
        user: { id: user, username: user.toLowerCase(), team_id: BOT.team },
        channel: { id: channel },
        container: { type: "message", channel_id: channel, message_ts: ts, is_ephemeral: false },
        message: { ts, thread_ts: thread === ts ? undefined : thread },
        trigger_id: workspace.triggerFor(user),
        response_url: responseUrl({ channel, user, usesLeft: 5, click: true }),
        actions: [
          { type: "button", action_id: button.actionId, value: button.value, action_ts: workspace.nextTs() },
        ],
      };
      return { acked: await attempt("interactive", payload, 0) };
    },
  };
}
