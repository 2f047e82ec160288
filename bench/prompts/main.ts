// The turns and prompt tokens that the shipped skills cost, and how many a prefix cache can reuse. See docs/evals.md.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { tableText } from "../../src/evals/table.ts";
import { type Measured, measure, ROOT } from "./measure.ts";

const WAYS = ["native", "grammar"];

const command = new Command("npm run bench:prompts --")
  .argument("[checkout]", "another built checkout, which is given this one's cases", ROOT)
  .addOption(new Option("--tool-calling <way>", "only this way").choices(WAYS))
  .option("--skill <name...>", "only the cases beside these skills", [])
  .parse();
const checkout = resolve(process.env.INIT_CWD ?? ".", command.processedArgs[0]);
const { toolCalling, skill: skills } = command.opts();
if (!existsSync(join(checkout, "dist/app/evals.js")))
  command.error(`${checkout} is not a built checkout. Run npm ci in it, or give another path.`);

function rowOf(name: string, messages: Measured[]): string[] {
  const sum = (key: "turns" | "prompt" | "cold" | "warm") => messages.reduce((all, it) => all + it[key], 0);
  const mean = (total: number, digits = 0) => (total / messages.length).toFixed(digits);
  const reused = (uncached: number) =>
    sum("prompt") ? `${Math.floor(100 - (100 * uncached) / sum("prompt"))}%` : "-";
  const uncached = [sum("cold"), sum("warm")].flatMap((total) => [mean(total), reused(total)]);
  return [name, `${messages.length}`, mean(sum("turns"), 2), mean(sum("prompt")), ...uncached];
}

for (const way of toolCalling ? [toolCalling] : WAYS) {
  const messages = await measure(checkout, way, skills);
  const routes = [...new Set(messages.map(({ route }) => route))].sort();
  const table = tableText([
    ["Skill", "Messages", "Turns", "Prompt", "Uncached, cold", "Reused", "Uncached, warm", "Reused"],
    ...routes.map((name) =>
      rowOf(
        name,
        messages.filter(({ route }) => route === name),
      ),
    ),
    rowOf("Total", messages),
  ]);
  console.log(`Tool calling: ${way}. Means for one message, with a token taken as four bytes.\n\n${table}\n`);
  for (const { fault } of messages.filter(({ fault }) => fault)) {
    console.error(`Not played perfectly: ${fault}`);
    process.exitCode = 1;
  }
}
process.stdout.write("", () => process.exit());
