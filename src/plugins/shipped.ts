import { apis, apisKey } from "./apis/plugin.ts";
import type { ConfigKey } from "./config-key.ts";
import { dingtalk, dingtalkKey } from "./dingtalk/plugin.ts";
import { email, emailKey } from "./email/plugin.ts";
import { knowledge, knowledgeKey } from "./knowledge/plugin.ts";
import { mcp, mcpKey } from "./mcp/plugin.ts";
import { notify, notifyKey } from "./notify/plugin.ts";
import type { Plugin } from "./plugin.ts";
import { skillFiles } from "./skill-files/plugin.ts";
import { slack } from "./slack/plugin.ts";
import { tickets, trackersKey } from "./tickets/plugin.ts";
import { time } from "./time/plugin.ts";
import { weather, weatherKey } from "./weather/plugin.ts";

interface Shipped {
  plugin: Plugin;
  key?: ConfigKey;
  /** The tools that it has only once it is configured. No server that is down is suspected of having them. */
  optionalTools?: string[];
}

/** Every command loads these files, so each imports its SDK only in `setup`, and only where it is configured. */
export const SHIPPED: readonly Shipped[] = [
  { plugin: slack, optionalTools: ["read_slack_channel"] },
  { plugin: dingtalk, key: dingtalkKey },
  { plugin: mcp, key: mcpKey },
  { plugin: apis, key: apisKey },
  { plugin: tickets, key: trackersKey },
  { plugin: time },
  { plugin: skillFiles },
  { plugin: notify, key: notifyKey, optionalTools: ["notify_group"] },
  { plugin: knowledge, key: knowledgeKey, optionalTools: ["search_docs"] },
  { plugin: weather, key: weatherKey, optionalTools: ["get_weather"] },
  { plugin: email, key: emailKey, optionalTools: ["send_email"] },
];
