import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { RAW_SERVER } from "../support/mcp/raw-server.mjs";
import { calls, callsAll } from "../support/model-stand-in.ts";

const ID = "1843920571162349571";

test("an MCP server's data, long ids and huge answers reach the model and the chat for what they are", async () => {
  const found = `{"content":[{"type":"text","text":"Found 1 depot."}],"structuredContent":{"depot_id":${ID}}}`;
  const deep = `{"id":${ID},"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  const bot = await startBot({
    config: { mcpServers: { raw: { command: process.execPath, args: [RAW_SERVER], readOnly: ["read"] } } },
    files: {
      "skills/raw/SKILL.md": "---\nname: raw\ndescription: Depots.\ntools: [read, write]\n---\nHelp.",
    },
    script: [
      callsAll(
        ["raw__read", { result: found }],
        ["raw__read", { mib: 11 }],
        ["raw__read", deep],
        ["raw__read", `{"id":${ID}}`],
      ),
      calls("raw__write", `{"id":${ID},"mib":50}`),
    ],
  });
  await bot.slack.mention("U1", "/raw close the depot");
  const card = await bot.card(ID);
  const told = bot.model.requests.at(-1)!.messages.filter(({ role }) => role === "tool");
  expect(told.map(({ content }) => content)).toEqual([
    `Found 1 depot.\n{"depot_id":${ID}}`,
    expect.stringMatching(/10 MiB.*less at a time/s),
    expect.stringContaining("at most 64 levels"),
    expect.stringContaining(`{\\"id\\":${ID}}`),
  ]);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("The outcome is unknown");
  await bot.sees("more than 10 MiB");
});
