import { expect, test } from "vitest";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

const returns = (instructions: string) =>
  `---\ndescription: Answers questions on returns.\n---\n${instructions}`;

test("a skill reads its own files, follows an edit, and outlives a broken one", async () => {
  const bot = await startBot({
    files: {
      "skills/returns/SKILL.md": returns("See {baseDir}/references/terms.md."),
      "skills/returns/references/terms.md": "Returns are taken for 30 days.",
    },
    script: [calls("read_skill_file", { path: "{baseDir}/references/terms.md" }), says("Thirty days.")],
  });
  const ask = async (answer: string) => {
    bot.model.push(says(answer));
    await bot.slack.mention("U1", "/returns how long?");
    await bot.sees(answer);
    return JSON.stringify(bot.model.requests.at(-1)!.messages);
  };
  const logged = (text: string) => eventually(() => expect(JSON.stringify(bot.logs)).toContain(text));

  await bot.slack.mention("U1", "/returns how long?");
  await bot.sees("Thirty days.");
  expect(bot.lastResult()).toContain("Returns are taken for 30 days.");

  bot.desk.write("skills/returns/SKILL.md", returns("Answer in verse."));
  await logged("skills reloaded");
  expect(await ask("First answer.")).toContain("Answer in verse.");

  bot.desk.write("skills/returns/SKILL.md", "---\ndescription: Half typed");
  await logged("The frontmatter never ends.");
  expect(await ask("Second answer.")).toContain("Answer in verse.");
});
