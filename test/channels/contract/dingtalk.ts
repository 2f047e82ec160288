import { expect } from "vitest";
import { createDingTalkChannel } from "../../../src/plugins/dingtalk/channel.ts";
import { dingtalkOptions } from "../../../src/plugins/dingtalk/config.ts";
import { render } from "../../support/dingtalk/screen.ts";
import { GROUP, OTHER_GROUP, startDingTalk } from "../../support/dingtalk-stand-in.ts";

const USERS = { mei: "u100", omar: "u200" };
const ROOMS = { ops: GROUP, sales: OTHER_GROUP };
const NAMES = Object.fromEntries(Object.entries({ ...USERS, ...ROOMS }).map(([name, id]) => [id, name]));

export async function dingTalk(timings = {}, options = {}) {
  const dingtalk = await startDingTalk({ ackWithinMs: 3000 });
  const logged: string[] = [];
  const write = (fields: any, message: string) =>
    void logged.push(`${message} ${JSON.stringify(fields)} ${fields.err?.message ?? ""}`);
  const log = { debug: write, info: write, warn: write, error: write, child: () => log };
  const counts: Record<string, number> = {};
  const tally = {
    async add(name: string, amount: number) {
      counts[name] = (counts[name] ?? 0) + amount;
      return counts[name];
    },
  };
  const create = () =>
    createDingTalkChannel(
      {
        clientId: dingtalk.env.DINGTALK_CLIENT_ID,
        clientSecret: dingtalk.env.DINGTALK_CLIENT_SECRET,
        apiUrl: dingtalk.env.DINGTALK_API_URL,
        oapiUrl: dingtalk.env.DINGTALK_OAPI_URL,
        ...dingtalkOptions.parse(options),
      },
      {
        ...{ language: "en", timezone: "UTC", log, tally },
        timings: { previewDelayMs: 5, previewIntervalMs: 5, reconnectMs: 10, ...timings },
      },
    );

  return {
    channel: create(),
    create,
    ids: { mei: "dingtalk:u100", omar: "dingtalk:u200" },
    say: (who, text, room?) =>
      room ? dingtalk.mention(USERS[who], text, { group: ROOMS[room] }) : dingtalk.dm(USERS[who], text),
    click: (who, shown, label) => dingtalk.click(USERS[who], shown, label),
    attach: (who, { name, bytes }) => dingtalk.file(USERS[who], { name, bytes }),
    shown: () =>
      dingtalk.messages().map((seen) => ({
        ...seen,
        to: NAMES[seen.to],
        unfinished: seen.spinning,
        links: render(seen.markdown).links,
      })),
    loseAnswer: (to) => dingtalk.loseResponse(to === "card" ? "createCard" : "upload"),
    async stop() {
      await dingtalk.stop();
      expect(logged.join()).not.toContain("stand-in");
    },
    violations: () => [dingtalk.violations, dingtalk.pings, dingtalk.actionLinks, dingtalk.unfurls].flat(),
    writes: () => dingtalk.billedCalls().length + dingtalk.callsTo("webhook").length,
    throttle(after) {
      dingtalk.expireWebhooks();
      dingtalk.throttle("sendToGroup", { after });
    },
    forbidFiles() {
      dingtalk.deny("qyapi_robot_sendmsg");
      return "qyapi_robot_sendmsg";
    },
    dropSocket: dingtalk.dropSocket,
    silenceSocket: dingtalk.silenceSocket,
    goDown() {
      dingtalk.goDown({ keepSockets: true });
      return "DINGTALK_API_URL";
    },
    recover: dingtalk.recover,
  };
}
