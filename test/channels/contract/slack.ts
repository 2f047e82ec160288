import { startChannel } from "../slack/fixture.ts";
import type { Start } from "./platform.ts";

const USERS = { mei: "U1", omar: "U2" };
const GROUPS = ["C1", "C2"];

export const slack: Start = async (timings) => {
  const { slack, channel, create, inbox, scopes } = await startChannel({
    transport: "socket",
    timings,
    start: false,
    retryDelaysMs: [],
  });
  return {
    ...{ channel, create, inbox },
    ids: { mei: "slack:U1", omar: "slack:U2" },
    mention: (who, text, group = 0) => slack.mention(USERS[who], text, { channel: GROUPS[group] }),
    dm: (who, text) => slack.dm(USERS[who], text),
    click: (who, shown, label) => slack.click(USERS[who], shown as any, label),
    shown: () =>
      slack
        .messages()
        .map((seen) => ({ ...seen, unfinished: seen.streaming, group: GROUPS.indexOf(seen.channel) }))
        .filter(({ group }) => group >= 0),
    toldTo: (who) =>
      [
        ...slack.ephemerals.filter(({ user }) => user === USERS[who]),
        ...slack.messages(slack.dmOf(USERS[who])),
      ].map(({ text }) => text),
    writes: () => slack.calls.filter(({ method }) => method.startsWith("chat.")).length,
    throttle: (after) => slack.rateLimit("chat.postMessage", 1, { after }),
    loseCardResponse: () => slack.loseResponse("chat.postMessage"),
    loseUploadResponse: () => slack.loseResponse("files.completeUploadExternal"),
    forbidFiles() {
      scopes.splice(scopes.indexOf("files:write"), 1);
      return "files:write";
    },
    dropSocket: slack.dropSocket,
    silenceSocket: slack.silenceSocket,
    goDown: slack.goDown,
    recover: slack.recover,
  };
};
