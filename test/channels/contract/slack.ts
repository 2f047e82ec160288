import { startChannel } from "../slack/fixture.ts";

const USERS = { mei: "U1", omar: "U2" };
const ROOMS = { ops: "C1", sales: "C2" };

/** The fixture ends itself, and fails the test on a secret in the log. */
export async function slack(timings = {}) {
  const { slack, channel, create, scopes } = await startChannel({
    transport: "socket",
    timings,
    start: false,
    retryDelaysMs: [],
  });
  const whispers = () =>
    Object.entries(USERS).flatMap(([to, id]) =>
      [...slack.ephemerals.filter(({ user }) => user === id), ...slack.messages(slack.dmOf(id))].map(
        ({ text }) => ({ to, text, buttons: [] }),
      ),
    );
  return {
    ...{ channel, create },
    ids: { mei: "slack:U1", omar: "slack:U2" },
    say: (who, text, room?) =>
      room ? slack.mention(USERS[who], text, { channel: ROOMS[room] }) : slack.dm(USERS[who], text),
    click: (who, shown, label) => slack.click(USERS[who], shown, label),
    attach: (who, { name, bytes }) => slack.dm(USERS[who], "", { with: [slack.file(name, bytes)] }),
    submitForm: (who, picks) => slack.submit(USERS[who], picks),
    shown: () => [
      ...slack.messages().flatMap((seen) => {
        const to = Object.keys(ROOMS).find((room) => ROOMS[room] === seen.channel);
        return to ? { ...seen, to, unfinished: seen.streaming, links: [seen.link] } : [];
      }),
      ...whispers(),
    ],
    loseAnswer: (to) =>
      slack.loseResponse(to === "card" ? "chat.postMessage" : "files.completeUploadExternal"),
    violations: () => [...slack.violations, ...slack.pings, ...slack.unfurls],
    writes: () => slack.calls.filter(({ method }) => method.startsWith("chat.")).length,
    throttle: (after) => slack.rateLimit("chat.postMessage", 1, { after }),
    forbidFiles() {
      scopes.splice(scopes.indexOf("files:write"), 1);
      return "files:write";
    },
    dropSocket: slack.dropSocket,
    silenceSocket: slack.silenceSocket,
    goDown() {
      slack.goDown();
      return "SLACK_API_URL";
    },
    recover: slack.recover,
  };
}
