import { z } from "zod";
import { type Finding, off, ok } from "../../runtime/findings.ts";
import { webAddress } from "../../runtime/web-address.ts";
import type { ConfigKey } from "../config-key.ts";
import { definePlugin } from "../plugin.ts";
import { dingtalkOptions } from "./config.ts";
import { CHANNEL_NAME } from "./place.ts";

export const dingtalkKey: ConfigKey = {
  name: "dingtalk",
  description: "DingTalk's cards, streaming and monthly quota. Its keys go in .env.",
};

const variables = z
  .object({
    DINGTALK_CLIENT_ID: z.string().optional(),
    DINGTALK_CLIENT_SECRET: z.string().optional(),
    DINGTALK_API_URL: webAddress.optional(),
    DINGTALK_OAPI_URL: webAddress.optional(),
  })
  .transform((set) => ({
    clientId: set.DINGTALK_CLIENT_ID,
    clientSecret: set.DINGTALK_CLIENT_SECRET,
    apiUrl: set.DINGTALK_API_URL,
    oapiUrl: set.DINGTALK_OAPI_URL,
  }));

const NOT_SET_UP = off(
  "DingTalk is not set up.",
  "To add it, set DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET.",
);

function permissionsNote(checksMembers: boolean): Finding {
  const members = checksMembers
    ? " /readyz names the one that dingtalk.checkGroupMembers needs, after the first approver's copy."
    : "";
  return off(
    "Permissions are not checked, since DingTalk bills each try.",
    `Files need qyapi_robot_sendmsg, and cards Card.Instance.Write. docs/dingtalk.md lists them all.${members}`,
  );
}

export const dingtalk = definePlugin({
  name: CHANNEL_NAME,
  options: dingtalkOptions.prefault({}),
  variables,
  rooms: { pattern: /^dingtalk:\S+$/, example: "dingtalk:cidXXXX" },

  incomplete: (_, { clientId, clientSecret }) =>
    Boolean(clientId) === Boolean(clientSecret)
      ? undefined
      : "DingTalk needs both DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET, from the app's credentials page (凭证与基础信息).",

  async setup(options, { variables: { clientId, clientSecret, ...urls }, language, timezone, log, tally }) {
    if (!clientId || !clientSecret) return { checks: [{ run: () => NOT_SET_UP }] };
    const config = { clientId, clientSecret, ...urls, ...options };
    const { createDingTalkChannel } = await import("./channel.ts");
    const checkKeys = async (): Promise<Finding> => {
      await (await import("./diagnose.ts")).probeKeys(config, log);
      return ok("The keys work.");
    };
    return {
      channels: [createDingTalkChannel(config, { language, timezone, log, tally })],
      checks: [{ run: checkKeys }, { run: () => permissionsNote(options.checkGroupMembers) }],
    };
  },
});
