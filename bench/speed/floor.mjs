// The least that does the work: Bolt and openai, with nothing stored.
import bolt from "@slack/bolt";
import { announce, answer } from "./answer.mjs";

const app = new bolt.App({
  token: process.env.SLACK_BOT_TOKEN,
  signingSecret: process.env.SLACK_SIGNING_SECRET,
  clientOptions: { slackApiUrl: process.env.SLACK_API_URL },
});
app.event("app_mention", async ({ event, say }) => {
  await say({ text: await answer(event.text), thread_ts: event.ts });
});
announce(await app.start({ host: "127.0.0.1", port: 0 }));
