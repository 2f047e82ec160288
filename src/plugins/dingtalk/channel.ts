import type { Channel } from "../../channel-api/channel.ts";
import type { Connection } from "../../channel-api/keep-connected.ts";
import type { Log } from "../../runtime/log.ts";
import type { Tally } from "../../runtime/tally.ts";
import type { Language } from "../../text/language.ts";
import { DingTalkApi } from "./api.ts";
import type { DingTalkConfig } from "./config.ts";
import { type Context, TIMINGS } from "./context.ts";
import { createDirectory } from "./directory.ts";
import { download } from "./download.ts";
import { Organisation } from "./organisation.ts";
import { sendPicture } from "./picture.ts";
import { CHANNEL_NAME, type Origin } from "./place.ts";
import { DingTalkPreview, type StreamGate } from "./preview.ts";
import { createProblems } from "./problems.ts";
import { Quota } from "./quota.ts";
import { Receiver } from "./receive.ts";
import { send } from "./send.ts";
import { connectStream } from "./socket.ts";
import { WORDS } from "./wording.ts";

export interface DingTalkOptions {
  language: Language;
  /** Decides when a month's count of calls starts afresh. */
  timezone: string;
  log: Log;
  tally: Tally;
  timings?: Partial<typeof TIMINGS>;
}

/** An internal app's robot, in Stream mode. */
export function createDingTalkChannel(config: DingTalkConfig, options: DingTalkOptions): Channel {
  const { log } = options;
  const timings = { ...TIMINGS, ...options.timings };
  const quota = new Quota(config.monthlyCalls, options);
  const problems = createProblems(log);
  const api = new DingTalkApi(config, { quota, problems, timeoutMs: timings.requestTimeoutMs });
  const organisation = new Organisation(api.robotCode, options);
  const context: Context = {
    config,
    api,
    organisation,
    problems,
    words: WORDS[options.language],
    timings,
    log,
  };
  let started: { receiver: Receiver; connection: Connection } | undefined;
  let restsUntil = 0;

  const streams = config.cards && config.replies === "stream";
  const gate: StreamGate = {
    isOpen: () => streams && Date.now() >= restsUntil && quota.allowsStreaming(),
    rest() {
      restsUntil = Date.now() + timings.previewRestMs;
    },
  };

  return {
    name: CHANNEL_NAME,
    directory: createDirectory(context),
    forgetsAfterMs: config.forgetAfter,

    start(inbox) {
      if (started) return;
      const receiver = new Receiver(inbox, context);
      const connection = connectStream(api, (callback) => receiver.take(callback), { ...timings, log });
      started = { receiver, connection };
      void quota.sync();
    },

    async stop() {
      if (!started) return;
      const { receiver, connection } = started;
      started = undefined;
      // What is being committed still needs its socket, for the acknowledgement.
      await connection.end(receiver.drain());
      await receiver.drain();
    },

    health() {
      const offline = started ? started.connection.problem() : "The DingTalk channel is not running.";
      const standing = problems.all();
      const details = new Set([offline, ...standing.map(({ message }) => message), quota.warning()]);
      const detail = [...details].filter(Boolean).join(" ");
      return {
        ready: !offline && !standing.some(({ grave }) => grave),
        ...(detail && { detail }),
        figures: { callsThisMonth: quota.used(), monthlyCalls: quota.limit },
      };
    },

    async read({ user, text, origin }) {
      const { quote } = origin as Origin;
      return { user, text, earlier: quote ? [quote] : [] };
    },

    download: (handle, within) => download(context, handle, within),

    preview: (target) => new DingTalkPreview(target, context, gate),

    send: (delivery) => send(context, delivery),

    sendPicture: (picture, envelope) => sendPicture(context, picture, envelope),
  };
}
