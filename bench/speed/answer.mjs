// The model loop of the floor bot and of the peer. Neither has skills, so each asks the model twice.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import OpenAI from "openai";

const openai = new OpenAI();
const shop = new Client({ name: "bench", version: "1.0.0" });
await shop.connect(new StdioClientTransport(JSON.parse(process.env.SHOP)));
const tools = (await shop.listTools()).tools.map(
  ({ name, description, inputSchema: { $schema, ...parameters } }) => ({
    type: "function",
    function: { name, description, parameters },
  }),
);

export async function answer(text) {
  const messages = [{ role: "user", content: text }];
  for (;;) {
    let content = "";
    let call;
    const request = { model: process.env.OPENAI_MODEL, messages, tools, stream: true };
    for await (const { choices } of await openai.chat.completions.create(request)) {
      content += choices[0].delta.content ?? "";
      const [piece] = choices[0].delta.tool_calls ?? [];
      if (piece?.id) call = piece;
      else if (piece) call.function.arguments += piece.function.arguments;
    }
    if (!call) return content;
    const result = await shop.callTool({
      name: call.function.name,
      arguments: JSON.parse(call.function.arguments),
    });
    messages.push(
      { role: "assistant", content, tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: result.content[0].text },
    );
  }
}

export function announce(server) {
  console.error(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
}
