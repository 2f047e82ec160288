import type { Router } from "express";
import type { Channel, Inbox, Sent } from "../../channel-api/channel.ts";
import { keepConnected } from "../../channel-api/keep-connected.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import type { Language } from "../../text/language.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Events } from "../events.ts";
import { clientOptions, createApi } from "./api.ts";
import { httpRouter, openSocket } from "./bolt.ts";
import type { Bot } from "./composer.ts";
import { type Connection, connect } from "./connection.ts";
import { createDirectory } from "./directory.ts";
import { download } from "./download.ts";
import { explain, isBadToken } from "./errors.ts";
import type { OnEvent } from "./event.ts";
import { readChannelTool } from "./history/tool.ts";
import { CHANNEL_NAME, whereAsked } from "./place.ts";
import { SlackPreview } from "./preview.ts";
import { createProfiles } from "./profiles.ts";
import { read } from "./read.ts";
import { receive } from "./receive.ts";
import { retract, send, sendPicture } from "./send.ts";
import { whisper } from "./whisper.ts";
import { WORDING } from "./wording.ts";

export type SlackConfig = { botToken: string; appToken?: string; signingSecret?: string; apiUrl?: string };

const TIMINGS = {
  /** An answer that is ready sooner is posted whole. */
  previewDelayMs: 1500,
  previewIntervalMs: 1000,
  /** The first pause after a failure to connect. It doubles, up to thirty times this. */
  reconnectMs: 1000,
  /** How often the Web API is asked whether it is there, and how long it has to answer. */
  probeEveryMs: 5000,
  probeTimeoutMs: 5000,
  pingTimeoutMs: 10_000,
  requestTimeoutMs: 15_000,
};

const DM_FORGETS_AFTER_MS = 2 * 3_600_000;

export interface SlackOptions {
  language: Language;
  log: Log;
  /** Is told of other apps' posts. */
  events?: Events;
  timings?: Partial<typeof TIMINGS>;
}

/** Socket Mode with an app token; otherwise HTTP, for which `router` must be mounted before any body parser. */
export function createSlackChannel(
  { botToken, appToken, signingSecret, apiUrl }: SlackConfig,
  { language, log, events, timings: overrides }: SlackOptions,
): Channel & { router: Router | null; tools: Tool[] } {
  if (!appToken && !signingSecret) {
    const remedy = "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.";
    throw new AppError("slack_config", `Slack has no way to reach the bot. ${remedy}`);
  }
  const timings = { ...TIMINGS, ...overrides };
  const options = clientOptions(apiUrl, timings.requestTimeoutMs, log);
  const api = createApi(botToken, options);
  const profiles = createProfiles(api, log);
  const words = WORDING[language];
  const receiving = new Set<Promise<void>>();
  let started: { inbox: Inbox; connection: Connection } | undefined;
  const bot = (): Bot => started?.connection.bot() ?? { id: undefined, handle: undefined };

  const onEvent: OnEvent = async (event) => {
    if (!started) throw new Error("The bot is starting or stopping.");
    const work = receive(event, {
      inbox: started.inbox,
      events,
      bot: bot(),
      api,
      profiles,
      language,
      log,
    });
    receiving.add(work);
    await work.finally(() => receiving.delete(work));
  };
  const socketOptions = appToken && { ...timings, appToken, clientOptions: options, log };
  const openSockets = () =>
    socketOptions ? keepConnected("Slack", () => openSocket(onEvent, socketOptions), socketOptions) : null;

  async function reported(sending: Promise<Sent>): Promise<Sent> {
    try {
      const sent = await sending;
      started?.connection.report(undefined);
      return sent;
    } catch (error) {
      if (isBadToken(error)) started?.connection.report(explain(error).message);
      throw explain(error);
    }
  }

  return {
    name: CHANNEL_NAME,
    directory: createDirectory(api, profiles, bot),
    tools: [readChannelTool({ api, profiles, log })],
    forgetsAfterMsAt: (address) => (address.chat ? DM_FORGETS_AFTER_MS : undefined),
    router: !appToken && signingSecret ? httpRouter(signingSecret, onEvent, log) : null,

    start(inbox) {
      const { test: probe } = createApi(botToken, { ...options, timeout: timings.probeTimeoutMs }).client
        .auth;
      started ??= { inbox, connection: connect({ ...timings, probe, openSockets, log }) };
    },

    async stop() {
      const connection = started?.connection;
      started = undefined;
      // What is being committed still needs its socket, for the acknowledgement.
      await connection?.end(Promise.allSettled(receiving));
    },

    health() {
      if (!started) return { ready: false, detail: "The Slack channel is not running." };
      return started.connection.health();
    },

    read: (message) => read(whereAsked(message), { api, profiles, words, log }),

    download: (handle, within) => download(handle, within, { api, botToken, apiUrl, words, log }),

    preview: (target) =>
      new SlackPreview(whereAsked(target), {
        api,
        language,
        log,
        delayMs: timings.previewDelayMs,
        intervalMs: timings.previewIntervalMs,
      }),

    retract: (late, first, delivery) => retract(api, late, first, whereAsked(delivery)),

    whisper: (target, markdown) => whisper(api, whereAsked(target), markdown),

    send: (delivery) => reported(send(api, whereAsked(delivery))),

    sendPicture: (picture, envelope) => reported(sendPicture(api, picture, whereAsked(envelope))),
  };
}
