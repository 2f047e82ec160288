import type { Router } from "express";
import type { Config } from "../config.ts";
import type { Channel } from "../core/channel.ts";
import type { Log } from "../core/log.ts";
import type { Tally } from "../core/tally.ts";

export type Platform = Channel & { router?: Router | null };

/** Each is imported only where it is configured, which saves the others' start-up time and memory. */
export async function createPlatforms(config: Config, tally: Tally, log: Log): Promise<Platform[]> {
  const { slack, dingtalkKeys, language, timezone } = config;
  const platforms: Platform[] = [];
  if (slack) {
    const { createSlackChannel } = await import("../channels/slack/channel.ts");
    platforms.push(createSlackChannel(slack, { language, log }));
  }
  if (dingtalkKeys) {
    const { createDingTalkChannel } = await import("../channels/dingtalk/channel.ts");
    const options = { language, timezone, log, tally };
    platforms.push(createDingTalkChannel({ ...dingtalkKeys, ...config.dingtalk }, options));
  }
  return platforms;
}
