// The Vercel Chat SDK, with its state in memory. Its runs do not survive a restart.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createSlackAdapter } from "@chat-adapter/slack";
import { createMemoryState } from "@chat-adapter/state-memory";
import { Chat } from "chat";
import { announce, answer } from "../answer.mjs";

const slack = createSlackAdapter({
  botToken: process.env.SLACK_BOT_TOKEN,
  signingSecret: process.env.SLACK_SIGNING_SECRET,
  apiUrl: process.env.SLACK_API_URL,
});
const chat = new Chat({
  userName: "deskhand",
  adapters: { slack },
  state: createMemoryState(),
  logger: "warn",
});
chat.onNewMention(async (thread, message) => {
  await thread.post(await answer(message.text));
});
await chat.initialize();

const server = createServer(async (request, response) => {
  const { method, headers } = request;
  if (method !== "POST") return response.end();
  const event = new Request(`http://127.0.0.1${request.url}`, { method, headers, body: await text(request) });
  const reply = await chat.webhooks.slack(event);
  response.writeHead(reply.status).end(await reply.text());
});
server.listen(0, "127.0.0.1", () => announce(server));
