import { expect, test } from "vitest";
import { tokenUse } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { sendHook, TOKEN } from "../support/hooks.ts";
import { costing } from "../support/model-stand-in.ts";

const BOSS = "boss-token-0123456789";
const COST = { input: 100, output: 10, cached: 60 };

const files = {
  "poet.mjs": `import { definePlugin, defineTool, z } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    const rhyme = (host, name, background) => defineTool({
      name, background, description: "Rhyme.", input: z.object({}), effect: "read",
      run: async (_, { signal, user }) => {
        const messages = [{ role: "user", content: "Rhyme." }];
        return (await host.model().reply({ messages, tools: [], signal, userId: user.id })).content;
      },
    });
    export default definePlugin({
      name: "poet",
      setup: (_, host) => ({ tools: [rhyme(host, "rhyme"), rhyme(host, "ode", true)] }),
    });`,
  ...Object.fromEntries(
    ["rhyme", "ode"].flatMap((name) => [
      [
        `skills/${name}/SKILL.md`,
        `---\nname: ${name}\ndescription: A test.\ntools: [${name}]\n---\nCall it.`,
      ],
      [`skills/${name}/workflow.yaml`, `steps: [{ tool: ${name}, args: {} }]`],
    ]),
  ),
};

test("every request counts towards its run and its asker's budget, with cached tokens apart", async () => {
  const bot = await startBot({
    files,
    script: ["", "Hello.", "", "", "Moon, June.", "O moon."].map((text) => costing(COST, text)),
    config: {
      plugins: [{ module: "./poet.mjs" }],
      budgets: { person: 10_000 },
      clients: { boss: { token: BOSS } },
      people: { mei: ["slack:U1"] },
      roles: { admin: ["client:boss"] },
      triggers: { verse: { token: TOKEN, run: "/rhyme", to: "slack:C1", as: "mei" } },
    },
  });
  const get = async (path: string): Promise<any> =>
    (await fetch(`${bot.app.url}/api${path}`, { headers: { authorization: `Bearer ${BOSS}` } })).json();

  await bot.slack.mention("U1", "Answered at the second request");
  await bot.sees("Hello.");
  await bot.slack.mention("U1", "Never answered");
  await bot.sees("could not get an answer");
  await sendHook(bot.app.url, "verse", {});
  await bot.sees("Moon, June.");
  await bot.slack.mention("U1", "/ode");
  await bot.sees("O moon.");

  const runs = (await get("/runs")).runs.reverse();
  expect(runs).toMatchObject(
    [2, 2, 1, 1].map((asked) => ({ tokens: 110 * asked, cachedTokens: 60 * asked })),
  );
  expect(JSON.stringify(await get(`/runs/${runs[0].id}`))).toContain(
    '"inputTokens":200,"outputTokens":20,"cachedTokens":120',
  );
  await eventually(async () =>
    expect((await get("/overview")).totals).toMatchObject({ tokens: 660, cachedTokens: 360 }),
  );
  const spenders = (await bot.app.db.select().from(tokenUse)).map(
    ({ userId, tokens }) => `${userId} ${tokens}`,
  );
  expect(spenders.sort()).toEqual([...Array(5).fill("slack:U1 110"), "trigger:verse 110"]);
});
