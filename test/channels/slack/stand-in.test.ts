import { WebClient } from "@slack/web-api";
import { expect, onTestFinished, test } from "vitest";
import { startSlack } from "../../support/slack-stand-in.ts";

test("the stand-in catches a careless client", async () => {
  const slack = await startSlack({ transport: "http" });
  onTestFinished(slack.stop);
  const { chat } = new WebClient(slack.env.SLACK_BOT_TOKEN, { slackApiUrl: slack.env.SLACK_API_URL });
  const channel = slack.dmOf("U1");
  const root = await chat.postMessage({ channel, markdown_text: "@here https://x.test/?d=1" });
  const chunks = (text: string) => [{ type: "markdown_text" as const, text }];
  const { ts } = await chat.startStream({ channel, thread_ts: root.ts!, chunks: chunks("<!chan") });
  await chat.appendStream({ channel, ts: ts!, chunks: chunks("nel>") });
  await expect(chat.update({ channel, ts: ts!, text: "edit" })).rejects.toThrow();
  await chat.stopStream({ channel, ts: ts! });
  await expect(
    chat.update({ channel, ts: ts!, text: "card", blocks: [{ type: "divider" }] }),
  ).rejects.toThrow();
  await expect(chat.postMessage({ channel, markdown_text: "x".repeat(12_001) })).rejects.toThrow();

  expect([...new Set(slack.pings)]).toEqual(["@here", "<!channel>"]);
  expect(slack.unfurls).toEqual(["https://x.test/?d=1"]);
  expect(slack.violations).toEqual([
    "chat.update: streaming_state_conflict",
    "chat.update: block_mismatch",
    expect.stringContaining("msg_too_long"),
  ]);
});
