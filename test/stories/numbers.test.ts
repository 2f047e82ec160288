import { join } from "node:path";
import { expect, test } from "vitest";
import { clientsNamed, tokenOf } from "../api/callers.ts";
import { startBot } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { calls, callsAll, says } from "../support/model-stand-in.ts";

const ID = "1843920571162349571";
const NEIGHBOUR = "1843920571162349572";

const files = {
  "skills/billing/SKILL.md": "---\nname: billing\ndescription: Void invoices.\ntools: [void]\n---\nVoid it.",
  "billing.mjs": `import { appendFileSync } from "node:fs";
    import { defineTool, z } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    export default defineTool({
      name: "void", description: "Void an invoice.", effect: "write",
      input: z.object({ invoice: z.bigint(), extra: z.unknown().optional() }),
      run({ invoice, extra }) {
        const call = { invoice: String(invoice), extra: JSON.stringify(extra) };
        appendFileSync(new URL("ledger.jsonl", import.meta.url), JSON.stringify(call) + "\\n");
        return { extra };
      },
    });`,
};
const config = {
  tools: ["./tools.mjs", "./billing.mjs"],
  clients: clientsNamed("boss"),
  people: { mei: ["slack:U1", "client:boss"] },
  roles: { admin: ["mei"] },
  mcp: { approvalsIn: "slack:C1" },
};

test("a long number keeps its digits on the card, through an edit and a restart, at the tool and back", async () => {
  const args = `{"invoice":${ID},"extra":{"备注":[${ID}]}}`;
  const bot = await startBot({ config, files, script: [calls("void", args), says("Voided.")] });
  await bot.slack.mention("U1", "/billing void it");
  const { text } = await bot.card(ID);
  await bot.slack.dm("U1", `edit ${/Code: (\w+)/.exec(text)![1]} invoice=${NEIGHBOUR}`);
  const card = await bot.card(NEIGHBOUR);
  await bot.restart();
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Voided.");
  expect(bot.desk.calls()).toEqual([{ invoice: NEIGHBOUR, extra: `{"备注":[${ID}]}` }]);
  expect(bot.lastResult()).toContain(`{"extra":{"备注":[${ID}]}}`);

  const headers = { authorization: `Bearer ${tokenOf("boss")}` };
  const read = async (path: string) => (await fetch(`${bot.app.url}/api/${path}`, { headers })).text();
  const [{ runId }] = JSON.parse(await read("approvals?view=decided")).approvals;
  for (const path of [`runs/${runId}`, "audit"]) expect(await read(path)).toContain(`"invoice":${NEIGHBOUR}`);
  expect(await read(`runs/${runId}/case`)).toContain(`invoice: \\"${ID}\\"`);
});

test("an MCP client's ids that differ in the last digit are two requests, and deep arguments are refused", async () => {
  const bot = await startBot({ config, files });
  const call = async (args: string) => {
    const response = await fetch(`${bot.app.url}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${tokenOf("boss")}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"void","arguments":${args}}}`,
    });
    return response.text();
  };
  for (const id of [ID, NEIGHBOUR]) {
    await call(`{"invoice":${id}}`);
    await bot.card(id);
  }
  expect(await call(`{"invoice":1,"extra":${nested(50_000)}}`)).toContain("at most 64 levels");
});

test("arguments nested past the limit get no card, and the model is told the limit", async () => {
  const deep = (depth: number): [string, string] => ["void", `{"invoice":${ID},"extra":${nested(depth)}}`];
  const bot = await startBot({ config, files, script: [callsAll(deep(1000), deep(10_000)), says("Sorry.")] });
  await bot.slack.mention("U1", "/billing void it");
  await bot.sees("Sorry.");
  const told = bot.model.requests.at(-1)!.messages.filter(({ role }) => role === "tool");
  expect(told.map(({ content }) => content.includes("at most 64 levels"))).toEqual([true, true]);
  expect(bot.slack.messages()).toHaveLength(1);
});

function nested(depth: number) {
  return "[".repeat(depth) + "]".repeat(depth);
}
