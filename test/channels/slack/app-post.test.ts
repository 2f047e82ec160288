import { expect, test } from "vitest";
import { recordingEvents } from "../../support/events.ts";
import { BOT } from "../../support/slack/workspace.ts";
import { reply, startChannel } from "./fixture.ts";

async function watchingC1(options = {}) {
  const events = recordingEvents("slack:C1");
  return { events, ...(await startChannel({ events, ...options })) };
}

test.each(["socket", "http"] as const)(
  "over %s, an app's post is committed, then acknowledged",
  async (transport) => {
    const { slack, events, inbox } = await watchingC1({ transport, retryDelaysMs: [] });
    const attachments = [
      { title: "CPU high", text: "api &gt; 97%", fields: [{ title: "Env", value: "prod" }] },
    ];
    const hook = await slack.appPost("", { fields: { attachments } });
    const text = "CPU high\napi > 97%\nEnv: prod";
    expect(events.emitted).toEqual([
      {
        source: "slack:C1",
        id: hook.ts,
        body: { app: "Monitor", appId: "AMONITOR", botId: "BMONITOR", text },
        parts: [{ kind: "quotation", author: "Monitor", parts: [{ kind: "text", text }] }],
        post: {
          channel: "slack",
          thread: `C1:${hook.ts}`,
          address: { channel: "C1", threadTs: hook.ts },
          origin: { ts: hook.ts, team: "T1" },
        },
      },
    ]);

    const twins = await slack.appPost("<@UBOT> /pause", { app: "Pager", botUser: true });
    await twins.redeliver();
    await slack.appPost("old style", { fields: { app_id: undefined, username: undefined } });
    expect(events.emitted.slice(1).map(({ body }) => body)).toEqual([
      { app: "Pager", appId: "APAGER", botId: "BPAGER", text: "<@UBOT> /pause" },
      { app: "BMONITOR", appId: "", botId: "BMONITOR", text: "old style" },
    ]);
    expect(inbox.copies).toEqual([]);

    if (transport === "socket") return;
    events.beforeCommit = () => Promise.reject(new Error("The database is down."));
    expect((await slack.appPost("lost?")).acked).toBe(false);
  },
);

test("nothing that could make a loop is emitted", async () => {
  const { slack, events, ask, command, send } = await watchingC1();
  const asked = await ask();
  await send(asked, reply("Hello."));
  await send(await command(), reply("At the top."));
  const [answer, top] = slack.messages();
  const link = ({ ts, thread }: any) =>
    `<${slack.workspace.permalink("C1", ts)}?thread_ts=${thread}&amp;cid=C1>`;
  const ignored = await Promise.all([
    slack.appPost("elsewhere", { channel: "C2" }),
    slack.say("U1", "a person"),
    slack.appPost("<@UBOT> a reply", { thread: answer!.thread, botUser: true }),
    slack.appPost("a broadcast", { thread: answer!.thread, fields: { subtype: "thread_broadcast" } }),
    slack.appPost("an edit", { fields: { subtype: "message_changed" } }),
    slack.appPost("<@UBOT> edited in", { fields: { edited: { ts: "1.1" } } }),
    slack.appPost("our user", { fields: { user: BOT.user } }),
    slack.appPost("our bot", { fields: { bot_id: BOT.id } }),
    slack.appPost("our own webhook", { fields: { app_id: BOT.app } }),
    slack.appPost("another Deskhand", { fields: { metadata: { event_type: "deskhand_message" } } }),
    slack.appPost("shared", { with: [slack.forward(BOT.user, "Hello.")] }),
    slack.appPost(`it said ${link(answer)}`),
    slack.appPost(`it said <${slack.workspace.permalink("C1", top!.ts)}|this>`),
  ]);
  expect(ignored.every(({ acked }) => acked)).toBe(true);
  expect(events.copies).toEqual([]);

  await slack.appPost(`a person said ${link({ ts: answer!.thread, thread: answer!.thread })}`);
  await slack.appPost(`out of reach <${slack.workspace.permalink("GOUT", "1798100000.000100")}>`);
  expect(events.emitted).toHaveLength(2);
});

test("a post that comes before the bot knows itself is left for Slack to send again", async () => {
  const { slack, events, channel, inbox } = await watchingC1({ start: false, retryDelaysMs: [] });
  slack.goDown();
  channel.start(inbox);
  const post = await slack.appPost("disk full");
  expect([post.acked, events.copies]).toEqual([false, []]);
  slack.recover();
  expect(await post.redeliver()).toBe(true);
  expect(events.emitted).toHaveLength(1);
});
