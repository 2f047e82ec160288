import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { composer } from "./slack/composer.ts";
import { content } from "./slack/content.ts";
import { envelope, people } from "./slack/people.ts";
import { type Attempt, postSigned, SIGNING_SECRET, serveSockets } from "./slack/transport.ts";
import { views } from "./slack/views.ts";
import { APP_TOKEN, BOT_TOKEN, type Fault, type WebApiState, webApi } from "./slack/web-api.ts";
import { BOT, type Person, type Stored, view, Workspace } from "./slack/workspace.ts";

export type { SeenMessage } from "./slack/workspace.ts";

export type Transport = "socket" | "http";

export interface SlackOptions {
  /** With `both`, for replicas that differ, a delivery that `deliverTo` gives no URL goes to the sockets in turn. */
  transport: Transport | "both";
  /** The waits before an event's three retries. Slack's own are 0, 1 and 5 minutes. */
  retryDelaysMs?: number[];
  /** The bot token's scopes. Default: all. */
  scopes?: string[];
  /** Called when the bot has posted or changed a message. */
  onShown?(message: Stored): void;
}

type Repeat = { times?: number; after?: number };

function faultsOf(state: WebApiState) {
  const add = (method: string, effect: Fault["effect"], { times = 1, after = 0 }: Repeat = {}) => {
    state.faults.push({ method, effect, times, after });
  };
  return {
    /** The call takes effect, and then its connection is cut. */
    loseResponse: (method: string, repeat?: Repeat) => add(method, { lose: true }, repeat),
    rateLimit: (method: string, seconds: number, repeat?: Repeat) =>
      add(method, { retryAfter: seconds }, repeat),
    /** Answers `ok: false` with this error. `*` stands for every method. */
    fail: (method: string, error: string, repeat?: Repeat) => add(method, { error }, repeat),
    goDown: () => add("*", { status: 503 }, { times: Infinity }),
    refuseStreaming: () =>
      add("chat.startStream", { error: "channel_type_not_supported" }, { times: Infinity }),
    /** Installs the app anew, with only these scopes. */
    grant: (scopes: string[]) => void Object.assign(state, { scopes }),
    /** Clears every fault above. */
    recover: () => void state.faults.splice(0),
    expireStreams() {
      for (const message of state.workspace.stored) message.streaming = false;
    },
    expireResponseUrls() {
      for (const hook of state.hooks) hook.expired = true;
    },
  };
}

/**
 * A strict Slack on loopback, with the members U1 to U6, the guest UGUEST, the outsider UOUT, the
 * channels C1 and C2, and COUT and GOUT, which the bot is not in.
 * A test should end by finding `violations`, `pings` and `unfurls` empty.
 */
export async function startSlack({
  transport,
  retryDelaysMs = [0, 500, 2000],
  scopes,
  onShown,
}: SlackOptions) {
  const workspace = new Workspace();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  workspace.url = `http://${host}`;
  const sockets = serveSockets(server, workspace.violations, transport === "both");
  let botUrl: (() => string | undefined) | undefined;

  const attempt: Attempt = async (...delivery) => {
    const url = transport === "socket" ? undefined : botUrl?.();
    if (url) return postSigned(new URL("/slack/events", url).href, ...delivery);
    return transport !== "http" && sockets.attempt(...delivery);
  };

  /** Slack tells a bot about its own posts and edits too. */
  function echo(method: string, result: any) {
    const message = workspace.find(result.channel, result.ts);
    if (message) onShown?.(message);
    if (!message || !["chat.postMessage", "chat.update"].includes(method)) return;
    const { channel } = message;
    const edit = { subtype: "message_changed", hidden: true, channel, ts: workspace.nextTs(), message };
    const event = { type: "message", channel_type: workspace.channels[channel]!.type };
    void attempt("events_api", envelope({ ...event, ...(method === "chat.update" ? edit : message) }), 0);
  }

  const socketUrl = () => `ws://${host}/link`;
  const state: WebApiState = { workspace, calls: [], faults: [], hooks: [], scopes, socketUrl, onCall: echo };
  server.on("request", webApi(state));

  const env: Record<string, string> = {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    SLACK_API_URL: `http://${host}/api/`,
    ...(transport !== "http" && { SLACK_APP_TOKEN: APP_TOKEN }),
    ...(transport !== "socket" && { SLACK_SIGNING_SECRET: SIGNING_SECRET }),
  };

  const acts = people({
    workspace,
    attempt,
    retryDelaysMs,
    responseUrl: (hook) => `http://${host}/hooks/${state.hooks.push(hook) - 1}`,
  });

  return {
    env,
    workspace,
    /** Takes the bot's base URL or its full request URL, or what picks one each time. Socket Mode ignores it. */
    deliverTo(url: string | (() => string | undefined)) {
      botUrl = typeof url === "string" ? () => url : url;
    },
    ...acts,
    ...composer(acts),
    ...content(workspace),
    ...views(workspace, attempt),
    /** Creates a user group, such as S1, or replaces its members. */
    setGroup(id: string, members: string[]) {
      workspace.groups[id] = members;
    },
    /** Changes what `users.info` says of someone, as in `{ deleted: true }`. */
    setUser(id: string, fields: Partial<Person>) {
      workspace.users[id] = { name: id, ...workspace.users[id], ...fields };
    },
    /** The bot's messages, oldest first: all of them, a channel's, or a thread's with its root. */
    messages: (channel?: string, thread?: string) =>
      workspace.stored
        .filter((message) => message.bot_id === BOT.id)
        .map(view)
        .filter((seen) => (!channel || seen.channel === channel) && (!thread || seen.thread === thread)),
    dmOf: (user: string) => workspace.dmOf(user),
    ephemerals: workspace.ephemerals,
    pings: workspace.pings,
    unfurls: workspace.unfurls,
    violations: workspace.violations,
    calls: state.calls,
    callsTo: (method: string) => state.calls.filter((call) => call.method === method),
    ...faultsOf(state),
    openSockets: sockets.count,
    dropSocket: sockets.drop,
    /** The open sockets stay open, but carry nothing and answer no ping. */
    silenceSocket: sockets.silence,
    sendDisconnect: sockets.disconnect,
    async stop() {
      botUrl = undefined;
      sockets.drop();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

export type Slack = Awaited<ReturnType<typeof startSlack>>;
