// @module-tag slow
import { expect, test } from "vitest";
import { eventually, startBot } from "../support/bot.ts";
import { calls, fails, says } from "../support/model-stand-in.ts";

const NAMES = Array.from({ length: 150 }, (_, index) => `machine-${index}`);
const skill = (description: string) => `---\ndescription: ${description}\n---\nInstructions: ${description}`;
const files = {
  ...Object.fromEntries(
    NAMES.map((name) => [
      `skills/${name}/SKILL.md`,
      skill(`Restarts, inspects and patches the server that is labelled ${name} in the basement rack.`),
    ]),
  ),
  "skills/zoo/SKILL.md": skill("Feeding times of giraffes."),
};
const embeddings = { model: "vectors", queryPrefix: "query: ", documentPrefix: "passage: " };
const byAnimal = (text: string) => (/giraffe|animal/.test(text) ? [1, 0] : [0, 1]);

type Bot = Awaited<ReturnType<typeof startBot>>;
const lastPrompt = (bot: Bot): string => bot.model.requests.at(-1)!.messages[0].content;
const named = (prompt: string) => NAMES.filter((name) => new RegExp(`${name}\\b`).test(prompt));
async function ask(bot: Bot, user: string, text: string) {
  const answer = `Answer ${bot.model.requests.length}.`;
  bot.model.push(says(answer));
  await bot.slack.mention(user, text);
  await bot.sees(answer);
  return lastPrompt(bot);
}

test("with no embeddings every name stays visible, and the model can search", async () => {
  const bot = await startBot({
    files,
    script: [
      calls("use_skill", { name: "safari" }),
      calls("search_skills", { query: "giraffe" }),
      calls("use_skill", { name: "zoo" }),
    ],
  });
  const prompt = await ask(bot, "U1", "when does the tall animal eat?");
  const [first] = bot.model.requests;
  expect(named(first!.messages[0].content)).toEqual(NAMES);
  expect(first!.messages[0].content).toMatch(/\bzoo\b/);
  expect(first!.messages[0].content).not.toContain("giraffes");
  const results = bot.model.requests.at(-1)!.messages.filter(({ role }) => role === "tool");
  expect(results[0].content).toContain("search_skills");
  expect(results[1].content).toContain("- zoo: Feeding times of giraffes.");
  expect(prompt).toContain("Instructions: Feeding times");
});

test("embeddings choose the shortlist, and only the end of the prompt follows the message", async () => {
  const bot = await startBot({ files, config: { embeddings }, script: [], embed: byAnimal });
  const animal = await ask(bot, "U1", "when does the tall animal eat?");
  expect(animal).toContain("# Skills that may fit\n\n- zoo: Feeding times of giraffes.");
  expect(animal.match(/^- [\w-]+: /gm)).toHaveLength(20);

  const server = await ask(bot, "U2", "patch machine-77");
  expect(server).toContain("# Skills that may fit\n\n- machine-77: ");
  const steady = (prompt: string) => prompt.split("# Skills that may fit")[0];
  expect(steady(server)).toBe(steady(animal));
  expect(bot.model.requests[1]!.tools).toEqual(bot.model.requests[0]!.tools);

  const { inputs } = bot.model.embeddings;
  expect(inputs.filter((text) => text.includes("giraffes"))).toEqual([
    "passage: zoo: Feeding times of giraffes.",
  ]);
  expect(inputs.filter((text) => text.startsWith("query: "))).toHaveLength(2);

  bot.model.push(calls("use_skill", { name: "zoo" }));
  expect(await ask(bot, "U1", "patch machine-3")).toContain("Instructions: Feeding times");
});

test("while embeddings fail every name is shown, and they are tried again", async () => {
  const embed = () => fails(400, { error: { message: "No such model." } });
  const bot = await startBot({ files, config: { embeddings }, script: [], embed });
  expect(named(await ask(bot, "U1", "when does the tall animal eat?"))).toEqual(NAMES);
  await eventually(() => expect(JSON.stringify(bot.logs)).toContain("ranked by keywords"));

  bot.model.embeddings.embed = byAnimal;
  expect(await ask(bot, "U1", "when does the tall animal eat?")).toContain("- zoo: Feeding");
});

test("a skill that the asker may not use is neither shortlisted nor found", async () => {
  const config = {
    embeddings,
    roles: { keepers: ["slack:U2"] },
    access: { skills: { zoo: { roles: ["keepers"] } } },
  };
  const script = [calls("search_skills", { query: "giraffe" })];
  const bot = await startBot({ files, config, script, embed: byAnimal });
  await ask(bot, "U1", "when does the tall animal eat?");
  expect(JSON.stringify(bot.model.requests)).not.toMatch(/zoo|Feeding/);
});

test("a catalogue that fits is shown whole, and nothing is embedded", async () => {
  const config = { embeddings, limits: { catalogueChars: 50_000 } };
  const bot = await startBot({ files, config, script: [], embed: byAnimal });
  expect(await ask(bot, "U1", "hello")).toContain("labelled machine-149 in");
  expect(bot.model.requests[0]!.tools!.map((tool) => tool.function.name)).not.toContain("search_skills");
  expect(bot.model.embeddings.inputs).toEqual([]);
});
