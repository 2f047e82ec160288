import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/desk.ts";

const sources = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path, text: readFileSync(join(ROOT, "src", path), "utf8") }));
const filesMatching = (pattern: RegExp) =>
  sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test.for([
  ["@slack/", "plugins/slack/"],
  ["@slack/bolt", "plugins/slack/bolt.ts"],
  ["openai", "model/"],
  ["@modelcontextprotocol/(?!sdk)", "plugins/mcp/"],
  ["@modelcontextprotocol/sdk", "(http/mcp|demo)/"],
  ["@readme/openapi-parser", "plugins/apis/resolve.ts"],
  ["js-yaml", "plugins/apis/document.ts"],
  ["pg-boss", "store/"],
  ["@electric-sql/", "store/"],
])("%s is imported only in %s", ([sdk, home]) => {
  const importers = filesMatching(new RegExp(`from "${sdk}`));
  expect(importers).not.toEqual([]);
  expect(importers.filter((path) => !new RegExp(`^${home}`).test(path))).toEqual([]);
});

test("only its own file and the choice of a default know a wire format", () => {
  expect(filesMatching(/stream_options|prompt_tokens/)).toEqual(["model/formats/chat-completions.ts"]);
  expect(filesMatching(/from "[^"]*formats\/chat-completions/)).toEqual(["model/client.ts"]);
});

test("the loop names no platform", () => {
  const naming = filesMatching(/slack|dingtalk|钉钉/i);
  expect(naming.filter((path) => /^(store|engine|gate|waits|intake|outbox)\//.test(path))).toEqual([]);
});

test("nothing but a plugin, and Slack's own command, tells one platform from another", () => {
  const telling = filesMatching(/["'`^(|.](slack|dingtalk)(["'`|)]|:["'`[\\])|plugins\/(slack|dingtalk)\//);
  expect(telling.filter((path) => !path.startsWith("plugins/"))).toEqual(["cli/main.ts", "cli/slack.ts"]);
});

test("the config and doctor know the shipped plugins only through their list", () => {
  const knowing = filesMatching(/plugins\/[\w-]+\//);
  // The tickets' commands reach a running bot through the workspace.
  expect(knowing.filter((path) => /^(app|config|doctor)\//.test(path))).toEqual(["app/workspace.ts"]);
});

test("a shipped plugin reaches the bot only through its host", () => {
  const reaching = filesMatching(/\.\.\/(engine|gate|waits|outbox|intake|telemetry)\/|process\.env/);
  expect(reaching.filter((path) => path.startsWith("plugins/"))).toEqual([]);
});

/** What a shipped plugin may use besides the package's exports: code that an outsider could write or install. */
const PLAIN_HELPERS = [
  "channel-api/keep-connected.ts",
  "json/",
  "parts/words.ts#mapWords",
  "plugins/dingtalk/markup.ts", // A group's robot takes the same Markdown as the channel.
  "runtime/abort.ts",
  "runtime/agent.ts",
  "runtime/body.ts",
  "runtime/concurrency.ts",
  "runtime/errors.ts",
  "runtime/findings.ts",
  "runtime/link-header.ts",
  "runtime/own-process.ts",
  "runtime/proxy.ts",
  "runtime/round-step.ts",
  "runtime/unreached.ts",
  "runtime/web-address.ts",
  "skills/bundled-files.ts",
  "skills/decode-text.ts",
  "skills/skill-file.ts#isTakenBySkill",
  "text/blank.ts#SECRET_NAME",
  "text/calendar.ts",
  "text/cells.ts",
  "text/csv.ts",
  "text/dates.ts",
  "text/fold.ts",
  "text/language.ts",
  "text/pattern.ts",
  "text/period.ts",
  "text/spelling.ts",
  "text/terms.ts",
  "text/totals.ts",
  "text/workbook/",
  "tools/remote/arguments.ts",
  "tools/remote/config.ts",
  "tools/remote/hints.ts",
  "tools/remote/mend-schema.ts",
  "tools/remote/names.ts",
  "tools/remote/secrets.ts",
  "tools/tool.ts#MAX_",
  "tools/tool.ts#textForPeople",
];

/** The values that a file takes from others, each as `path#name`. A type gives no power, so it is left out. */
function valuesTakenBy({ path, text }: (typeof sources)[number]): string[] {
  const taken = /(?:(?:import|export) (type )?(\{[^}]*\}|[^";]+) from |import\(?\s*)"(\.[^"]+)"/g;
  return [...text.matchAll(taken)].flatMap(([, onlyTypes, names = "*", from = ""]) =>
    names
      .split(/[{},]/)
      .map((name) => name.trim().replace(/ as .*/, ""))
      .filter((name) => name && !onlyTypes && !name.startsWith("type "))
      .map((name) => `${posix.join(posix.dirname(path), from)}#${name}`),
  );
}

test("a shipped plugin imports only its own files, the package's exports and plain helpers", () => {
  const exported = sources.filter(({ path }) => path === "index.ts").flatMap(valuesTakenBy);
  const borrowed = sources.flatMap((source) => {
    const home = /^plugins\/[\w-]+\//.exec(source.path)?.[0];
    return home ? valuesTakenBy(source).filter((value) => !value.startsWith(home)) : [];
  });
  const unexported = borrowed.filter((value) => !exported.includes(value));
  expect(unexported.filter((value) => !PLAIN_HELPERS.some((start) => value.startsWith(start)))).toEqual([]);
  expect(PLAIN_HELPERS.filter((start) => !unexported.some((value) => value.startsWith(start)))).toEqual([]);
});

test("no deadline is left where Node 20 would collect it", () => {
  expect(filesMatching(/AbortSignal\.any\([^;]*AbortSignal\.timeout/)).toEqual([]);
});

test("tools run in three places: a run's calls, a job's polls and background reads", () => {
  expect(filesMatching(/\btool\.run\(/)).toEqual([
    "engine/calls/runner.ts",
    "engine/tasks/configured-job.ts",
    "engine/tasks/tasks.ts",
  ]);
});
