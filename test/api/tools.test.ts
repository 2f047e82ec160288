import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { says } from "../support/model-stand-in.ts";
import { clientsNamed, withToken } from "./callers.ts";

const skill = (name: string, more = "") =>
  `---\nname: ${name}\ndescription: Does it.\ntools: [shop__*]\n${more}---\nHelp.\n`;

test("a server that is down is called down, and only admins see its output", async () => {
  const shop = { command: "sh", args: ["-c", "echo its last words >&2; sleep 0.1; exit 3"] };
  const bot = await startBot({
    script: [says("The shop is down.")],
    config: {
      mcpServers: { shop },
      clients: clientsNamed("admin", "mei"),
      roles: { admin: ["client:admin"] },
      policy: [
        { tool: "shop__refund", action: "refuse" },
        { tool: "pay", approvers: "admin" },
      ],
    },
    files: {
      "skills/stock/SKILL.md": skill("stock"),
      "skills/count/SKILL.md": skill("count"),
      "skills/count/workflow.yaml": "steps:\n  - tool: shop__count\n",
    },
  });
  const [admin, mei] = [withToken(bot, "admin"), withToken(bot, "mei")];
  const answerTo = async (text: string) =>
    JSON.stringify((await mei.ask(text.replace(/\W/g, ""), text)).at(-1));

  const { body: listing } = await admin.get("/api/tools");
  expect(listing.sources).toMatchObject([
    {
      name: "shop",
      kind: "mcp",
      state: "down",
      cause: expect.stringContaining("code 3"),
      output: "its last words",
    },
  ]);
  expect(listing.tools.find(({ name }) => name === "pay")).toMatchObject({
    source: { kind: "module", name: "tools.mjs" },
    effect: "write",
    rule: { number: 2, action: "ask", approvers: ["admin"] },
    skills: ["payments"],
  });
  const { body: skills } = await admin.get("/api/skills");
  const named = (name: string) => skills.skills.find((each) => each.name === name);
  expect(named("refund").unavailable).toContain("The server shop is down.");
  expect(named("stock").notices).toEqual([expect.stringContaining("code 3")]);
  expect(named("weather").unavailable).toContain("weather: true");
  expect(skills.problems).toEqual([]);

  const told = [
    await answerTo("/refund ORD-1"),
    await answerTo("/count"),
    await answerTo("/help"),
    await answerTo("/shop__summarise"),
    JSON.stringify((await mei.get("/api/skills")).body.skills.filter(({ name }) => name === "refund")),
  ];
  for (const text of told) expect(text).toContain("The server shop is down.");
  expect([...told, JSON.stringify((await mei.get("/api/tools")).body)].join()).not.toMatch(
    /last words|mcpServers/,
  );
  await answerTo("what is in stock?");
  expect(JSON.stringify(bot.model.requests[0]!.messages)).toMatch(
    /These servers cannot be used[^.]*: shop is down\./,
  );
  expect(JSON.stringify(bot.logs)).not.toMatch(/NO EFFECT|There is no tool/);
});
