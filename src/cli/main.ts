#!/usr/bin/env node
import { Command, Option } from "commander";
import type { StoreOperations } from "../app/workspace.ts";
import type { Config } from "../config/load.ts";
import { causesOf, messageOf } from "../runtime/errors.ts";
import { LANGUAGES } from "../text/language.ts";
import { VERSION } from "../version.ts";

const DEMO = "use sample data and sample servers, with a database of their own";
const AS = "go by this person's tools, where each signs in: a name under people, or an identity";

// Each command imports only what it needs, so that the small ones start at once.
const program = new Command("deskhand")
  .description("A self-hosted Slack and DingTalk assistant that asks before it acts.")
  .version(VERSION)
  .showHelpAfterError();

program
  .command("serve")
  .description("run the bot")
  .option("--demo", DEMO)
  .action(async (flags) => (await import("./serve.ts")).serve(flags));

program
  .command("chat")
  .description("talk to the bot in the terminal")
  .argument("[message...]", "answer this and exit")
  .option("--file <path>", "attach a file to the first message (repeatable)", (path, all: string[] = []) => [
    ...all,
    path,
  ])
  .option("--demo", DEMO)
  .action(async (words, flags) => (await import("./chat.ts")).chat(words, flags));

program
  .command("init")
  .description("write a config, an .env and a first skill, overwriting nothing")
  .argument("[dir]", "the folder to write them in (default: this one)")
  .action(async (dir) => void (await (await import("./init.ts")).init(dir)));

program
  .command("doctor")
  .description("check the database, the model, the platforms, the servers, the skills and the policy")
  .option("--json", "print JSON")
  .option("--demo", DEMO)
  .action(async (flags) => (await import("./doctor.ts")).doctor(flags));

program
  .command("backup")
  .description("write everything that is stored to a file")
  .argument("<file>")
  .option("--demo", DEMO)
  .action(async (file, flags) => (await import("./backup.ts")).backup(file, flags));

program
  .command("restore")
  .description("load a backup into an empty database")
  .argument("<file>")
  .option("--demo", DEMO)
  .action(async (file, flags) => (await import("./backup.ts")).restore(file, flags));

const tickets = program.command("tickets").description("pull or import tickets, and report on them");
tickets
  .command("sync")
  .description("pull from the trackers now")
  .argument("[name]", "only this tracker")
  .option("--full", "read every ticket again, and hide those that are gone")
  .option("--accept-loss", "as --full, however many tickets are gone")
  .action(async (name, flags) => (await import("./tickets-sync.ts")).syncTrackers(name, flags));
tickets
  .command("import")
  .description("read a tracker's CSV or .xlsx export, updating tickets by their number")
  .argument("<file>")
  .option("--encoding <name>", "the file's encoding, such as gb18030 (default: utf-8)")
  .option("--date-order <order>", "dmy or mdy, for dates such as 06/09/2024")
  .option("--timezone <zone>", "the zone of times that name none (default: the configured one)")
  .option(
    "--map <field=Column>",
    "name the column for a field; repeat it for each",
    (pair, pairs: string[] = []) => [...pairs, pair],
  )
  .option("--sheet <name>", "the sheet to read, where several hold tickets")
  .option(
    "--status <WORD=state>",
    "say that a status means done, open or dropped; repeat it for each; it is remembered",
    (pair, pairs: string[] = []) => [...pairs, pair],
  )
  .option("--preview", "say what would change, and change nothing")
  .option("--replace", "remove the imported tickets that the file lacks")
  .option("--overwrite", "let the file undo changes that were approved in Deskhand")
  .action(async (file, flags) => (await import("./tickets.ts")).importFile(file, flags));
tickets
  .command("report")
  .description("print a report, by default this week's for all tickets")
  .option("--week-of <date>", "any day of the week, such as 2025-06-16 (default: today)")
  .option("--month <YYYY-MM>", "a calendar month")
  .option("--from <YYYY-MM-DD>", "the first day")
  .option("--to <YYYY-MM-DD>", "the last day, included (default: today)")
  .option("--sprint <name>", "a sprint's name or number, or this or last")
  .option("--period <words>", 'any period in words, such as "the last two weeks"')
  .option("--project <name>", "only this project's tickets")
  .option("--assignee <name>", "only this person's tickets")
  .option("--role <name>", "only the tickets of this role's members")
  .option("--label <name>", "only the tickets with this label")
  .addOption(
    new Option("--language <code>", "the report's language (default: the configured one)").choices(LANGUAGES),
  )
  .option("--json", "print the figures as JSON")
  .action(async (flags) => (await import("./tickets.ts")).report(flags));

program
  .command("tools")
  .description("inspect tools")
  .command("list")
  .description("list every tool, with its source, its effect, the rule that it meets and its skills")
  .option("--json", "print {tools, sources}")
  .option("--as <person>", AS)
  .option("--demo", DEMO)
  .action(async (flags) => (await import("./tools.ts")).printTools(flags));

const skills = program.command("skills").description("inspect and draft skills");
skills
  .command("list")
  .description("list skills and their problems")
  .argument("[dir]", "look in this folder instead of the configured ones")
  .option("--json", "print {skills, problems, sources}")
  .option("--as <person>", AS)
  .option("--demo", DEMO)
  .action(async (dir, flags) => (await import("./skills.ts")).listSkills(dir, flags));
skills
  .command("new")
  .description("draft a skill with evals, overwriting nothing")
  .argument("<name>", "its command, such as order-status")
  .option("--from <server>", "use the tools of this entry of mcpServers or apis")
  .option("--tools <names>", 'only these of its tools, such as "get_*,close_issue"')
  .option("--as <person>", AS)
  .option("--demo", DEMO)
  .action(async (name, flags) => (await import("./skills-new.ts")).newSkill(name, flags));

const addTags = (typed: string, tags: string[] = []): string[] => [...tags, ...typed.split(/ *, */)];
const addOne = (typed: string, all: string[] = []): string[] => [...all, typed];
const evals = program.command("eval").description("try skills' cases on the configured model");
evals
  .command("run", { isDefault: true })
  .description("play the cases in each skill's evals.yaml, running no write (the default)")
  .argument("[skill...]", "only these skills' cases")
  .option("--demo", "use sample data and sample servers, which the shipped skills' cases need")
  .option("--as <person>", AS)
  .option("--repeat <n>", "play each case this often, to find flaky ones", "1")
  .option("--threshold <share>", "fail if a smaller share of the cases passes", "0.9")
  .option("--tag <tag>", "only cases with this tag; repeat it to add others", addTags)
  .option("--skip-tag <tag>", "leave out cases with this tag; repeat it for each", addTags)
  .option("--json", "print JSON")
  .option("--transcripts <file>", "write each case's turns, calls and answer there")
  .option("--out <file>", "keep each result there as it comes; give one for each model", addOne)
  .option("--resume", "play only what the --out file lacks")
  .option("--model <name>", "play on this model; give it twice to compare two", addOne)
  .option("--tool-calling <way>", "native, json or grammar; give it twice to compare two", addOne)
  .action(async (names, flags) => (await import("./eval.ts")).evaluate(names, flags));
evals
  .command("compare")
  .description("show what got better or worse from one run to another")
  .argument("<a>", "a file that --out wrote, or a --json report")
  .argument("<b>", "another")
  .option("--json", "print JSON")
  .action(async (a, b, flags) => (await import("./eval-compare.ts")).compareCommand(a, b, flags));
evals
  .command("save")
  .description("add a run to its skill's evals.yaml as a case, with personal data masked")
  .argument("<run>", "the run's id, or its first eight characters")
  .option("--skill <name>", "the skill that gets the case; by default, the one that the run used")
  .option("--to <file>", "add it to this file instead")
  .option("--demo", "take the run from the demo's database")
  .action(async (id, flags) => (await import("./eval-save.ts")).saveCaseCommand(id, flags));

program
  .command("slack")
  .description("set up Slack")
  .command("manifest")
  .description("print the app manifest to paste into Slack")
  .option("--url <url>", "this bot's public address, to use HTTP instead of Socket Mode")
  .option(
    "--all-commands",
    "register every skill and control as a slash command, even if another app has the name",
  )
  .option("--demo", DEMO)
  .action(async (flags) => (await import("./slack.ts")).printManifest(flags));

program
  .command("policy")
  .description("inspect the approval rules")
  .command("explain")
  .description("show which rule a call would meet, and who could approve it")
  .requiredOption("--user <who>", "a name under people, or an identity such as slack:U123")
  .requiredOption("--tool <name>", "the tool's full name")
  .option("--args <json>", 'its arguments, such as {"amount":"600"}')
  .option("--skill <name>", "the active skill")
  .option("--trigger <name>", "as if this trigger asked, with that person's rights")
  .option("--at <time>", "another moment than now, such as 2025-06-16T18:30")
  .option("--json", "print JSON")
  .action(async (flags) => (await import("./policy.ts")).explain(flags));

program
  .command("mcp")
  .description("offer the local tools to an MCP client, on standard input and output")
  .option("--as <client>", "act as this entry of clients, not as the terminal's user")
  .option("--demo", DEMO)
  .action(async (flags) => (await import("./mcp.ts")).serveMcp(flags));

const audit = program.command("audit").description("export and verify the audit record");
audit
  .command("export")
  .description("print the record")
  .option("--format <format>", "jsonl or csv", "jsonl")
  .option("--since <date>", "leave out what is older")
  .option("--demo", DEMO)
  .action(async (flags) => {
    const { exportAudit } = await import("./audit.ts");
    await onStore(flags, (store, { timezone }) => exportAudit(store.audit, flags, timezone));
  });
audit
  .command("verify")
  .description("check the chain, and print its head")
  .option("--head <hash>", "a head noted earlier, which the chain must still hold")
  .option("--demo", DEMO)
  .action(async (flags) => {
    const { verifyAudit } = await import("./audit.ts");
    await onStore(flags, (store) => verifyAudit(store.audit, flags));
  });

async function onStore(
  { demo }: { demo?: boolean },
  use: (store: StoreOperations, config: Config) => Promise<void>,
): Promise<void> {
  const { config, log } = await (await import("./context.ts")).loadContext({ demo });
  await (await import("../app/workspace.ts")).withStore(config, log, (store) => use(store, config));
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => {});
try {
  await program.parseAsync();
} catch (error) {
  const expected = causesOf(error).find((link) => link instanceof Error && link.name === "AppError");
  const cause = expected ?? causesOf(error).at(-1);
  console.error(expected || !(cause instanceof Error) ? messageOf(cause) : cause.stack);
  process.exitCode = 1;
}
// A user's tool may hold a timer or a connection open. Output is flushed first, since exiting would cut it.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
