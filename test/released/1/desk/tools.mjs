// An operator's tool module. Each write is noted in ledger.jsonl. With FAULTS set, some calls never report.
import { appendFileSync } from "node:fs";
import { defineTool, ToolError, UnknownOutcome, z } from "deskhand";

const faulty = Boolean(process.env.FAULTS);
const never = new Promise(() => {});

const write = (name, more) =>
  defineTool({
    name,
    description: "Move money to an account.",
    input: z.object({ to: z.string(), amount: z.number(), note: z.string().default("none") }),
    effect: "write",
    preview({ to, amount }) {
      if (amount <= 0) throw new ToolError("The amount must be positive.", "Ask for another.");
      return `Send ${amount} to ${to}`;
    },
    facts: () => ({ Currency: "EUR" }),
    async run(args, { user, idempotencyKey, beforeSend }) {
      await beforeSend?.();
      const entry = { tool: name, args, user: user.id, key: idempotencyKey };
      appendFileSync(new URL("ledger.jsonl", import.meta.url), `${JSON.stringify(entry)}\n`);
      if (faulty && args.to === "unknown") throw new UnknownOutcome("The bank did not answer.");
      if (faulty && ["started", "repeatable"].includes(args.to)) await never;
      return args;
    },
    present: ({ to, amount }) => `The bank sent ${amount} to ${to}.`,
    ...more,
  });

export default [write("pay"), write("grant"), write("top_up", { idempotent: true })];

export const balance = defineTool({
  name: "balance",
  description: "Read an account's balance.",
  input: z.object({ account: z.string() }),
  effect: "read",
  run: ({ account }) => ({ account, balance: 1234 }),
});

export const history = defineTool({
  name: "history",
  description: "List an account's payments as a spreadsheet.",
  input: z.object({ account: z.string() }),
  effect: "read",
  background: true,
  run: ({ account }) => (faulty ? never : [{ account, amount: 12 }]),
  present: ([{ account }]) => `The history of ${account} is ready.`,
  file: (rows) => ({ name: "history.csv", content: rows }),
});
