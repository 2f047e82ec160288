import { expect, test } from "vitest";
import { z } from "zod";
import { loadConfig } from "../../src/config/load.ts";
import { policyKeys } from "../../src/gate/policy/config.ts";
import { policyWarnings } from "../../src/gate/policy/warnings.ts";
import { defineTool } from "../../src/tools/define-tool.ts";
import { createDesk } from "../support/desk.ts";

const JOB = { tool: "start", poll: "look", args: { id: "result.id" }, done: "result.ready" };
const TOOL = { name: "start", description: "A test.", input: z.object({ id: z.string() }), run: () => "" };
const tools = [
  defineTool({ ...TOOL, effect: "write" }),
  defineTool({ ...TOOL, name: "look", effect: "read" }),
];

test.for([
  [{}, [], []],
  [{ poll: "start" }, [], ["polls start, which is a write"]],
  [{ poll: "lok" }, [], ["names lok, which matches no known tool"]],
  [{ tool: "look" }, [], ["names only reads"]],
  [{ args: { ID: "result.id" } }, [], ["the unknown argument ID", "leaves out id"]],
  [{}, [{ effect: "read", action: "refuse" }], ["which rule 1 refuses"]],
] as const)("a job with %j and the rules %j is checked against the tools", ([change, policy, problems]) => {
  const config = z.object(policyKeys).parse({ jobs: [{ ...JOB, ...change }], policy });
  expect(policyWarnings(config, { tools, platforms: 1 }).map(({ message }) => message)).toEqual(
    problems.map((problem) => expect.stringContaining(problem)),
  );
});

test("mistakes in a job are given with their lines", async () => {
  const jobs = [{ ...JOB, args: {}, done: "status ==", every: "1ms", within: "1y" }];
  const { dir } = await createDesk({ config: { jobs }, env: { DATABASE_URL: "unused" } });
  await expect(loadConfig({ cwd: dir, env: {} })).rejects.toThrow(
    /:7\b.*names the job.*:8\b.*is broken.*:9\b.*100ms or more.*:10\b.*30d or less/s,
  );
});

const job = { id: () => "1", poll: () => ({ state: "running" }) };

test.for([
  [{ effect: "write", background: true }, "give it job: { id, poll }"],
  [{ effect: "read", job }, "only a write starts a job"],
  [{ effect: "write", job, file: () => undefined }, "Return it from job.poll"],
  [{ effect: "write", job: { poll: job.poll } }, "job.id: give a function"],
  [{ effect: "write", job: { ...job, every: 5000 } }, "job.every: write a duration"],
] as const)("defineTool refuses %j", ([change, remedy]) => {
  expect(() => defineTool({ ...TOOL, ...change } as any)).toThrow(remedy);
});
