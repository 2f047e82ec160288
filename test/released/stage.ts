// What the maker and the tests share: an operator's folder, the stand-ins around it, and a model.
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { withToken } from "../api/callers.ts";
import { type launch as Launch, urlIn } from "../support/binary.ts";
import { eventually } from "../support/bot.ts";
import { startDingTalk } from "../support/dingtalk-stand-in.ts";
import { type ChatRequest, calls, type Script, says, startModel } from "../support/model-stand-in.ts";
import { startSlack } from "../support/slack-stand-in.ts";

/** A built Deskhand: where it is, and how to start its binary. */
export interface Build {
  root: string;
  launch: typeof Launch;
}

export const NOTE = 'Sample "rent" \\ 房租 🏠\nfor June';

/** Does what the latest request says: "pay 5 to acme", after a look at the balance, or "assign OPS-1". */
export function sampleModel({ messages }: ChatRequest) {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const requests = messages[asked].content.matchAll(/(\w+) (\d+) to (\w+)|(OPS-\d)/g);
  const [, tool, amount, to, ticketNo] = [...requests].at(-1) ?? [];
  const steps = ticketNo
    ? [calls("assign_ticket", { ticketNo, assignee: "me" })]
    : [calls("balance", { account: to }), calls(tool, { to, amount: Number(amount), note: NOTE })];
  const taken = messages.slice(asked).filter(({ role }) => role === "tool").length;
  return steps[taken] ?? says(`Finished with ${to ?? ticketNo}.`);
}

/** The dotted path of every key in a build's config schema. */
export function configKeysOf(root: string) {
  const keysOf = (schema: any, above: string): string[] => {
    if (!schema || typeof schema !== "object") return [];
    const inner = [schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf].flat();
    return [
      ...Object.entries(schema.properties ?? {}).flatMap(([key, value]) => [
        `${above}${key}`,
        ...keysOf(value, `${above}${key}.`),
      ]),
      ...inner.flatMap((each) => keysOf(each, above)),
    ];
  };
  return [...new Set(keysOf(JSON.parse(readFileSync(join(root, "deskhand.schema.json"), "utf8")), ""))];
}

/** Copies a fixture's desk, and installs `build` in it. Nothing runs until `serve`. */
export async function setStage(fixture: string, build: Build, script: Script = sampleModel) {
  const dir = mkdtempSync(join(tmpdir(), "deskhand-"));
  cpSync(join(fixture, "desk"), dir, { recursive: true });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(build.root, join(dir, "node_modules/deskhand"));
  writeFileSync(join(dir, "ledger.jsonl"), "");

  const slack = await startSlack({ transport: "http" });
  const dingtalk = await startDingTalk({ ackWithinMs: 60_000 });
  const model = await startModel(script);
  const env: Record<string, string> = { PORT: "0", ...slack.env, ...dingtalk.env, ...model.env };
  const app = { url: "" };
  const omar = withToken({ app }, "omar");
  const mei = withToken({ app }, "mei");
  // Optimising PGlite's WebAssembly costs a short-lived process more than it saves.
  const launch = (args: string[]) => build.launch({ dir, env }, args);
  let server: ReturnType<typeof Launch> | undefined;

  return {
    ...{ dir, env, app, slack, dingtalk, model, mei, omar },

    async serve() {
      server = launch(["serve"]);
      const { output, child } = server;
      await vi.waitUntil(() => urlIn(output.stderr) || child.exitCode !== null, { timeout: 90_000 });
      if (child.exitCode !== null) throw new Error(output.stderr);
      app.url = urlIn(output.stderr)!;
      slack.deliverTo(app.url);
      await eventually(async () => {
        const response = await fetch(`${app.url}/readyz`);
        if (!response.ok) throw new Error(await response.text());
      });
    },
    kill: (signal?: NodeJS.Signals) => server!.kill(signal),

    /** Runs a command that must succeed, and gives its output. */
    async command(...args: string[]) {
      const { code, stdout, stderr } = await launch(args).exited;
      if (code !== 0) throw new Error(`deskhand ${args.join(" ")}: ${stderr}`);
      return stdout;
    },

    /** Every write that reached a tool. */
    ledger: (): any[] => jsonLines(readFileSync(join(dir, "ledger.jsonl"), "utf8")),

    /** Calls a tool as a program does, over `/mcp`. */
    async callTool(name: string, args: object) {
      const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
      const { body } = await mei.post("/mcp", call, { accept: "application/json, text/event-stream" });
      return body.result.structuredContent;
    },

    /** Every ticket, as CSV. */
    async exportTickets(): Promise<string> {
      const entries = await mei.ask(randomUUID(), "/export-tickets");
      return (await mei.get(entries.find(({ kind }) => kind === "file").url)).body;
    },

    async close() {
      await server?.kill();
      await Promise.all([slack.stop(), dingtalk.stop(), model.close()]);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export type Stage = Awaited<ReturnType<typeof setStage>>;

export function jsonLines(text: string): any[] {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
