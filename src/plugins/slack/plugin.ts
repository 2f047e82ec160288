import { z } from "zod";
import { off } from "../../runtime/findings.ts";
import { webAddress } from "../../runtime/web-address.ts";
import { definePlugin, type Route } from "../plugin.ts";
import { EVENTS_PATH } from "./event.ts";
import { CHANNEL_NAME } from "./place.ts";

const variables = z
  .object({
    SLACK_BOT_TOKEN: z
      .string()
      .regex(/^(?!xapp-)/, "this is the app token; use the one that starts with xoxb-")
      .optional(),
    SLACK_APP_TOKEN: z
      .string()
      .regex(/^(?!xox)/, "this is the bot token; use the one that starts with xapp-")
      .optional(),
    SLACK_SIGNING_SECRET: z.string().optional(),
    SLACK_API_URL: webAddress.optional(),
  })
  .transform((set) => ({
    botToken: set.SLACK_BOT_TOKEN,
    appToken: set.SLACK_APP_TOKEN,
    signingSecret: set.SLACK_SIGNING_SECRET,
    apiUrl: set.SLACK_API_URL,
  }));

const NOT_SET_UP = off("Slack is not set up.", "To add it, start with `deskhand slack manifest`.");

export const slack = definePlugin({
  name: CHANNEL_NAME,
  variables,
  rooms: { pattern: /^slack:[A-Z][A-Z\d]+$/, example: "slack:C0123ABCD" },

  incomplete(_, { botToken, appToken, signingSecret }) {
    if (Boolean(botToken) === Boolean(appToken ?? signingSecret)) return undefined;
    return botToken
      ? "SLACK_BOT_TOKEN is set alone. Add SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."
      : "Slack also needs SLACK_BOT_TOKEN, the token that starts with xoxb-.";
  },

  async setup(_, { variables: { botToken, ...rest }, language, log, events }) {
    if (!botToken || !(rest.appToken ?? rest.signingSecret)) return { checks: [{ run: () => NOT_SET_UP }] };
    const config = { botToken, ...rest };
    const { createSlackChannel } = await import("./channel.ts");
    const channel = createSlackChannel(config, { language, log, events });
    const handle = channel.router as Route["handle"] | null;
    return {
      channels: [channel],
      tools: channel.tools,
      eventSources: [`${CHANNEL_NAME}:C*`, `${CHANNEL_NAME}:G*`],
      routes: handle ? [{ method: "POST", path: EVENTS_PATH, handle }] : [],
      checks: [{ run: async () => (await import("./diagnose.ts")).checkTokens(config, log) }],
    };
  },
});
